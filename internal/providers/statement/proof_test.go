package statement

import (
	"context"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/reprise/reprise/internal/dossier"
	"github.com/reprise/reprise/internal/providers"
	"github.com/reprise/reprise/internal/testkit/providertest"
)

// owing asks about so many euro cents, tried on 4 March 2020.
func owing(reference string, cents int64) providers.Question {
	q := triedOn(reference, 4)
	q.Amount = dossier.Money{Minor: cents, Currency: "EUR", Known: true}
	return q
}

func expectGap(t *testing.T, p *provider, q providers.Question, why string) {
	t.Helper()
	if gap := providertest.Expect(t, p.Session(), q, dossier.Unverifiable).Coverage.Gap; !strings.Contains(gap, why) {
		t.Errorf("the cause is %q, want %q", gap, why)
	}
}

func TestEachFileIsCheckedByItself(t *testing.T) {
	for rows, why := range map[string]string{
		"":                              "second.csv has no rows",
		"P1,,Settled,5,EUR,2020-02-04":  "in second.csv, no row has a reference",
		"P1,B,Settled,5,EUR,2019-03-04": "no row of second.csv is dated",
	} {
		p, path := open(t, strings.Replace(settings, "export.csv", "[export.csv, second.csv]", 1), header+otherRow)
		write(t, filepath.Join(filepath.Dir(path), "second.csv"), header+rows)
		expectGap(t, p, owing("A", 100), why)
		providertest.Expect(t, p.Session(), triedOn("Z", 3), dossier.EffectConfirmed)
	}
}

func TestAnOldExportProvesNoAbsence(t *testing.T) {
	ending := func(day string) string { return strings.Replace(settings, "2020-12-31", day, 1) }
	p, _ := open(t, ending("2020-12-29"), header+otherRow)
	providertest.Expect(t, p.Session(), triedOn("A", 4), dossier.EffectAbsent)

	ahead := providers.Questions{Count: 1, DatabaseSkew: 48 * time.Hour}
	ahead.At = func(int) providers.Question { return triedOn("A", 4) }
	if gap := p.Session().LookUp(t.Context(), ahead)(0).Coverage.Gap; !strings.Contains(gap, "max_age") {
		t.Errorf("by the database's clock the export is too old, but the gap is %q", gap)
	}

	p, _ = open(t, ending("2020-12-28"), header+otherRow)
	expectGap(t, p, triedOn("A", 4), "max_age")
	providertest.Expect(t, p.Session(), triedOn("Z", 3), dossier.EffectConfirmed)
	p, _ = open(t, ending("2020-12-28")+"max_age: 1w", header+otherRow)
	providertest.Expect(t, p.Session(), triedOn("A", 4), dossier.EffectAbsent)
}

func TestATimeZoneColumnIsHonoured(t *testing.T) {
	for zone, want := range map[string]string{
		"PST": "19:00", "PDT": "18:00", "CET": "10:00", "cest": "09:00", "": "10:00",
		"GMT+05:30": "05:30", "-0300": "14:00", "Asia/Tokyo": "02:00",
	} {
		p, _ := open(t, settings, "TimeZone,"+header+zone+",P1,A,Settled,5,EUR,2020-03-04 11:00\n")
		got := providertest.Expect(t, p.Session(), triedOn("A", 3), dossier.EffectConfirmed).Effects
		if len(got) != 1 || got[0].CreatedAt.Format("15:04") != want {
			t.Errorf("11:00 in %q gave %+v, want %s UTC", zone, got, want)
		}
	}
	p, _ := open(t, settings, "Time zone,"+header+"CST,P1,B,Settled,5,EUR,2020-03-04 11:00\n")
	expectGap(t, p, triedOn("A", 4), `line 2: time zone "CST"`)
}

func TestOnlyAndExceptReadColumns(t *testing.T) {
	const content = "Site,Type," + header +
		"ours,Sale,P1,held,Settled,5,EUR,2020-03-04\n" +
		"ours,Payment Hold,P2,held,Settled,-4,EUR,2020-03-04\n" +
		"ours,Payment Release,P3,held,Settled,4,EUR,2020-03-05\n" +
		"theirs,Sale,P4,foreign,Settled,5,EUR,2020-03-04\n" +
		",Sale,P5,unmarked,Settled,5,EUR,2020-03-04\n"
	const except = "except: {type: [Payment Hold, Payment Release]}\n"
	p, _ := open(t, settings+except+"only: {Site: ours}", content)
	for reference, want := range map[string]dossier.Code{
		"held": dossier.EffectConfirmed, "foreign": dossier.EffectAbsent, "unmarked": dossier.LookAlikeFound,
	} {
		providertest.Expect(t, p.Session(), owing(reference, 500), want)
	}
	p, _ = open(t, settings+"only: {Site: our}", content)
	expectGap(t, p, owing("held", 500), "keep no row")
	p, _ = open(t, settings+"except: {Kind: Hold}", content)
	providertest.Expect(t, p.Session(), owing("held", 500), dossier.ProviderUnreachable)
}

func TestAnotherCustomersRowIsNoLookAlike(t *testing.T) {
	block := strings.Replace(settings, "id: Id,", "id: Id, customer: Who,", 1)
	p, _ := open(t, block, "Who,"+header+","+otherRow+"cus_2,P1,,Settled,7,EUR,2020-03-04 11:00\n")
	q := owing("A", 700)
	for customer, want := range map[string]dossier.Code{
		"cus_1": dossier.EffectAbsent, "cus_2": dossier.LookAlikeFound, "17": dossier.LookAlikeFound,
	} {
		q.Customer = customer
		providertest.Expect(t, p.Session(), q, want)
	}
}

