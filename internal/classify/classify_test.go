package classify

import (
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/reprise/reprise/internal/dossier"
)

// now has microseconds, so that the dates made from it are exact.
var now = time.Date(2026, 3, 10, 12, 0, 0, 123456000, time.UTC)

func euros(minor int64) dossier.Money {
	return dossier.Money{Minor: minor, Currency: "EUR", Known: true}
}

// scene starts as the plainest replayable dossier: unknown for 30 hours, one message, nothing at the provider.
type scene struct {
	dossier.Dossier
	n Neighbours
	p Policy
}

type edit func(*scene)

var patterns = struct{ final, indeterminate []*regexp.Regexp }{
	[]*regexp.Regexp{regexp.MustCompile("ValidationFailed")}, []*regexp.Regexp{regexp.MustCompile("api_error")},
}

func stage(edits ...edit) *scene {
	then := now.Add(-30 * time.Hour)
	params := dossier.Params{Reference: "CMD-1", Amount: euros(4000)}
	s := &scene{
		Dossier: dossier.Dossier{
			ID: dossier.ID{Flow: "payments", Key: "pay-1"}, Params: params, FirstTry: then, LastTry: then, History: &dossier.History{},
			Intention: &dossier.Intention{Key: "pay-1", Params: params, State: dossier.Unknown, CreatedAt: then, TouchedAt: then, HasUpdatedAt: true},
			Failed:    []*dossier.Message{{Queue: "q", ID: "1", Params: params, FailedAt: then, Errors: []string{"timeout"}, HasCommand: true}},
			Answer:    dossier.Answer{Coverage: &dossier.Coverage{At: now, Period: dossier.Period{From: now.Add(-90 * 24 * time.Hour), To: now}}},
		},
		p: Policy{HasIntentions: true, WritesSucceeded: true, QuietPeriod: 5 * time.Minute, StaleAfter: 15 * time.Minute, ConvergeWithin: 24 * time.Hour,
			KeyLifetime: 24 * time.Hour, Retention: 90 * 24 * time.Hour, Replays: true, ViaQueue: true, MaxReplays: 3,
			Final: patterns.final, Indeterminate: patterns.indeterminate},
	}
	for _, e := range edits {
		e(s)
	}
	return s
}

func (s *scene) verdict() dossier.Verdict { return Classify(&s.Dossier, s.n, &s.p, now) }

func (s *scene) message(change func(*dossier.Message)) {
	for _, m := range s.Failed {
		change(m)
	}
}

func state(st dossier.State) edit { return func(s *scene) { s.Intention.State = st } }

func effect(id string, evidence dossier.Evidence) edit {
	return func(s *scene) {
		s.Answer.Effects = append(s.Answer.Effects, dossier.Effect{ID: id, Evidence: evidence, Reference: "CMD-1", Amount: euros(4000), CreatedAt: s.FirstTry})
	}
}

func aged(age time.Duration) edit {
	return func(s *scene) {
		then := now.Add(-age)
		s.FirstTry = then
		s.LastTry = then
		if s.Intention != nil {
			s.Intention.CreatedAt = then
			s.Intention.TouchedAt = then
		}
		s.message(func(m *dossier.Message) { m.FailedAt = then })
	}
}

func failing(errors ...string) edit {
	return func(s *scene) { s.message(func(m *dossier.Message) { m.Errors = errors }) }
}

func decided(ruling dossier.Ruling) edit {
	return func(s *scene) {
		decision := &dossier.Decision{
			Ruling: ruling, Version: dossier.DecisionVersion, At: now,
			Facts: s.Facts(), Params: s.Params, Effects: slices.Clone(s.Answer.Effects),
		}
		for _, lookAlike := range s.Answer.LookAlikes {
			decision.Objects = append(decision.Objects, lookAlike.ID)
		}
		s.History.Decisions = append(s.History.Decisions, decision)
	}
}

