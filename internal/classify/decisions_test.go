package classify

import (
	"testing"
	"time"

	"github.com/reprise/reprise/internal/dossier"
)

var (
	abandoned = decided(dossier.RulingAbandon)
	saidNo    = decided(dossier.RulingAbsent)
	reversed  = effect("pi_1", dossier.Reversed)
)

func lastDecision(change func(*dossier.Decision)) edit {
	return func(s *scene) { change(s.History.Latest()) }
}

// vouched is the decision "produced --external-id", as the journal gives it back.
func vouched(id string) edit {
	return func(s *scene) {
		decided(dossier.RulingProduced)(s)
		s.History.Latest().ExternalID = id
		seen(id)(s)
	}
}

func seen(id string) edit {
	return func(s *scene) { s.History.SeenIDs = append(s.History.SeenIDs, id) }
}

var byFirstRelease = lastDecision(func(d *dossier.Decision) { d.Version = 0 })

func noUpdatedAt(s *scene) { s.Intention.HasUpdatedAt = false }

func journalLeft(state dossier.State) edit {
	return func(s *scene) { s.History.LastState = state }
}

func sawTheRow(s *scene) { s.History.HadIntention = true }

func closedUnderOldName(s *scene) { s.History.ClosedInUnknownFlow = true }

func failsAgain(s *scene) {
	s.Failed = append(s.Failed, &dossier.Message{Queue: "q", ID: "2", FailedAt: now.Add(-time.Hour)})
}

type verdictCase struct {
	name  string
	edits []edit
	want  dossier.Code
}

func checkCodes(t *testing.T, cases []verdictCase) {
	t.Helper()
	for _, c := range cases {
		if got := stage(c.edits...).verdict(); got.Code != c.want {
			t.Errorf("%s: got %s (%s), want %s", c.name, got.Code, got.Why, c.want)
		}
	}
}

func TestKnowledgeOnlyAccumulates(t *testing.T) {
	final := state(dossier.FailedFinal)
	mayNotWrite := func(s *scene) { s.p.WritesSucceeded = false }
	resumed := decided(dossier.RulingResume)
	checkCodes(t, []verdictCase{
		{"abandoned, then purged", []edit{noMessage, final, abandoned, noIntention}, dossier.ClosedByDecision},
		{"abandoned long ago, then purged", []edit{noMessage, final, abandoned, byFirstRelease, noIntention}, dossier.ClosedByDecision},
		{"abandoned, then the row is ended", []edit{noMessage, abandoned, final}, dossier.ClosedByDecision},
		{"abandoned, then declined", []edit{noMessage, abandoned, refused}, dossier.ClosedByDecision},
		{"abandoned, then tried again", []edit{noMessage, abandoned, failsAgain}, dossier.DecisionLapsed},
		{"absent does not lift a lapse", []edit{noMessage, abandoned, failsAgain, saidNo}, dossier.DecisionLapsed},
		{"abandoned again", []edit{noMessage, abandoned, paid, abandoned}, dossier.ClosedByDecision},
		{"abandoned, and charged late", []edit{noMessage, final, abandoned, paid}, dossier.StateConflict},
		{"abandoned, and the provider is away", []edit{noMessage, abandoned, unreachable}, dossier.ProviderUnreachable},
		{"abandoned, and an undated try runs", []edit{
			noMessage, noUpdatedAt, abandoned, journalLeft(dossier.Unknown), state(dossier.InProgress),
		}, dossier.DecisionLapsed},

		{"the row that reprise saw is purged", []edit{sawTheRow, noIntention}, dossier.Unverifiable},
		{"a person has checked since", []edit{sawTheRow, noIntention, saidNo}, dossier.EffectAbsent},
		{"abandoned, renamed, then paid", []edit{renamed, closedUnderOldName, paid}, dossier.FormerFlow},

		{"produced does not stand in for the provider", []edit{inconclusive, vouched("tr_1"), unreachable}, dossier.ProviderUnreachable},
		{"produced, then resume", []edit{inconclusive, handled, vouched("tr_1"), resumed}, dossier.ResumeDecided},
		{"produced has lapsed", []edit{inconclusive, sendsKey, viaHTTP, aged(2 * time.Hour), vouched("tr_1"), failsAgain}, dossier.StateConflict},
		{"produced has lapsed in a local flow", []edit{local, decided(dossier.RulingProduced), failsAgain}, dossier.DecisionLapsed},
		{"an effect that was seen is gone", []edit{seen("pi_1")}, dossier.StateConflict},
		{"absent does not lift that", []edit{inconclusive, seen("pi_1"), saidNo}, dossier.StateConflict},
		{"one of two effects is gone", []edit{paid, seen("pi_1"), seen("pi_2")}, dossier.StateConflict},
		{"it was disowned", []edit{seen("pi_1"), func(s *scene) { s.History.Disowned = []string{"pi_1"} }}, dossier.EffectAbsent},

		{"absent, and a try may be running", []edit{
			failing("api_error"), noUpdatedAt, saidNo, journalLeft(dossier.FailedRetryable), state(dossier.InProgress),
		}, dossier.Unverifiable},
		{"absent, and an undated try has ended", []edit{
			inconclusive, noUpdatedAt, saidNo, journalLeft(dossier.FailedRetryable),
		}, dossier.Unverifiable},
		{"absent, said while the try could land", []edit{
			inconclusive, saidNo, byFirstRelease, lastDecision(func(d *dossier.Decision) { d.At = now.Add(-30 * time.Hour) }),
		}, dossier.Unverifiable},
		{"absent, from the first release", []edit{inconclusive, saidNo, byFirstRelease}, dossier.EffectAbsent},

		{"resume behind an open guard", []edit{mayNotWrite, paid, handled, resumed}, dossier.PartlyHandled},
		{"resume behind a closed one", []edit{mayNotWrite, state(dossier.Succeeded), paid, handled, resumed}, dossier.ResumeDecided},
	})
}

