package purge

import (
	"strings"
	"testing"
	"time"

	"github.com/reprise/reprise/internal/config"
	"github.com/reprise/reprise/internal/kit"
	"github.com/reprise/reprise/internal/preview"
)

var now = time.Date(2026, 3, 10, 12, 0, 0, 0, time.UTC)

func TestARetentionMustOutlastEveryReplay(t *testing.T) {
	for retention, want := range map[string]string{"3d": "", "47h": "the life of a key", "forever": ""} {
		cfg, err := config.Parse([]byte(`
version: 1
database: postgres://localhost/shop
flows:
  payments: {provider: none, intentions: {kit: true, retention: forever}, retention: ` + retention + "}"))
		if err != nil {
			t.Fatal(err)
		}
		flow := &preview.Flow{Flow: cfg.Flows[0]}
		flow.Policy.ConvergeWithin = 24 * time.Hour
		flow.Policy.KeyLifetime = 48 * time.Hour
		erasures, err := Expired(cfg, []*preview.Flow{flow}, now)
		switch {
		case want != "" && (err == nil || !strings.Contains(err.Error(), want)):
			t.Errorf("%s: got %v, want a refusal that names %s", retention, err, want)
		case want == "" && (err != nil || (len(erasures) == 0) != (retention == "forever")):
			t.Errorf("%s: %d erasures, and error %v", retention, len(erasures), err)
		}
		for _, erasure := range erasures {
			if !erasure.Before.Equal(now.AddDate(0, 0, -3)) {
				t.Errorf("%s erases what is before %s", erasure.Kind, erasure.Before)
			}
		}
	}
}

func TestWhatAnOpenDossierNeedsIsSpared(t *testing.T) {
	needed := &needs{
		erasure: &Erasure{Before: now},
		names:   map[name]bool{{keyName, "pay-1"}: true, {referenceName, "CMD-1"}: true, {aggregateName, ""}: true},
		oldest:  now.Add(-time.Hour),
	}
	for what, c := range map[string]struct {
		row    kit.Row
		spared bool
	}{
		"its own row":                    {kit.Row{Key: "pay-1"}, true},
		"a finished row of its order":    {kit.Row{Key: "pay-0", Reference: "CMD-1"}, true},
		"a key that spells its order":    {kit.Row{Key: "CMD-1"}, false},
		"a webhook from after its try":   {kit.Row{Received: now.Add(-time.Minute)}, true},
		"a webhook from before":          {kit.Row{Received: now.Add(-2 * time.Hour)}, false},
		"an event that is not delivered": {kit.Row{Undelivered: true}, true},
	} {
		if got := needed.row(c.row); got != c.spared {
			t.Errorf("%s: spared is %v", what, got)
		}
	}
}