func local(s *scene) {
	s.p.Local = true
	s.Answer = dossier.Answer{}
}
func inconclusive(s *scene) { s.Answer.Coverage = &dossier.Coverage{At: now, Gap: "no look-up"} }
func unreachable(s *scene)  { s.Answer.Coverage = &dossier.Coverage{At: now, Failure: "401"} }
func viaHTTP(s *scene)      { s.p.ViaQueue, s.p.ViaHTTP = false, true }
func sendsKey(s *scene)     { s.p.SendsKey = true }
func noIntention(s *scene)  { s.Intention = nil }
func noMessage(s *scene)    { s.Failed = nil }
func chained(s *scene)      { s.Failed[0].WorkLeft = "1 job is chained after it" }
func handled(s *scene)      { s.message(func(m *dossier.Message) { m.Handled = true }) }

var (
	paid    = effect("pi_1", dossier.Produced)
	refused = effect("pi_0", dossier.Refused)
)

func final(s *scene) { s.Answer.Effects[0].Final = true }

func renamed(s *scene) { s.History.UnknownFlow = "old" }

func stores(id string) edit { return func(s *scene) { s.Intention.ExternalID = id } }

func unseen(why dossier.Unseen) edit { return func(s *scene) { s.Unseen = why } }

var rows = []struct {
	name  string
	edits []edit
	want  dossier.Code
}{
	{"abandoned", []edit{noMessage, decided(dossier.RulingAbandon)}, dossier.ClosedByDecision},
	{"abandoned, then charged", []edit{noMessage, decided(dossier.RulingAbandon), paid}, dossier.DecisionLapsed},
	{"unreadable message", []edit{paid, func(s *scene) { s.Failed[0].Undecodable = "cut short" }}, dossier.Undecodable},
	{"a capture with no key", []edit{func(s *scene) { s.Key = "" }}, dossier.InvalidRecord},
	{"unmapped state", []edit{state("")}, dossier.InvalidRecord},
	{"live twin", []edit{func(s *scene) { s.Live = s.Failed }}, dossier.InFlight},
	{"held by a run", []edit{func(s *scene) { s.History.HeldBy = "run 3" }}, dossier.InFlight},
	{"fresh in_progress", []edit{state(dossier.InProgress), aged(10 * time.Minute)}, dossier.InFlight},
	{"50.00 against 55.00", []edit{func(s *scene) { s.Failed[0].Amount = euros(5500) }}, dossier.ParameterCollision},
	{"message against message", []edit{noIntention, func(s *scene) {
		s.Failed = append(s.Failed, &dossier.Message{Params: dossier.Params{Reference: "CMD-2"}})
	}}, dossier.ParameterCollision},
	{"look-up refused", []edit{unreachable}, dossier.ProviderUnreachable},
	{"silent adapter", []edit{func(s *scene) { s.Answer = dossier.Answer{} }}, dossier.ProviderUnreachable},
	{"an effect that is not understood", []edit{effect("x", "odd")}, dossier.ProviderUnreachable},
	{"charged twice", []edit{paid, effect("pi_2", dossier.Produced)}, dossier.DuplicateEffect},
	{"charged and pending", []edit{paid, effect("pi_2", dossier.Pending)}, dossier.DuplicateEffect},
	{"declined, then charged", []edit{refused, paid}, dossier.EffectConfirmed},
	{"another key has the reference", []edit{func(s *scene) { s.SharedWith = "pay-2" }}, dossier.SharedReference},
	{"effect from before", []edit{paid, aged(time.Hour)}, dossier.SharedReference},
	{"other amount", []edit{paid, func(s *scene) { s.Answer.Effects[0].Amount = euros(1) }}, dossier.AmountMismatch},
	{"other currency", []edit{paid, func(s *scene) { s.Answer.Effects[0].Amount.Currency = "USD" }}, dossier.AmountMismatch},
	{"refunded", []edit{effect("pi_1", dossier.Reversed)}, dossier.EffectReversed},
	{"charged but failed_final", []edit{paid, state(dossier.FailedFinal)}, dossier.StateConflict},
	{"succeeded but absent", []edit{state(dossier.Succeeded)}, dossier.StateConflict},
	{"stored id unknown", []edit{func(s *scene) { s.Answer.UnknownID = true }}, dossier.StateConflict},
	{"stored id is another order's", []edit{paid, func(s *scene) { s.Answer.Effects[0].Reference = "CMD-9" }}, dossier.StateConflict},
	{"charged with no row", []edit{paid, noIntention}, dossier.OrphanEffect},
	{"charged, with a job chained after it", []edit{paid, chained}, dossier.PartlyHandled},
	{"not charged, with a job chained after it", []edit{chained}, dossier.EffectAbsent},
	{"superseded, with a chained job", []edit{local, chained, func(s *scene) { s.n.Applied = true }}, dossier.PartlyHandled},
	{"chain resumed", []edit{paid, chained, decided(dossier.RulingResume)}, dossier.ResumeDecided},
	{"one handler done", []edit{paid, handled}, dossier.PartlyHandled},
	{"failed after success", []edit{paid, state(dossier.Succeeded), func(s *scene) { s.Failed[0].FailedAt = now.Add(-time.Hour) }}, dossier.PartlyHandled},
	{"success written by reprise", []edit{paid, state(dossier.Succeeded), func(s *scene) {
		s.Failed[0].FailedAt = now.Add(-time.Hour)
		s.History.ConvergedAt = now
	}}, dossier.EffectConfirmed},
	{"resumed", []edit{paid, handled, decided(dossier.RulingResume)}, dossier.ResumeDecided},
	{"three 500s, yet captured", []edit{paid, failing("api_error", "api_error", "api_error")}, dossier.EffectConfirmed},
	{"in_progress for 2 h, charged", []edit{state(dossier.InProgress), aged(2 * time.Hour), paid}, dossier.EffectConfirmed},
	{"a person saw it", []edit{inconclusive, decided(dossier.RulingProduced)}, dossier.EffectConfirmed},
	{"processing", []edit{effect("pi_1", dossier.Pending)}, dossier.ProviderPending},
	{"local success", []edit{local, state(dossier.Succeeded)}, dossier.AlreadySucceeded},
	{"success that cannot be checked", []edit{inconclusive, state(dossier.Succeeded)}, dossier.AlreadySucceeded},
	{"event 4 after event 5", []edit{local, func(s *scene) { s.n = Neighbours{Applied: true, LaterApplied: true} }}, dossier.Superseded},
	{"paid 10 s ago, not in search", []edit{aged(10 * time.Second)}, dossier.TooRecent},
	{"within the provider's lag", []edit{aged(6 * time.Minute), func(s *scene) { s.Answer.Coverage.Period.To = now.Add(-2 * time.Minute) }}, dossier.TooRecent},
	{"an untagged payment of the same amount", []edit{untagged(30 * time.Hour)}, dossier.LookAlikeFound},
	{"a 500 on an earlier try", []edit{failing("api_error", "timeout")}, dossier.IndeterminateError},
	{"a 500 that a person checked", []edit{failing("api_error"), decided(dossier.RulingAbsent)}, dossier.EffectAbsent},
	{"lost replay with no key", []edit{func(s *scene) { s.History.EndedUnknown = true }}, dossier.IndeterminateError},
	{"lost replay with a key", []edit{sendsKey, func(s *scene) { s.History.EndedUnknown = true }}, dossier.EffectAbsent},
	{"declined, cause since mended", []edit{refused}, dossier.ProviderRefused},
	{"an earlier key's final refusal", []edit{refused, final, aged(time.Hour)}, dossier.EffectAbsent},
	{"an earlier refusal that can still be paid", []edit{refused, aged(time.Hour)}, dossier.ProviderRefused},
	{"an earlier refusal that the row names", []edit{refused, final, stores("pi_0"), aged(time.Hour)}, dossier.ProviderRefused},
	{"an earlier effect that the row names", []edit{paid, stores("pi_1"), aged(time.Hour)}, dossier.EffectConfirmed},
	{"two rows name it", []edit{paid, stores("pi_1"), func(s *scene) { s.IDSharedWith = "pay-2" }}, dossier.StateConflict},
	{"outside where", []edit{noIntention, unseen(dossier.ExcludedByWhere)}, dossier.RowLeftOut},
	{"outside where, whatever a person saw", []edit{noIntention, unseen(dossier.ExcludedByWhere), decided(dossier.RulingAbsent)}, dossier.RowLeftOut},
	{"perhaps hidden", []edit{noIntention, unseen(dossier.BehindRowSecurity)}, dossier.Unverifiable},
	{"renamed", []edit{renamed}, dossier.FormerFlow},
	{"renamed, and paid", []edit{renamed, paid}, dossier.EffectConfirmed},
	{"renamed, with a handler to run again", []edit{renamed, paid, state(dossier.Succeeded), func(s *scene) {
		s.p.Finish = FinishByReplay
		s.p.MaxFinishes = 3
	}}, dossier.FormerFlow},
	{"another order's archived message", []edit{noMessage, func(s *scene) {
		s.History.Archived = &dossier.Message{Params: dossier.Params{Reference: "CMD-0"}}
	}}, dossier.NoCommand},
	{"failed, with the applied sequence", []edit{local, state(dossier.FailedRetryable), func(s *scene) { s.n.Applied = true }}, dossier.EffectAbsent},
	{"no row, with the applied sequence", []edit{local, noIntention, func(s *scene) { s.n.Applied = true }}, dossier.Superseded},
	{"a young key, spelt otherwise in its message", []edit{inconclusive, sendsKey, viaHTTP, aged(time.Hour), func(s *scene) {
		s.Failed[0].KeyAsSpelt = "PAY-1"
	}}, dossier.Unverifiable},
	{"failed_final", []edit{state(dossier.FailedFinal)}, dossier.FinalError},
	{"final error", []edit{failing("timeout", "ValidationFailed")}, dossier.FinalError},
	{"final error, since passed", []edit{failing("ValidationFailed", "timeout")}, dossier.EffectAbsent},
	{"30 h old, keys live 24 h", []edit{inconclusive, sendsKey, viaHTTP}, dossier.Unverifiable},
	{"young key, but queued", []edit{inconclusive, sendsKey, aged(time.Hour)}, dossier.Unverifiable},
	{"young failure, no creation date", []edit{inconclusive, sendsKey, viaHTTP, aged(time.Hour), noIntention}, dossier.Unverifiable},
	{"scan stops short of the first try", []edit{func(s *scene) { s.Answer.Coverage.Period.From = now.Add(-time.Hour) }}, dossier.Unverifiable},
	{"statement ends with the try", []edit{func(s *scene) { s.Answer.Coverage.Fixed, s.Answer.Coverage.Period.To = true, s.LastTry }}, dossier.Unverifiable},
	{"row may be purged", []edit{local, noIntention, func(s *scene) { s.p.Retention = time.Hour }}, dossier.Unverifiable},
	{"in_progress with no updated_at", []edit{state(dossier.InProgress), func(s *scene) { s.Intention.HasUpdatedAt = false }}, dossier.Unverifiable},
	{"a person checked", []edit{inconclusive, decided(dossier.RulingAbsent)}, dossier.EffectAbsent},
	{"checked, but tried since", []edit{inconclusive, decided(dossier.RulingAbsent), aged(time.Hour)}, dossier.Unverifiable},
	{"checked, then reconciled", []edit{inconclusive, decided(dossier.RulingAbsent), state(dossier.FailedRetryable)}, dossier.EffectAbsent},
	{"checked, provider down", []edit{decided(dossier.RulingAbsent), unreachable}, dossier.ProviderUnreachable},
	{"behind another", []edit{func(s *scene) { s.n.Blocker = "pay-0" }}, dossier.Blocked},
	{"overtaken", []edit{func(s *scene) { s.n = Neighbours{Applied: true, LaterApplied: true} }}, dossier.Blocked},
	{"three replays", []edit{func(s *scene) { s.History.Replays = 3 }}, dossier.ReplayExhausted},
	{"no message", []edit{noMessage}, dossier.NoCommand},
	{"no replay", []edit{func(s *scene) { s.p.Replays, s.p.ViaQueue = false, false }}, dossier.NoCommand},
	{"archived message", []edit{func(s *scene) {
		s.History.Archived = s.Failed[0]
		s.Failed = nil
	}}, dossier.EffectAbsent},
	{"stored command", []edit{viaHTTP, noMessage, func(s *scene) { s.Intention.HasCommand = true }}, dossier.EffectAbsent},
	{"signed", []edit{func(s *scene) { s.Failed[0].CannotRequeue = "it is signed" }}, dossier.CannotRequeue},
	{"young key", []edit{inconclusive, sendsKey, viaHTTP, aged(11 * time.Hour)}, dossier.KeyProtected},
	{"key at half its life", []edit{inconclusive, sendsKey, viaHTTP, aged(12 * time.Hour)}, dossier.Unverifiable},
	{"finished by replay", []edit{paid, state(dossier.Succeeded), func(s *scene) { s.p.Finish, s.p.MaxFinishes = FinishByReplay, 3 }}, dossier.WorkLeft},
	{"finish keeps failing", []edit{paid, func(s *scene) { s.p.Finish, s.p.MaxFinishes, s.History.FinishTries = FinishByCall, 3, 3 }}, dossier.FinishFailed},
	{"absent", nil, dossier.EffectAbsent},
	{"local, never done", []edit{local, noIntention}, dossier.EffectAbsent},
}

