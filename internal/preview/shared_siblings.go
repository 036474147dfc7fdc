package preview

import (
	"time"

	"github.com/reprise/reprise/internal/config"
	"github.com/reprise/reprise/internal/dossier"
)

// asSibling is what the other keys of its reference need to know of a dossier.
func (f *Flow) asSibling(d *dossier.Dossier) dossier.Sibling {
	tries := dossier.Period{From: d.FirstTry, To: d.LastTry}
	if in := d.Intention; in != nil {
		tries = dossier.Period{From: in.CreatedAt, To: in.TouchedAt}.Including(d.LastTry)
	}
	tries.To = tries.To.Add(time.Duration(f.QuietPeriod))
	return dossier.Sibling{ID: d.ID, State: d.State(), ExternalID: d.ClaimedID(), Amount: d.Amount, Tries: tries}
}

// siblingList gathers the keys of one reference, which may be met on several pages and in several flows.
type siblingList struct {
	siblings *dossier.Siblings
	listed   map[dossier.ID]bool
	merged   map[*dossier.Siblings]bool
}

func newSiblingList(flow *Flow) *siblingList {
	return &siblingList{
		siblings: &dossier.Siblings{Many: flow.PerReference == config.PerReferenceMany},
		listed:   map[dossier.ID]bool{},
		merged:   map[*dossier.Siblings]bool{},
	}
}

func (l *siblingList) add(sibling dossier.Sibling) {
	if !l.listed[sibling.ID] {
		l.listed[sibling.ID] = true
		l.siblings.Keys = append(l.siblings.Keys, sibling)
	}
}

// giveTo makes the list a case's siblings, and keeps those that the case already had.
func (l *siblingList) giveTo(c *Case) {
	if had := c.Siblings; had != nil && had != l.siblings && !l.merged[had] {
		l.merged[had] = true
		for _, sibling := range had.Keys {
			l.add(sibling)
		}
	}
	c.Siblings = l.siblings
}

// siblingLists holds a list for each shared reference of one flow.
type siblingLists map[effectName]*siblingList

// effectName is what a provider knows an effect by.
type effectName struct{ account, reference string }

func (lists siblingLists) of(c *Case) *siblingList {
	name := effectName{c.Account, c.Reference}
	if lists[name] == nil {
		lists[name] = newSiblingList(c.Flow)
	}
	return lists[name]
}

// linkSiblings gives each of the cases, of one flow, whose reference is shared the keys that share it.
func linkSiblings(cases []*Case) {
	lists := siblingLists{}
	for _, c := range cases {
		if c.SharedWith != "" {
			lists.of(c).giveTo(c)
		}
	}
	if len(lists) == 0 {
		return
	}
	for _, c := range cases {
		if list := lists[effectName{c.Account, c.Reference}]; list != nil && usesReference(&c.Dossier, c.Ruling().Closes()) {
			list.add(c.Flow.asSibling(&c.Dossier))
		}
	}
}
