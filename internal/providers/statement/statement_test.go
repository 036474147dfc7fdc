package statement

import (
	"bufio"
	"encoding/csv"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"
	"time"

	"github.com/reprise/reprise/internal/clock"
	"github.com/reprise/reprise/internal/dossier"
	"github.com/reprise/reprise/internal/providers"
	"github.com/reprise/reprise/internal/sheet"
	"github.com/reprise/reprise/internal/testkit/providertest"
)

const settings = `file: export.csv
covers: {from: 2020-01-01, to: 2020-12-31}
columns: {id: Id, reference: Order Ref, status: Status, amount_decimal: Amount, currency: Currency, created_at: Date}
statuses: {produced: [Settled], pending: [Authorised], refused: [Refused], reversed: [Refunded], ignored: [Fee]}
`

const header = "Id,Order Ref,Status,Amount,Currency,Date\n"

const otherRow = "Z1,Z,Settled,5,EUR,2020-03-03\n"

// open returns the provider and the path of its file. For the provider, 2021 has just begun.
func open(t testing.TB, block, content string) (*provider, string) {
	t.Helper()
	return openAt(t, func() time.Time { return time.Date(2021, time.January, 1, 12, 0, 0, 0, time.UTC) }, block, content)
}

func askAbout(t *testing.T, p *provider, q providers.Question) dossier.Answer {
	return providers.Ask(t.Context(), p.Session(), q)[0]
}

func openAt(t testing.TB, now clock.Clock, block, content string) (*provider, string) {
	t.Helper()
	dir := t.TempDir()
	paris, _ := time.LoadLocation("Europe/Paris")
	p, err := New(providertest.Block(t, "%s", block), providers.Env{Dir: dir, Zone: paris, Clock: now})
	if err != nil {
		t.Fatal(err)
	}
	path := filepath.Join(dir, "export.csv")
	write(t, path, content)
	return p.(*provider), path
}

func write(t testing.TB, path, content string) {
	t.Helper()
	if err := os.WriteFile(path, []byte(content), 0o600); err != nil {
		t.Fatal(err)
	}
}

// triedOn asks about a try at 10:00 UTC on a day of March 2020.
func triedOn(reference string, day int) providers.Question {
	at := time.Date(2020, time.March, day, 10, 0, 0, 0, time.UTC)
	return providers.Question{Reference: reference, FirstTry: at, LastTry: at, QuietPeriod: 5 * time.Minute}
}

// growingExport is an export to which rows are added.
func growingExport(t *testing.T, moreSettings string) providertest.World {
	block := strings.Replace(settings, "2020-12-31", "2999-12-31", 1) + moreSettings
	p, path := openAt(t, nil, block, "Site,"+header+providertest.OurSite+","+otherRow)
	statuses := map[dossier.Evidence]string{
		dossier.Produced: "Settled", dossier.Pending: "Authorised", dossier.Refused: "Refused", dossier.Reversed: "Refunded",
	}
	payments := map[string]providertest.Payment{}
	add := func(id string, payment providertest.Payment) {
		payments[id] = payment
		file, err := os.OpenFile(path, os.O_APPEND|os.O_WRONLY, 0)
		if err != nil {
			t.Fatal(err)
		}
		defer file.Close()
		row := []string{
			payment.Site, id, payment.Reference, statuses[payment.Evidence],
			fmt.Sprintf("%d.%02d", payment.Cents()/100, payment.Cents()%100), "EUR", payment.Created.Format(time.RFC3339),
		}
		if err := csv.NewWriter(file).WriteAll([][]string{row}); err != nil {
			t.Fatal(err)
		}
	}
	return providertest.World{
		Provider: p,
		Add: func(payment providertest.Payment) string {
			id := fmt.Sprint("P", len(payments))
			add(id, payment)
			return id
		},
		Succeed: func(id string) {
			add(id, providertest.Payment{Reference: payments[id].Reference, Evidence: dossier.Produced, Created: time.Now()})
		},
		Break: func() func() {
			_ = os.Rename(path, path+".gone")
			return func() { _ = os.Rename(path+".gone", path) }
		},
	}
}

func TestConformance(t *testing.T) {
	providertest.Run(t, func(t *testing.T) providertest.World { return growingExport(t, "") })
	providertest.RunShared(t, func(t *testing.T) providertest.World {
		return growingExport(t, "only: {Site: "+providertest.OurSite+"}")
	})
}

