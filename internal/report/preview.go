package report

import (
	"io"
	"slices"

	"github.com/reprise/reprise/internal/audit"
	"github.com/reprise/reprise/internal/dossier"
	"github.com/reprise/reprise/internal/preview"
)

const commonErrors = 3

// Preview is a judged selection. Its cases come through Add or AddJSON, and need not be in Result.
type Preview struct {
	*preview.Result
	View *preview.View
	// Limit bounds the dossiers listed, per flow in a table. Totals count everything.
	Limit int
	// Selection repeats the selection flags other than --flow, each after a space.
	Selection   string
	Halt        *audit.Halt
	Uncollected []preview.Uncollected

	// digests has one for each flow, or in JSON one under nil for all.
	digests map[*preview.Flow]*Digest
}

func (p *Preview) digest(flow *preview.Flow, listed int) *Digest {
	if p.digests == nil {
		p.digests = map[*preview.Flow]*Digest{}
	}
	if p.digests[flow] == nil {
		p.digests[flow] = newDigest(listed)
	}
	return p.digests[flow]
}

// MostUrgent puts first those that need a person: the others need only a command, or time.
func MostUrgent(cases []*preview.Case, limit int) []*preview.Case {
	var ranks [5][]*preview.Case
	for _, c := range cases {
		rank := 4
		switch {
		case c.Verdict.Code == dossier.DuplicateEffect:
			rank = 0
		case c.Verdict.Class == dossier.ToArbitrate && !c.Verdict.Waiting():
			rank = 1
		case c.NeedsPerson():
			rank = 2
		case c.Open:
			rank = 3
		}
		if len(ranks[rank]) < limit {
			ranks[rank] = append(ranks[rank], c)
		}
	}
	listed := slices.Concat(ranks[:]...)
	return listed[:min(limit, len(listed))]
}

// PreviewJSON closes the lines of a preview.
func PreviewJSON(w io.Writer, p Preview) {
	all := p.digest(nil, 0)
	groups := all.groups.Groups()
	requests := map[string]int{}
	for _, flow := range p.Flows {
		if flow.Provider != nil {
			requests[flow.ProviderName()] = p.View.Requests(flow)
		}
	}
	Line(w, struct {
		Type string `json:"type"`
		tally
		Dossiers int                   `json:"dossiers"`
		Groups   []audit.Group         `json:"groups"`
		Errors   []preview.ErrorCount  `json:"errors"`
		NoFlow   []preview.Stray       `json:"no_flow"`
		Requests map[string]int        `json:"requests"`
		Halt     *audit.Halt           `json:"halt,omitempty"`
		Backlog  []preview.Uncollected `json:"not_collected,omitempty"`
	}{
		"summary", tallyOf(groups), all.Count, groups, all.errors.Commonest(commonErrors), p.Strays, requests, p.Halt,
		p.Uncollected,
	})
}

// Add takes in one case, for a table.
func (p *Preview) Add(c *preview.Case) { p.digest(c.Flow, p.Limit).add(c) }

// AddJSON takes in one case, and writes its line unless Limit has been reached.
func (p *Preview) AddJSON(w io.Writer, c *preview.Case) {
	all := p.digest(nil, 0)
	all.add(c)
	if all.Count <= p.Limit {
		Line(w, Dossier(c))
	}
}

// Digest sums up the cases of one flow that came through Add.
func (p *Preview) Digest(flow *preview.Flow) *Digest { return p.digest(flow, 0) }