const (
	bank = `{file: export.csv, covers: {from: 2020-01-01, to: 2020-12-31}, currency: EUR, sign: negative,
  reference_pattern: 'PAY-\d+', columns: {reference: Label, amount_decimal: Amount, created_at: Date}}`
	bankHeader = "Date;Label;Amount\n2020-02-01;VIR PAY-900;-12,00\n"
)

func TestABanksLabelMayGarbleTheReference(t *testing.T) {
	for reference, label := range map[string]string{
		"PAY-1042": "VIR PAY-10 42 DEC", "PAY-2057": "VIR PAY-205731.12.2026", "PAY-00005": "VIR PAY-0005",
		"PAY-3301": "VIR PAY 3301",
	} {
		p, _ := open(t, bank, bankHeader+"2020-04-20;"+label+";-49,90\n")
		providertest.Expect(t, p.Session(), owing(reference, 4990), dossier.LookAlikeFound)
		providertest.Expect(t, p.Session(), owing(reference, 1000), dossier.EffectAbsent)
	}
}

func TestARowWithNoIDCanBeDecidedAbout(t *testing.T) {
	const row = "2020-03-04;VIR SEPA;-49,90\n"
	p, path := open(t, bank, bankHeader+row+row)
	q := owing("PAY-1", 4990)
	found := providertest.Expect(t, p.Session(), q, dossier.LookAlikeFound).LookAlikes
	if len(found) != 2 {
		t.Fatalf("got %+v, want both rows", found)
	}
	write(t, path, bankHeader+"2020-02-02;VIR PAY-901;-1,00\n"+row+row) // the next export
	q.Disowned = []string{found[0].ID}
	providertest.Expect(t, p.Session(), q, dossier.LookAlikeFound)
	q.Disowned = []string{found[0].ID, found[1].ID}
	providertest.Expect(t, p.Session(), q, dossier.EffectAbsent)
	q.Disowned = nil
	q.ExternalID = found[1].ID
	providertest.Expect(t, p.Session(), q, dossier.EffectConfirmed)
}

// The application tried 100, 200 and 300 EUR. Only the second is asked about.
func TestABatchIsALookAlike(t *testing.T) {
	intended := func(context.Context, dossier.Period) ([]providers.Intention, bool, error) {
		var all []providers.Intention
		for _, q := range []providers.Question{owing("PAY-1", 10000), owing("PAY-2", 20000), owing("PAY-3", 30000)} {
			all = append(all,
				providers.Intention{Reference: q.Reference, Amount: q.Amount, FirstTry: q.FirstTry, LastTry: q.LastTry})
		}
		return all, true, nil
	}
	for rows, want := range map[string]dossier.Code{
		"2020-03-05;3 OPERATIONS;-600,00":                               dossier.LookAlikeFound,
		"2020-03-07;2 OPERATIONS;-300,00":                               dossier.LookAlikeFound,
		"2020-03-05;2 OPERATIONS;-500,00\n2020-03-05;VIR PAY-1;-100,00": dossier.LookAlikeFound,
		"2020-03-05;RENT;-600,00\n2020-03-05;VIR PAY-1;-100,00":         dossier.EffectAbsent,
		"2020-03-05;SALARIES;-600,01":                                   dossier.EffectAbsent,
		"2020-03-05;FEES;-199,99":                                       dossier.EffectAbsent,
		"2020-03-05;DEPOSIT;600,00":                                     dossier.EffectAbsent,
		"2020-03-08;LATER;-600,00":                                      dossier.EffectAbsent,
		"2020-03-03;EARLIER;-600,00":                                    dossier.EffectAbsent,
		"2020-03-05;A NOTE;\nBalance;;1 234,00":                         dossier.EffectAbsent,
	} {
		p, _ := open(t, bank, bankHeader+rows)
		q := owing("PAY-2", 20000)
		questions := providers.Questions{Count: 1, At: func(int) providers.Question { return q }, Intended: intended}
		got := providertest.Judge(q, p.Session().LookUp(t.Context(), questions)(0), p.Info())
		if got.Code != want {
			t.Errorf("%q gives %s (%s), want %s", rows, got.Code, got.Why, want)
		}
	}
	// With no intentions to add up, no row is too large.
	p, _ := open(t, bank, bankHeader+"2020-03-05;SALARIES;-9000,00")
	providertest.Expect(t, p.Session(), owing("PAY-2", 20000), dossier.LookAlikeFound)
}

func TestRowsAddUpOnlyWithinOneStatusWord(t *testing.T) {
	block := strings.Replace(settings, "[Settled]", "[Captured, Settled]", 1)
	for rows, want := range map[string]string{
		"P1,A,Captured,20,EUR,2020-03-04\nP1,A,Captured,80,EUR,2020-03-05":                                 "100.00 EUR",
		"P1,A,Settled,97,EUR,2020-03-04\nP1,A,Captured,100,EUR,2020-03-04":                                 "100.00 EUR",
		"P1,A,Captured,20,EUR,2020-03-04\nP1,A,Settled,19,EUR,2020-03-05\nP1,A,Captured,80,EUR,2020-03-06": "100.00 EUR",
		"P1,A,Captured,50,EUR,2020-03-04\nP1,A,Captured,50,EUR,2020-03-04":                                 "50.00 EUR",
	} {
		p, _ := open(t, block, header+rows)
		got := providers.Ask(t.Context(), p.Session(), triedOn("A", 4))[0].Effects
		if len(got) != 1 || got[0].Amount.String() != want {
			t.Errorf("%q gives %+v, want one payment of %s", rows, got, want)
		}
	}
}