func TestExportsAsTheyCome(t *testing.T) {
	const row = "P1,A,Settled,1234.50,EUR,2020-03-04 11:00:00\n"
	utf16 := "\xff\xfe"
	for _, r := range strings.ReplaceAll(header+row, ",", "\t") {
		utf16 += string(r) + "\x00"
	}
	for name, content := range map[string]string{
		"clean":            header + row,
		"BOM and CRLF":     "\uFEFF" + strings.ReplaceAll(header+row, "\n", "\r\n"),
		"CR":               strings.ReplaceAll(header+row, "\n", "\r"),
		"UTF-16 with tabs": utf16,
		"French":           "Relevé \"mars;;\n\nDATE;id;ORDER_REF;status;amount;currency;\n04/03/2020 11h00; P1 ;A;SETTLED;1\u202f234,50 €;eur;\n;;;;;;\n25/03/2020;P2;C;Settled;1,00;EUR;\nTotal;;;;1 235,50;;\n",
		"German":           strings.ReplaceAll(header, ",", ";") + "P1;A;Settled;1.234,50;EUR;04.03.20 11:00\n",
		"American": header + `P1,="A",Settled,"$1,234.50",EUR,3/4/2020 11:00 AM` +
			"\nP2,C,Settled,1,EUR,3/25/2020\n",
		"month names":    header + `P1,A,Settled,EUR 1'234.5,EUR,"Wed, March 4th, 2020 11:00:00 CET"` + "\n",
		"Unix time":      header + "P1,A,Settled,+1234.500000,EUR,1583316000",
		"offset":         header + "P1,A,Settled,1234.50,EUR,2020-03-04T05:00:00.000-05:00\n",
		"serial date":    header + "P1,A,Settled,1.2345E+03,EUR,43894.45833333\n",
		"serial, French": strings.ReplaceAll(header, ",", ";") + "P1;A;Settled;123450e-2;EUR;43894,45833333\n",
		"joined":         header + row + header + row,
		"life of a payment": header +
			"P1,A,Settled,1234.50,EUR,2020-03-06\nP1,A,Fee,x,,\n,,Payout,x,,\nP1,A,Authorised,,EUR,2020-03-04 11:00\n",
	} {
		p, _ := open(t, settings, content)
		got := providertest.Expect(t, p.Session(), triedOn("A", 4), dossier.EffectConfirmed).Effects
		if len(got) != 1 || got[0].ID != "P1" || got[0].Amount.String() != "1234.50 EUR" ||
			!got[0].CreatedAt.Equal(triedOn("", 4).FirstTry) {
			t.Errorf("%s: got %+v", name, got)
		}
		providertest.Expect(t, p.Session(), triedOn("B", 4), dossier.EffectAbsent)
	}
}

func TestRowsOfOnePayment(t *testing.T) {
	for rows, want := range map[string]dossier.Code{
		"P1,A,Authorised,5,EUR,2020-03-04\nP1,A,Refused,5,EUR,2020-03-04": dossier.ProviderRefused,
		"P1,A,Settled,5,EUR,2020-03-05\nP1,A,Refused,5,EUR,2020-03-04":    dossier.EffectConfirmed,
		"P1,A,Settled,5,EUR,2020-03-04\nP1,A,Refused,5,EUR,2020-03-05":    dossier.EffectReversed,
		"R1,A,Refunded,2,EUR,2020-03-05\nP1,A,Settled,5,EUR,2020-03-04":   dossier.EffectReversed,
		"P1,A,Settled,5,EUR,2020-03-04\nR1,A,Settled,(5),EUR,2020-03-05":  dossier.EffectReversed,
		"P1,A,Refused,5,EUR,2020-03-04\nP2,A,Settled,5,EUR,2020-03-04":    dossier.EffectConfirmed,
		"P1,A,Settled,5,EUR,2020-03-04\nP2,A,Settled,5,EUR,2020-03-04":    dossier.DuplicateEffect,
		",A,Settled,5,EUR,2020-03-04\n,A,Settled,5,EUR,2020-03-04":        dossier.DuplicateEffect,
	} {
		t.Run(rows, func(t *testing.T) {
			p, _ := open(t, settings, header+rows)
			providertest.Expect(t, p.Session(), triedOn("A", 4), want)
		})
	}
}

