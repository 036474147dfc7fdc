package report

import (
	"cmp"
	"io"
	"maps"
	"slices"
	"strings"

	"github.com/reprise/reprise/internal/dossier"
	"github.com/reprise/reprise/internal/preview"
)

// PostMortemRuns bounds the runs that a post-mortem lists. It is more than PageRuns, since each decision can be a run.
const PostMortemRuns = 500

// account says what became of the money of one flow. Flows are not added up, since one may charge and another refund.
type account struct {
	Title string
	Cards []card
	// Lines splits the cards by how the money got there.
	Lines []card
}

var fateMeanings = []string{"in spite of the failure", "went through afterwards", "went through, then back",
	"declined or given up", "not settled yet"}

// fateNames lists the words for the fates. The last word of each is also its colour in Style.
func fateNames(flows ...*preview.Flow) []string {
	first := "charged already"
	if slices.ContainsFunc(flows, func(f *preview.Flow) bool { return f.Provider == nil || !f.Provider.Info().Charges }) {
		first = "happened already"
	}
	return []string{first, "recovered", "refunded", "lost", "still open", "besides"}
}

// fateTally adds up the shares of one flow.
type fateTally struct {
	atRisk dossier.Totals
	byFate [beyond + 1]dossier.Totals
	byHow  [beyond + 1]map[string]*dossier.Totals
}

func (t *fateTally) add(amount dossier.Money, shares []share) {
	t.atRisk.Add(amount)
	for _, s := range shares {
		if t.byHow[s.fate] == nil {
			t.byHow[s.fate] = map[string]*dossier.Totals{}
		}
		if t.byHow[s.fate][s.how] == nil {
			t.byHow[s.fate][s.how] = &dossier.Totals{}
		}
		t.byFate[s.fate].Add(s.amount)
		t.byHow[s.fate][s.how].Add(s.amount)
	}
}

func (t *fateTally) account(flow *preview.Flow) account {
	names := fateNames(flow)
	a := account{Title: flow.Name + ": what became of " + Total(t.atRisk)}
	for f, total := range t.byFate[:beyond] {
		a.Cards = append(a.Cards, card{Name: names[f], Meaning: fateMeanings[f], Count: total.Count, Sums: Sums(total.Decimals())})
	}
	for f, byHow := range t.byHow {
		for _, how := range slices.Sorted(maps.Keys(byHow)) {
			a.Lines = append(a.Lines, card{Name: names[f], Meaning: how, Count: byHow[how].Count, Sums: Sums(byHow[how].Decimals())})
		}
	}
	return a
}

// PostMortemPage writes what became of the money that was at risk, as one HTML page that needs nothing else.
// The selection must take in closed dossiers.
func PostMortemPage(w io.Writer, p Preview, hindsights map[*preview.Case]*preview.Hindsight, origin Origin) error {
	out := p.frame(origin)
	out.ChartTitle = "When they failed, and what became of them"
	out.ErrorsTitle = "The outage's errors"
	out.TagTitle = "Fate"
	if origin.Unread != "" {
		out.Notices = append(out.Notices, "These sums lack the dossiers that reprise has closed: "+origin.Unread+".")
	}
	stories := storiesOf(p.Cases, hindsights)
	var flows []*preview.Flow
	var atRisk dossier.Totals
	var failures []failure
	var rows [beyond][]pageRow
	tallies := map[*preview.Flow]*fateTally{}
	errors := preview.ErrorTally{}
	for _, s := range mostUrgentFirst(stories) {
		if tallies[s.Flow] == nil {
			tallies[s.Flow] = &fateTally{}
			flows = append(flows, s.Flow)
		}
		shares := s.shares()
		main := shares[0].fate
		tallies[s.Flow].add(s.Amount, shares)
		atRisk.Add(s.Amount)
		errors.AddError(s.Case, s.Error)
		if s.Error == "" && s.Purged {
			out.PurgedErrors++
		}
		if !s.FailedAt.IsZero() {
			failures = append(failures, failure{s.FailedAt.Unix(), int(main)})
		}
		if len(rows[main]) < PageRows {
			rows[main] = append(rows[main], s.row(shares))
		}
	}
	out.Title = "At risk: " + Total(atRisk)
	if others := len(p.Cases) - len(stories); others > 0 {
		out.Lead += ". Left out: " + Count(others, "dossier") + " that never needed help, or whose order has another key"
	}
	slices.SortFunc(flows, func(a, b *preview.Flow) int { return cmp.Compare(a.Name, b.Name) })
	for _, flow := range flows {
		out.Accounts = append(out.Accounts, tallies[flow].account(flow))
	}
	out.addErrors(errors)
	out.Rows = slices.Concat(rows[stillOpen], rows[lost], rows[refunded], rows[recovered], rows[chargedAlready])
	out.Rows = out.Rows[:min(len(out.Rows), PageRows)]
	out.Unlisted = len(stories) - len(out.Rows)
	return out.write(w, failures, fateNames(flows...)[:beyond], 0)
}

// mostUrgentFirst puts first what a person must look at, so that it is listed even on a full page.
func mostUrgentFirst(stories []story) []story {
	rank := func(s story) int {
		switch {
		case s.Verdict.Code == dossier.DuplicateEffect:
			return 0
		case s.NeedsPerson():
			return 1
		}
		return 2
	}
	slices.SortStableFunc(stories, func(a, b story) int { return rank(a) - rank(b) })
	return stories
}

func (s story) row(shares []share) pageRow {
	names := fateNames(s.Flow)
	why := s.Verdict.Why
	if len(shares) > 1 {
		var parts []string
		for _, share := range shares {
			parts = append(parts, Amount(share.amount)+" "+share.how)
		}
		why = strings.Join(parts, "; ") + ". " + why
	}
	if decision := s.Standing(); decision != nil && decision.Reason != "" {
		why += " Reason: " + decision.Reason
	}
	name := names[shares[0].fate]
	return pageRow{Name(s.ID), s.Reference, Amount(s.Amount), name, name, string(s.Verdict.Code), why}
}
