package replay

import (
	"bytes"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/reprise/reprise/internal/config"
	"github.com/reprise/reprise/internal/dossier"
	"github.com/reprise/reprise/internal/preview"
)

func replayable(amounts ...string) []*preview.Case {
	var cases []*preview.Case
	for i, text := range amounts {
		c := &preview.Case{Open: true, Verdict: dossier.Verdict{Class: dossier.Replayable, Code: dossier.EffectAbsent}}
		c.Key = string(rune('a' + i))
		c.FirstTry = time.Unix(int64(i), 0)
		c.Flow = &preview.Flow{Flow: &config.Flow{Provider: "stripe"}}
		c.Reference = c.Key
		c.Amount, _ = dossier.ParseMoney(text)
		cases = append(cases, c)
	}
	return cases
}

func TestACeilingHoldsBackWhatItCannotWeigh(t *testing.T) {
	ceiling, _ := dossier.ParseMoney("25.00 EUR")
	cases := replayable("10.00 EUR", "1.00 USD", "", "15.00 EUR", "0.01 EUR", "-30.00 EUR")
	batch := Choose(cases, Bounds{Limit: 10, MaxAmount: []dossier.Money{ceiling}})
	var keys string
	for _, c := range batch.Cases {
		keys += c.Key
	}
	if keys != "ad" || len(batch.Held) != 3 {
		t.Errorf("chose %q, held %v", keys, batch.Held)
	}
}

func TestABatchHoldsAReferenceOnce(t *testing.T) {
	cases := replayable("1.00 EUR", "1.00 EUR", "1.00 EUR")
	cases[1].Reference = cases[0].Reference
	batch := Choose(cases, Bounds{Limit: 10})
	if !slices.Equal(batch.Cases, []*preview.Case{cases[0], cases[2]}) || len(batch.Held) != 1 {
		t.Errorf("chose %v, held %v", batch.Cases, batch.Held)
	}
}

func sealed(t testing.TB) []byte {
	plan := Plan{Identity: "one"}
	plan.Seal(replayable("10.00 EUR", "5 JPY"))
	var saved bytes.Buffer
	if err := plan.Write(&saved); err != nil {
		t.Fatal(err)
	}
	return saved.Bytes()
}

func TestANewerPlanAsksForAnUpgrade(t *testing.T) {
	newer := bytes.Replace(sealed(t), []byte(`"reprise_plan": 1`), []byte(`"reprise_plan": 2`), 1)
	if _, err := ReadPlan(bytes.NewReader(newer)); err == nil || !strings.Contains(err.Error(), "upgrade") {
		t.Error(err)
	}
}

func FuzzReadPlan(f *testing.F) {
	f.Add(sealed(f))
	f.Fuzz(func(t *testing.T, data []byte) {
		// No change to the text may pass for another plan.
		if plan, err := ReadPlan(bytes.NewReader(data)); err == nil && (len(plan.Dossiers) != 2 || plan.Total().Decimals()["EUR"] != "10.00") {
			t.Fatalf("accepted %+v", plan)
		}
	})
}