func TestBankStatement(t *testing.T) {
	const block = `{file: export.csv, covers: {from: 2020-01-01, to: 2020-12-31}, currency: EUR, encoding: windows-1252, sign: negative, date_order: dmy,
  decimal: ",", reference_pattern: 'CMD-\d+', columns: {reference: Libellé, amount_decimal: Montant, created_at: Date, time: Heure}}`
	p, _ := open(t, block,
		"Date;Heure;Libell\xe9;Montant\n04/03/20;11:00;VIR CMD-12 TV 32\" \xe9cran;-1.234\n04/03/20;;VIR cmd-13;-1\n")
	if got := providertest.Expect(t, p.Session(), triedOn("CMD-12", 4),
		dossier.EffectConfirmed).Effects; len(got) != 1 || got[0].Amount.Minor != 123400 {
		t.Errorf("got %+v", got)
	}
	providertest.Expect(t, p.Session(), owing("CMD-1", 500), dossier.EffectAbsent)
	providertest.Expect(t, p.Session(), owing("CMD-13", 100), dossier.LookAlikeFound)
}

func TestWhatProvesNoAbsence(t *testing.T) {
	const paid = "P0,Z,Settled,5,EUR,2020-03-04\n"
	for _, c := range []struct {
		rows string
		code dossier.Code
		why  string
	}{
		{paid + "P1,B,Settled,5,00,EUR,2020-03-04", dossier.Unverifiable, "line 4: it has 7 cells"},
		{paid + "P1,B,Sett", dossier.Unverifiable, "line 4: it has 3 cells"},
		{paid + "P1,B,Settled,five,EUR,2020-03-04", dossier.Unverifiable, `line 4: amount "five"`},
		{paid + "P1,B,Settled,5,EUR,2020-02-30\nP2,B,Settled,5,,2020-03-04", dossier.Unverifiable, "2 rows cannot be read"},
		{paid + "P1,B,Settled,5,EUR,04/03/20", dossier.Unverifiable, `"date_order"`},
		{paid + "P1,B,Settled,5,EUR,2020-03-04 10:00 PST", dossier.Unverifiable, `"timezone"`},
		{paid + "P1,\"B,Settled,5,EUR,2020-03-04\nP2,0042\",Settled,5,EUR,2020-03-04", dossier.Unverifiable,
			"line 4: a quote"},
		{paid + "P1,4.2E+17,Settled,5,EUR,2020-03-04", dossier.Unverifiable, "spreadsheet"},
		{paid + "P1,\xe9,Settled,5,EUR,2020-03-04", dossier.Unverifiable, `"encoding"`},
		{paid + "P1,42,Settled,5,EUR,2020-03-04", dossier.LookAlikeFound, ""},
		{paid + "P1,order 0042 paid,Settled,5,EUR,2020-03-04", dossier.LookAlikeFound, ""},
		{"0042,P1,Settled,5,EUR,2020-03-04", dossier.Unverifiable, `in column "Id"`},
		{"", dossier.Unverifiable, "no rows"},
		{"P1,,Settled,5,EUR,2020-02-04", dossier.Unverifiable, "no row has a reference"},
		{"P1,B,Settled,5,EUR,2019-03-04", dossier.Unverifiable, "the right export"},
		{paid + "P1,0042,Held,5,EUR,2020-03-04", dossier.ProviderUnreachable, `line 4: status "Held"`},
		{paid + "P1,0042,Settled,,EUR,2020-03-04", dossier.ProviderUnreachable, "line 4: amount"},
		{"P1,0042,Settled,1.234,EUR,2020-03-04\nP1,B,Settled,1.5,EUR,2020-03-04", dossier.ProviderUnreachable,
			"line 3 of the statement"},
		{paid + "P1,B,Settled,5,EUR,04/03/2020", dossier.ProviderUnreachable,
			`line 4: date "04/03/2020" is ambiguous; set "date_order`},
		{"P1,B,Settled,5,EUR,04/03/2020\nP2,B,Settled,5,EUR,25/03/2020\nP3,B,Settled,5,EUR,03/25/2020",
			dossier.ProviderUnreachable, "line 3: date"},
		{paid + "P1,B,Settled,1.234,EUR,2020-03-04", dossier.ProviderUnreachable,
			`line 4: amount "1.234" is ambiguous; set decimal`},
		{paid + "P1,\"" + strings.Repeat("x", 2*sheet.MaxRowBytes), dossier.ProviderUnreachable, "line 4: the row is longer"},
	} {
		p, _ := open(t, settings, "Title\n"+header+c.rows)
		coverage := providertest.Expect(t, p.Session(), triedOn("0042", 4), c.code).Coverage
		if why := coverage.Failure + coverage.Gap; !strings.Contains(why, c.why) {
			t.Errorf("%.80q: the cause is %q, want %q", c.rows, why, c.why)
		}
		if c.code == dossier.Unverifiable && strings.HasPrefix(c.rows, paid) {
			providertest.Expect(t, p.Session(), triedOn("Z", 4), dossier.EffectConfirmed)
		}
	}
	for content, why := range map[string]string{
		"": "empty", "<html>": "CSV file", strings.Replace(header, "Order Ref", "Ref", 1): `no column "Order Ref"`,
		"Date," + header: "two columns",
	} {
		p, _ := open(t, settings, content)
		if got := providertest.Expect(t, p.Session(), triedOn("A", 4),
			dossier.ProviderUnreachable).Coverage.Failure; !strings.Contains(got, why) {
			t.Errorf("%q: the cause is %q, want %q", content, got, why)
		}
	}
}