func TestEveryRow(t *testing.T) {
	reached := map[dossier.Code]bool{}
	for _, row := range rows {
		got := stage(row.edits...).verdict()
		reached[got.Code] = true
		if got.Code != row.want {
			t.Errorf("%s: got %s (%s), want %s", row.name, got.Code, got.Why, row.want)
		}
	}
	for _, row := range Table() {
		if !reached[row.Code] {
			t.Errorf("no case reaches %s", row.Code)
		}
	}
}

func TestADuplicateNamesBothEffects(t *testing.T) {
	if why := stage(paid, effect("pi_2", dossier.Produced)).verdict().Why; !strings.Contains(why, "pi_1, pi_2") {
		t.Error(why)
	}
}

func TestWaitingEndsAfterConvergeWithin(t *testing.T) {
	pending := effect("pi_1", dossier.Pending)
	if v := stage(aged(time.Minute)).verdict(); !v.RetryAt.Equal(now.Add(4 * time.Minute)) {
		t.Errorf("too-recent retries at %v", v.RetryAt)
	}
	if !stage(aged(23*time.Hour), pending).verdict().Waiting() || stage(aged(25*time.Hour), pending).verdict().Waiting() {
		t.Error("a pending effect must wait for 24 hours, and no longer")
	}
}

func TestOpen(t *testing.T) {
	for name, c := range map[string]struct {
		scene *scene
		want  bool
	}{
		"unknown":                   {stage(noMessage), true},
		"succeeded":                 {stage(noMessage, state(dossier.Succeeded)), false},
		"succeeded, with a message": {stage(state(dossier.Succeeded)), true},
		"fresh":                     {stage(noMessage, state(dossier.InProgress), aged(time.Minute)), false},
		"stale":                     {stage(noMessage, state(dossier.InProgress)), true},
		"unfinished send":           {stage(noMessage, noIntention, func(s *scene) { s.History.Unfinished = true }), true},
		"abandoned":                 {stage(noMessage, decided(dossier.RulingAbandon)), false},
	} {
		if got := Open(&c.scene.Dossier, &c.scene.p, now); got != c.want {
			t.Errorf("%s: open is %v", name, got)
		}
	}
}
