package providers_test

import (
	"cmp"
	"context"
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"
	"time"

	"github.com/reprise/reprise/internal/demo/simulator"
	"github.com/reprise/reprise/internal/dossier"
	"github.com/reprise/reprise/internal/providers"
)

var (
	stripeRefunds = stripeAdapter.with("payment_intent, reference: metadata.order", "refund")
	mollieRefunds = mollieAdapter.with("reference: metadata.order", "object: refund")
)

// refundRow is an intention to refund, tried once, so many hours after the story starts.
type refundRow struct {
	hour   int
	amount int64
	state  dossier.State // default unknown
	// made says that the provider has its refund, and stored that the row holds that refund's id.
	made, stored bool
	// failed makes that refund one that the provider refused.
	failed bool
	// byHand is no row at all, only a refund.
	byHand bool
	// undated is a row with no updated_at.
	undated bool
	// noRow is a dossier that has only a message.
	noRow bool
}

// refundStory is one payment with its refunds and its rows.
type refundStory struct {
	siblings  []providers.Sibling
	questions []providers.Question
	// asked holds the row of each question.
	asked []refundRow
}

func stageRefunds(s *simulator.Simulator, a adapter, sendsKey bool, rows []refundRow) refundStory {
	start := time.Now().Add(-5 * day)
	payment := s.Seed(simulator.Object{Amount: 100_000, Created: start.Add(-day)})
	parent := payment
	if a.name == "mollie" {
		parent = simulator.MollieID(payment)
	}
	var story refundStory
	for i, row := range rows {
		at := start.Add(time.Duration(row.hour) * time.Hour)
		name := dossier.ID{Key: fmt.Sprint(payment, "-", i)}
		sibling := providers.Sibling{
			Name: name, Parent: parent, State: cmp.Or(row.state, dossier.Unknown), Amount: euros(row.amount),
			FirstTry: at, LastTry: at, QuietPeriod: 5 * time.Minute,
		}
		if sendsKey && !row.byHand {
			sibling.Key = name.Key
		}
		if row.undated {
			sibling.LastTry = time.Time{}
		}
		if row.made || row.byHand {
			refund := simulator.Object{Kind: simulator.Refund, Of: payment, Amount: row.amount, Created: at,
				Key: sibling.Key}
			if row.failed {
				refund.Status = simulator.Declined
			}
			if id := s.Seed(refund); row.stored {
				sibling.ExternalID = id
			}
		}
		if row.byHand {
			continue
		}
		if !row.noRow {
			story.siblings = append(story.siblings, sibling)
		}
		if sibling.State == dossier.Unknown {
			story.asked = append(story.asked, row)
			story.questions = append(story.questions, providers.Question{
				Name: name, Reference: name.Key, Key: sibling.Key, Parent: parent, Amount: sibling.Amount,
				ExternalID: sibling.ExternalID, FirstTry: at, LastTry: at, QuietPeriod: sibling.QuietPeriod,
			})
		}
	}
	return story
}

func (story refundStory) ask(t *testing.T, provider providers.Provider, questions ...providers.Question) []string {
	answers := provider.Session().LookUp(t.Context(), providers.Questions{
		Count:    len(questions),
		At:       func(i int) providers.Question { return questions[i] },
		Siblings: func(context.Context, string, []string) ([]providers.Sibling, error) { return story.siblings, nil },
	})
	var summaries []string
	for i := range questions {
		summaries = append(summaries, summary(answers(i)))
	}
	return summaries
}

