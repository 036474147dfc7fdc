package status

import (
	"slices"
	"testing"
	"time"

	"github.com/reprise/reprise/internal/config"
	"github.com/reprise/reprise/internal/preview"
)

func TestAnAlertIsJudgedOnlyOnWhatIsKnown(t *testing.T) {
	reader := Reader{Config: &config.Config{}}
	reader.Config.Alerts.Duplicates = 10
	flow := &preview.Flow{Flow: &config.Flow{ReconcileEvery: config.Duration(10 * time.Minute)}}
	for name, c := range map[string]struct {
		values Values
		want   []string
	}{
		"nothing is known":        {Values{}, nil},
		"no double effect":        {Values{DoubleEffects: 0}, []string{"quiet " + DoubleEffect}},
		"one double effect":       {Values{DoubleEffects: 1}, []string{DoubleEffect}},
		"a few duplicates":        {Values{DuplicatesLastHour: 9}, []string{"quiet " + DuplicatesRising}},
		"the usual duplicates":    {Values{DuplicatesLastHour: 30, DuplicatesUsualHour: 10}, []string{"quiet " + DuplicatesRising}},
		"a rise in duplicates":    {Values{DuplicatesLastHour: 31, DuplicatesUsualHour: 10}, []string{DuplicatesRising}},
		"two passes are missed":   {Values{LastReconciliation: 29 * 60}, []string{"quiet " + ReconciliationStopped}},
		"three passes are missed": {Values{LastReconciliation: 31 * 60}, []string{ReconciliationStopped}},
	} {
		var got []string
		for _, alert := range reader.judge(flow, &Flow{Values: c.values}) {
			if alert.Firing {
				got = append(got, alert.Name)
			} else {
				got = append(got, "quiet "+alert.Name)
			}
		}
		if !slices.Equal(got, c.want) {
			t.Errorf("%s: got %v, want %v", name, got, c.want)
		}
	}
}
