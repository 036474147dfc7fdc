package statement

import (
	"context"
	"fmt"
	"slices"
	"sort"
	"time"

	"github.com/reprise/reprise/internal/dossier"
	"github.com/reprise/reprise/internal/providers"
	"github.com/reprise/reprise/internal/providers/lookalike"
)

// bookedWithin is how long after a try a bank may book it.
const bookedWithin = 3 * 24 * time.Hour

// batch is a row with no reference, on which a bank may have booked several transfers at once.
type batch struct {
	*dossier.Effect
	// unexplained is its amount, less those of the intentions that store its id.
	unexplained dossier.Money
}

// batches is sorted by date.
type batches []batch

// bookingPeriod is when the rows that may book a dossier's tries are dated.
func (x *extract) bookingPeriod(q providers.Question) dossier.Period {
	return dossier.Period{From: q.FirstTry.Add(-lookalike.Margin), To: q.LastTry.Add(x.bookingDelay())}
}

func (x *extract) bookingDelay() time.Duration {
	if x.coarseDates {
		return bookedWithin + 24*time.Hour
	}
	return bookedWithin
}

// during gives the batches that are dated in a period.
func (b batches) during(period dossier.Period) batches {
	from := sort.Search(len(b), func(i int) bool { return !b[i].CreatedAt.Before(period.From) })
	to := sort.Search(len(b), func(i int) bool { return b[i].CreatedAt.After(period.To) })
	return b[from:max(from, to)]
}

// mayHold reports whether the row is large enough for a dossier's effect.
func (b batch) mayHold(q providers.Question) bool {
	if q.Amount.Known && b.unexplained.Known && b.unexplained.Minor < q.Amount.Minor {
		return false
	}
	otherCurrency := dossier.Money{Currency: b.Amount.Currency}.Differs(q.Amount)
	isAnothers := lookalike.Differ(q.Customer, b.Customer) || lookalike.Differ(q.Parent, b.Parent)
	return !otherCurrency && !isAnothers && !q.Disowns(b.ID)
}

// addTo adds to an answer's look-alikes the batches that may hold its effect.
func (b batches) addTo(answer *dossier.Answer, q providers.Question, period dossier.Period) {
	for _, row := range b.during(period) {
		isNamed := func(other dossier.LookAlike) bool { return other.ID == row.ID }
		if !row.mayHold(q) || slices.ContainsFunc(answer.LookAlikes, isNamed) {
			continue
		}
		if len(answer.LookAlikes) >= dossier.MaxLookAlikes {
			answer.MoreLookAlikes = true
			break
		}
		answer.LookAlikes = append(answer.LookAlikes, dossier.LookAlike{Effect: row.Effect, Resemblance: dossier.InBatch})
	}
	slices.SortStableFunc(answer.LookAlikes, func(a, b dossier.LookAlike) int { return a.CreatedAt.Compare(b.CreatedAt) })
}

// findBatches gives the rows with no reference that the missing intentions of their days could add up to.
// It asks the application for all of those intentions, so that a verdict does not depend on what is selected.
func (s *session) findBatches(ctx context.Context, questions providers.Questions) (batches, error) {
	rows := s.extract.unnamedNear(questions)
	if len(rows) == 0 || questions.Intended == nil {
		return rows, nil
	}
	delay := s.extract.bookingDelay()
	period := dossier.Period{From: rows[0].CreatedAt.Add(-delay), To: rows[len(rows)-1].CreatedAt.Add(lookalike.Margin)}
	intentions, known, err := questions.Intended(ctx, period)
	if err != nil {
		return nil, fmt.Errorf("the application's records could not be compared with the statement: %w", err)
	}
	if !known {
		return rows, nil
	}
	about := providers.Questions{Count: len(intentions), At: func(i int) providers.Question {
		return providers.Question{Reference: intentions[i].Reference, ExternalID: intentions[i].ExternalID}
	}}
	if err := s.load(ctx, about); err != nil {
		return nil, err
	}

	var missing []providers.Intention
	storedOn := map[string]int64{}
	for i, intention := range intentions {
		if !s.extract.showsMoney(about.At(i)) {
			missing = append(missing, intention)
		} else if intention.Amount.Known {
			storedOn[intention.ExternalID] = addCapped(storedOn[intention.ExternalID], max(intention.Amount.Minor, 0))
		}
	}
	due := newTotals(missing)
	var found batches
	for _, row := range rows {
		row.unexplained.Minor -= storedOn[row.ID]
		total := due.triedBetween(row.CreatedAt.Add(-delay), row.CreatedAt.Add(lookalike.Margin))
		if !row.unexplained.Known || total.unknown > 0 || row.unexplained.Minor <= total.minor {
			found = append(found, row)
		}
	}
	return found, nil
}

// unnamedNear gives the rows with no reference from the first to the last day on which a missing effect can be booked.
func (x *extract) unnamedNear(questions providers.Questions) batches {
	if len(x.unnamed) == 0 {
		return nil
	}
	var all dossier.Period
	for _, q := range questions.All {
		if x.showsMoney(q) {
			continue
		}
		own := x.bookingPeriod(q)
		if all.To.IsZero() || own.From.Before(all.From) {
			all.From = own.From
		}
		if own.To.After(all.To) {
			all.To = own.To
		}
	}
	rows := make(batches, len(x.unnamed))
	for i, payment := range x.unnamed {
		rows[i] = batch{Effect: payment, unexplained: payment.Amount}
	}
	return rows.during(all)
}

// totals adds up intentions by when they were tried. It mixes currencies, which can only make a total too large.
type totals struct {
	// started has a running sum in the order of the first tries, and ended one in the order of the last.
	started, ended []runningSum
}

type runningSum struct {
	at    time.Time
	minor int64
	// unknown counts the intentions that have no amount.
	unknown int
}

func newTotals(intentions []providers.Intention) totals {
	return totals{
		started: runningSums(intentions, func(in providers.Intention) time.Time { return in.FirstTry }),
		ended:   runningSums(intentions, func(in providers.Intention) time.Time { return in.LastTry }),
	}
}

func runningSums(intentions []providers.Intention, date func(providers.Intention) time.Time) []runningSum {
	slices.SortFunc(intentions, func(a, b providers.Intention) int { return date(a).Compare(date(b)) })
	sums := make([]runningSum, len(intentions)+1)
	for i, intention := range intentions {
		next := sums[i]
		next.at = date(intention)
		next.minor = addCapped(next.minor, max(intention.Amount.Minor, 0))
		if !intention.Amount.Known {
			next.unknown++
		}
		sums[i+1] = next
	}
	return sums
}

// triedBetween sums the intentions that had started by to, less those that had ended before from.
func (t totals) triedBetween(from, to time.Time) runningSum {
	count := len(t.started) - 1
	started := t.started[sort.Search(count, func(i int) bool { return t.started[i+1].at.After(to) })]
	ended := t.ended[sort.Search(count, func(i int) bool { return !t.ended[i+1].at.Before(from) })]
	return runningSum{minor: started.minor - ended.minor, unknown: started.unknown - ended.unknown}
}