func TestRefundsAreFoundThroughTheirPayment(t *testing.T) {
	type rows = []refundRow
	const done = dossier.Succeeded
	for name, c := range map[string]struct {
		rows rows
		// want has an answer for each open row. withKeys replaces it where Stripe's events settle a doubt.
		want, withKeys string
	}{
		"none":    {rows: rows{{amount: 500}}, want: "absent"},
		"made":    {rows: rows{{amount: 500, made: true}}, want: "produced 5.00"},
		"refused": {rows: rows{{amount: 500, made: true, failed: true}}, want: "refused 5.00 final"},
		"by its id": {rows: rows{{amount: 500, made: true, stored: true}, {amount: 500}},
			want: "produced 5.00; absent"},
		"another's id": {rows: rows{{amount: 500, state: done, made: true, stored: true}, {amount: 500}},
			want: "absent"},
		"before its try": {rows: rows{{amount: 500, byHand: true}, {hour: 1, amount: 500}}, want: "absent"},
		"by hand, later": {rows: rows{{amount: 500}, {hour: 9, amount: 500, byHand: true}}, want: "look-alike"},
		"by hand, other": {rows: rows{{amount: 500}, {hour: 9, amount: 200, byHand: true}}, want: "look-alike"},
		"made, and other": {rows: rows{{amount: 500, made: true}, {hour: 9, amount: 200, byHand: true}},
			want: "produced 5.00"},
		"made, and again by hand": {
			rows: rows{{amount: 500, made: true}, {hour: 9, amount: 500, byHand: true}},
			want: "look-alike, look-alike",
		},
		"a later success with no id": {rows: rows{{amount: 500}, {hour: 2, amount: 500, state: done, made: true}},
			want: "absent"},
		"a success with no id at the same time": {
			rows: rows{{amount: 500}, {amount: 500, state: done, made: true}},
			want: "look-alike", withKeys: "absent",
		},
		"a success accounts for one only": {
			rows: rows{{amount: 500}, {hour: 2, amount: 500, state: done, made: true},
				{hour: 2, amount: 500, byHand: true}},
			want: "look-alike",
		},
		"two successes, one refund": {
			rows: rows{{amount: 500}, {hour: 2, amount: 500, state: done, made: true},
				{hour: 2, amount: 500, state: done}},
			want: "absent",
		},
		"a final failure accounts for none": {
			rows: rows{{amount: 500}, {hour: 2, amount: 500, state: dossier.FailedFinal},
				{hour: 2, amount: 500, byHand: true}},
			want: "look-alike",
		},
		"two amounts, one made": {rows: rows{{amount: 500, made: true}, {amount: 700}}, want: "produced 5.00; absent"},
		"equal, both made": {
			rows: rows{{amount: 500, made: true}, {amount: 500, made: true}},
			want: "produced 5.00; produced 5.00",
		},
		"equal, hours apart": {rows: rows{{amount: 500}, {hour: 2, amount: 500, made: true}},
			want: "absent; produced 5.00"},
		"equal, one made": {
			rows: rows{{amount: 500}, {amount: 500, made: true}},
			want: "look-alike; look-alike", withKeys: "absent; produced 5.00",
		},
		"equal, one refused": {
			rows: rows{{amount: 500}, {amount: 500, made: true, failed: true}},
			want: "refused 5.00; refused 5.00", withKeys: "absent; refused 5.00 final",
		},
		"only a message": {
			rows: rows{{amount: 500, made: true, noRow: true}},
			want: "look-alike", withKeys: "produced 5.00",
		},
		"only a message, beside a row that could have made it": {
			rows: rows{{amount: 500, made: true, noRow: true}, {amount: 500, state: done}},
			want: "look-alike",
		},
		"an undated row does not claim a later refund": {
			rows: rows{{amount: 500, undated: true}, {hour: 1, amount: 700}, {hour: 9, amount: 500, byHand: true}},
			want: "look-alike; look-alike",
		},
	} {
		for _, a := range []adapter{stripeRefunds, mollieRefunds} {
			for _, sendsKey := range []bool{false, true} {
				want := c.want
				if sendsKey && a.name == "stripe" {
					want = cmp.Or(c.withKeys, want)
				}
				s := simulate(t, simulator.Options{})
				story := stageRefunds(s, a, sendsKey, c.rows)
				if got := strings.Join(story.ask(t, a.open(t, s.URL), story.questions...), "; "); got != want {
					t.Errorf("%s, %s, keys %t: %s, want %s", name, a.name, sendsKey, got, want)
				}
			}
		}
	}
}

// Whatever the mix, a refund that was made is never absent, one that was not is never confirmed,
// and the answer is the same alone as among its siblings.
func TestRefundsInAnyMix(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	s := simulate(t, simulator.Options{})
	provider := stripeRefunds.open(t, s.URL)
	for range 150 {
		rows := make([]refundRow, 1+random.IntN(6))
		for i := range rows {
			rows[i] = refundRow{hour: random.IntN(3), amount: 100 * (1 + random.Int64N(2)), made: random.IntN(2) == 0}
			rows[i].undated = random.IntN(5) == 0
			if rows[i].made && random.IntN(3) == 0 {
				rows[i].state = dossier.Succeeded
				rows[i].stored = random.IntN(2) == 0
			}
		}
		story := stageRefunds(s, stripeRefunds, false, rows)
		for i, got := range story.ask(t, provider, story.questions...) {
			made := story.asked[i].made
			if (made && got == "absent") || (!made && strings.HasPrefix(got, "produced")) {
				t.Fatalf("open row %d of %+v is %s", i, rows, got)
			}
			if alone := story.ask(t, provider, story.questions[i])[0]; alone != got {
				t.Fatalf("open row %d of %+v is %s, but %s alone", i, rows, got, alone)
			}
		}
	}
}

func TestAnEmptyListOfRefundsNeedsItsPayment(t *testing.T) {
	for _, a := range []adapter{stripeRefunds, mollieRefunds} {
		s := simulate(t, simulator.Options{})
		story := stageRefunds(s, a, false, []refundRow{{amount: 500}})
		for _, parent := range []string{"", "1042", "pi_sim99", "tr_sim99", "../account", "pi_1&limit=1"} {
			q := story.questions[0]
			q.Parent = parent
			if got := story.ask(t, a.open(t, s.URL), q)[0]; got != "gap" {
				t.Errorf("%s, parent %q: %s", a.name, parent, got)
			}
		}
		for _, fault := range []simulator.ReadFault{{HTML: true, Path: "refunds"}, {Status: 404, Path: "refunds"}} {
			s.SetReads(fault)
			if got := story.ask(t, a.open(t, s.URL), story.questions[0])[0]; got != "failure" {
				t.Errorf("%s, %+v: %s", a.name, fault, got)
			}
		}
	}
}

func TestARefundOnTheLastPageIsFound(t *testing.T) {
	for _, a := range []adapter{stripeRefunds, mollieRefunds} {
		rows := []refundRow{{amount: 500, made: true}}
		for range 300 {
			rows = append(rows, refundRow{hour: 1, amount: 1, state: dossier.Succeeded, made: true, stored: true})
		}
		s := simulate(t, simulator.Options{})
		story := stageRefunds(s, a, false, rows)
		if got := story.ask(t, a.open(t, s.URL), story.questions[0])[0]; got != "produced 5.00" {
			t.Errorf("%s: %s", a.name, got)
		}
	}
}
