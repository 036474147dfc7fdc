package report

import (
	"cmp"
	"slices"

	"github.com/reprise/reprise/internal/classify"
	"github.com/reprise/reprise/internal/dossier"
	"github.com/reprise/reprise/internal/preview"
)

// storiesOf gives one story for each order that was at risk. An order that went on under another key is told once, by
// that key's dossier, so that its money is neither lost nor counted twice.
func storiesOf(cases []*preview.Case, hindsights map[*preview.Case]*preview.Hindsight) []story {
	byID := make(map[dossier.ID]*preview.Case, len(cases))
	for _, c := range cases {
		byID[c.ID] = c
	}
	var stories []story
	places := map[*preview.Case]int{}
	for _, c := range preview.Filter(cases, wasAtRisk) {
		last := lastKeyOf(c, byID)
		if _, told := places[last]; !told {
			places[last] = len(stories)
			stories = append(stories, story{Case: last, Hindsight: hindsightOf(last, hindsights)})
		}
		if last != c {
			s := &stories[places[last]]
			// The other key can also be an older one, which had paid the order before this one failed.
			s.takesOver = s.takesOver || last.FirstTry.After(c.FirstTry)
			s.inheritFailure(hindsightOf(c, hindsights))
		}
	}
	return stories
}

func (s *story) inheritFailure(earlier preview.Hindsight) {
	s.FailedAt = earlier.FailedAt
	s.Error = earlier.Error
	s.Purged = earlier.Purged
}

// hindsightOf completes what the journal knows of a case with what its rows still show.
func hindsightOf(c *preview.Case, hindsights map[*preview.Case]*preview.Hindsight) preview.Hindsight {
	h := *cmp.Or(hindsights[c], &preview.Hindsight{})
	h.FailedAt = cmp.Or(h.FailedAt, failedAt(c))
	h.Error = cmp.Or(h.Error, c.LastError())
	return h
}

// lastKeyOf follows an order from key to key, as far as the cases go.
func lastKeyOf(c *preview.Case, byID map[dossier.ID]*preview.Case) *preview.Case {
	var passed []*preview.Case
	for {
		passed = append(passed, c)
		next := byID[successorOf(c)]
		if next == nil || slices.Contains(passed, next) {
			return c
		}
		c = next
	}
}

// successorOf names the key that a closed dossier has left its order to. It is zero if there is none.
func successorOf(c *preview.Case) dossier.ID {
	if c.Open {
		return dossier.ID{}
	}
	if decision := c.Said(dossier.RulingReplace); decision != nil {
		return dossier.ID{Flow: c.ID.Flow, Scope: c.Scope, Key: decision.By}
	}
	ownsEffect := len(classify.Effects(&c.Dossier)) > 0 && c.Past().SupersededAt.IsZero()
	if c.OneOfMany() || c.State() == dossier.Succeeded || ownsEffect {
		return dossier.ID{}
	}
	for sibling := range c.OtherKeys {
		if sibling.State == dossier.Succeeded {
			return sibling.ID
		}
	}
	return dossier.ID{}
}
