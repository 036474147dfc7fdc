package report

import (
	"bytes"
	"flag"
	"fmt"
	"strings"
	"testing"
	"time"

	"pgregory.net/rapid"

	"github.com/reprise/reprise/internal/audit"
	"github.com/reprise/reprise/internal/dossier"
	"github.com/reprise/reprise/internal/preview"
)

func TestAPageStaysSmallWithAMillionDossiers(t *testing.T) {
	// A thousand distinct dossiers, a thousand times each, keep the test's own memory small.
	cases := make([]*preview.Case, 1_000_000)
	attempts := make([]*audit.Attempt, 1_000_000)
	for i := range cases {
		if i >= 1000 {
			cases[i] = cases[i%1000]
			attempts[i] = attempts[i%1000]
			continue
		}
		d := dossier.Dossier{ID: dossier.ID{Flow: "payments", Key: fmt.Sprint("pay-", i)},
			LastTry: time.Unix(1_700_000_000+int64(i)*977, 0)}
		d.Amount = dossier.Money{Minor: 1000, Currency: "EUR", Known: true}
		cases[i] = &preview.Case{Dossier: d, Open: true,
			Verdict: dossier.Verdict{Class: dossier.Classes[i%4], Code: dossier.EffectAbsent}}
		attempts[i] = &audit.Attempt{ID: d.ID, Outcome: dossier.Outcomes[i%5],
			Intent: audit.Intent{Params: d.Params, LastTry: d.LastTry}}
	}
	var previewed, run bytes.Buffer
	if err := PreviewPage(&previewed, Preview{Result: &preview.Result{Cases: cases}}, Origin{}); err != nil {
		t.Fatal(err)
	}
	if err := RunPage(&run, audit.RunInfo{Status: "died"}, attempts, Origin{}); err != nil {
		t.Fatal(err)
	}
	for total, page := range map[string]string{"2,500,000.00 EUR": previewed.String(), "2,000,000.00 EUR": run.String()} {
		if len(page) > 150_000 || !strings.Contains(page, total) || !strings.Contains(page, "1,000,000 dossiers from") ||
			!strings.Contains(page, "And 999,800 more") {
			t.Errorf("want a small page that counts everything, with %s; got %d bytes:\n%s", total, len(page), page)
		}
	}
}

func TestTheChartStaysInItsFrame(t *testing.T) {
	if flag.Lookup("rapid.seed").Value.String() == "0" {
		_ = flag.Set("rapid.seed", "1")
	}
	rapid.Check(t, func(t *rapid.T) {
		var failures []failure
		for _, at := range rapid.SliceOfN(rapid.Int64Range(-6e10, 2e11), 1, 300).Draw(t, "times") {
			failures = append(failures, failure{at, len(failures) % len(shownClasses)})
		}
		c := plot(failures, shownClasses, Zone{})
		if len(c.Bars) == 0 || len(c.Bars) > maxBars*len(shownClasses) || len(c.Labels) > 9 {
			t.Fatalf("%d bars and %d labels", len(c.Bars), len(c.Labels))
		}
		for _, b := range c.Bars {
			if b.X < plotLeft || b.X+b.Width > plotLeft+plotWidth || b.Y < plotTop-0.01 ||
				b.Y+b.Height > plotTop+plotHeight+0.01 || b.Width <= 0 {
				t.Fatalf("%+v is out of the frame", b)
			}
		}
	})
}

func TestOneOldFailureDoesNotFlattenTheOutage(t *testing.T) {
	failures := []failure{{at: 0}}
	for i := range int64(200) {
		failures = append(failures, failure{at: 200*day + 12*i})
	}
	if got := plot(failures, shownClasses, Zone{}).Caption; !strings.Contains(got, "200 dossiers") ||
		!strings.HasSuffix(got, "one bar per minute. Not drawn: 1 far outside this period.") {
		t.Error(got)
	}
}
