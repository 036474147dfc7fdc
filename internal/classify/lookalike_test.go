package classify

import (
	"strings"
	"testing"
	"time"

	"github.com/reprise/reprise/internal/dossier"
)

// untagged adds a look-alike that was made so long ago.
func untagged(ago time.Duration) edit {
	return func(s *scene) {
		object := &dossier.Effect{ID: "pi_9", Evidence: dossier.Produced, CreatedAt: now.Add(-ago), Customer: "cus_1"}
		s.Answer.LookAlikes = append(s.Answer.LookAlikes, dossier.LookAlike{Effect: object, Resemblance: dossier.NoReference})
	}
}

// absentAnHourAgo is a person's word, given an hour ago.
func absentAnHourAgo(s *scene) {
	decided(dossier.RulingAbsent)(s)
	s.History.Latest().At = now.Add(-time.Hour)
}

func TestLookAlikes(t *testing.T) {
	old := untagged(30 * time.Hour)
	for _, c := range []struct {
		name     string
		edits    []edit
		code     dossier.Code
		evidence dossier.Evidence
	}{
		{"one holds a replay back", []edit{old}, dossier.LookAlikeFound, dossier.Inconclusive},
		{"beside a refusal", []edit{old, refused}, dossier.LookAlikeFound, dossier.Inconclusive},
		{"beside the effect", []edit{old, paid}, dossier.EffectConfirmed, dossier.Produced},
		{"a recent try comes first", []edit{old, aged(time.Minute)}, dossier.TooRecent, dossier.Inconclusive},
		{"a young key does not clear it", []edit{old, aged(time.Hour), viaHTTP, sendsKey}, dossier.LookAlikeFound, dossier.Inconclusive},
		{"a person checked", []edit{old, absentAnHourAgo}, dossier.EffectAbsent, dossier.Absent},
		{"one made since they checked", []edit{untagged(time.Minute), absentAnHourAgo}, dossier.LookAlikeFound, dossier.Inconclusive},
	} {
		if got := stage(c.edits...).verdict(); got.Code != c.code || got.Evidence != c.evidence {
			t.Errorf("%s: got %s with %s, want %s with %s", c.name, got.Code, got.Evidence, c.code, c.evidence)
		}
	}
}

func TestALookAlikeSaysWhatWouldClearIt(t *testing.T) {
	why := stage(untagged(30*time.Hour), inconclusive).verdict().Why
	for _, part := range []string{"pi_9 (no reference)", `"produced"`, `"not-ours"`, `"customer"`, "no look-up"} {
		if !strings.Contains(why, part) {
			t.Errorf("%q lacks %s", why, part)
		}
	}
}