func TestOnlyTheDeclaredPeriodProvesAbsence(t *testing.T) {
	p, path := open(t, strings.Replace(settings, "from: 2020-01-01, to: 2020-12-31",
		"from: 2020-03-02, to: 2020-03-04 11:02", 1)+"max_age: 400d", header+otherRow)
	for day, want := range map[int]dossier.Code{1: dossier.Unverifiable, 2: dossier.EffectAbsent,
		3: dossier.EffectAbsent, 4: dossier.Unverifiable} {
		providertest.Expect(t, p.Session(), triedOn("A", day), want)
	}
	if written := triedOn("", 3).FirstTry; os.Chtimes(path, written, written) != nil {
		t.Fatal("the file cannot be dated")
	}
	providertest.Expect(t, p.Session(), triedOn("A", 3), dossier.Unverifiable)
	p, _ = open(t, strings.Replace(settings, "covers:", "#", 1), header+otherRow)
	providertest.Expect(t, p.Session(), triedOn("A", 3), dossier.Unverifiable)
}

func FuzzStatement(f *testing.F) {
	f.Add(header + "P1,A,Settled,\"1,234.50\",EUR,3/4/2020 11:00 AM\nP1,A,Refunded,(5),JPY,25 Mar 2020\n")
	f.Add("x\n" + strings.ReplaceAll(header, ",", ";") + "P1;A;Settled;1.234;KWD;20200304T10:00+01\n")
	p, _ := open(f, settings, "")
	f.Fuzz(func(t *testing.T, content string) {
		read := func(content string) (*extract, error) {
			x := newExtract(p)
			x.want(providers.Question{Reference: "A", ExternalID: "P1"})
			err := x.read(t.Context(), "export.csv", strings.NewReader(content), p.format)
			if err == nil {
				x.indexLookAlikes()
			}
			return x, err
		}
		x, err := read(content)
		if err != nil {
			return
		}
		answer, _, _ := x.answer(providers.Question{Reference: "A", ExternalID: "P1"})
		for _, effect := range answer.Effects {
			if _, known := stage[effect.Evidence]; !known || effect.Amount.Minor < 0 {
				t.Fatalf("senseless effect %+v", effect)
			}
		}
		// Whatever comes before it, a payment is found, or absence is not claimed.
		x, err = read(header + content + "\nP9,A,Settled,5,EUR,2020-03-04\n")
		if err == nil {
			if answer, failure, gap := x.answer(providers.Question{Reference: "A"}); len(answer.Effects) == 0 &&
				failure+gap+x.gap() == "" {
				t.Fatal("the last row was lost")
			}
		}
	})
}

// BenchmarkMillionRows matches 100,000 dossiers, and reports all the memory that the process has taken.
func BenchmarkMillionRows(b *testing.B) {
	p, path := open(b, settings, "")
	file, err := os.Create(path)
	if err != nil {
		b.Fatal(err)
	}
	out := bufio.NewWriter(file)
	fmt.Fprint(out, "Id;Order Ref;Status;Amount;Currency;Date;Customer\n")
	var questions []providers.Question
	for i := range 1_000_000 {
		fmt.Fprintf(out, "P%016d;CMD-%d;Settled;%d,90;EUR;%02d/03/2020 11:%02d:%02d;Customer number %[1]d\n", i, i, i%500,
			4+i/40_000, i/60%60, i%60)
		if i%10 == 0 {
			questions = append(questions, triedOn(fmt.Sprint("CMD-", i), 4))
		}
	}
	if out.Flush() != nil || file.Close() != nil {
		b.Fatal("the statement cannot be written")
	}
	for b.Loop() {
		for i, answer := range providers.Ask(b.Context(), p.Session(), questions...) {
			if len(answer.Effects) != 1 || answer.Coverage.Gap != "" {
				b.Fatalf("%s: %+v, %+v", questions[i].Reference, answer.Effects, answer.Coverage)
			}
		}
	}
	var memory runtime.MemStats
	runtime.ReadMemStats(&memory)
	b.ReportMetric(float64(memory.Sys>>20), "MiB")
	if memory.Sys > 256<<20 {
		b.Error("more than 256 MiB")
	}
}