func TestProducedOverrulesADoubtAboutItsEffect(t *testing.T) {
	for doubt, edits := range map[dossier.Code][]edit{
		dossier.EffectReversed:  {reversed},
		dossier.AmountMismatch:  {part("pi_1", 3900)},
		dossier.SharedReference: {paid, func(s *scene) { s.SharedWith = "pay-2" }},
	} {
		with := func(more ...edit) []edit { return append(append([]edit{}, edits...), more...) }
		checkCodes(t, []verdictCase{
			{"undecided", edits, doubt},
			{"overruled", with(vouched("pi_1")), dossier.EffectConfirmed},
			{"overruled, and recorded", with(vouched("pi_1"), noMessage, state(dossier.Succeeded)), dossier.EffectConfirmed},
			{"by the first release", with(vouched("pi_1"), byFirstRelease), doubt},
			{"a second charge since", with(vouched("pi_1"), effect("pi_2", dossier.Produced)), dossier.DuplicateEffect},
		})
	}
	checkCodes(t, []verdictCase{
		{"refunded after the decision", []edit{paid, vouched("pi_1"), func(s *scene) { s.Answer.Effects = nil }, reversed}, dossier.EffectReversed},
	})
}

func TestALapsedClosingIsOpenUntilSomeoneHasFinishedIt(t *testing.T) {
	final := state(dossier.FailedFinal)
	for name, c := range map[string]struct {
		scene *scene
		want  bool
	}{
		"charged late":       {stage(noMessage, final, abandoned, paid), true},
		"provider away":      {stage(noMessage, final, abandoned, unreachable), true},
		"purged, unfinished": {stage(noMessage, abandoned, noIntention, func(s *scene) { s.History.Unfinished = true }), false},
		"paid and recorded":  {stage(noMessage, final, abandoned, paid, state(dossier.Succeeded)), false},
	} {
		if got := Open(&c.scene.Dossier, &c.scene.p, now); got != c.want {
			t.Errorf("%s: open is %v", name, got)
		}
	}
}
