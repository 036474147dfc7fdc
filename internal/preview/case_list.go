package preview

import (
	"context"
	"iter"
	"time"

	"github.com/reprise/reprise/internal/dossier"
	"github.com/reprise/reprise/internal/preview/packed"
)

// CaseList holds judged cases in about a third of the memory of a slice of them.
// Each reading of a case gives a copy, unless the case is tied to others. Once filled, it is safe for concurrent use.
type CaseList struct {
	dossiers *packed.List[judgement]
	// tied holds, by their place, the cases that point at other cases.
	tied map[int]*Case
}

// judgement is what a case has beside the part of its dossier that is packed.
type judgement struct {
	flow    *Flow
	answer  dossier.Answer
	clocks  dossier.Clocks
	verdict dossier.Verdict
	at      time.Time
	open    bool
}

// List is Judge for a caller that may have very many cases. The result has no Cases.
func (v *View) List(ctx context.Context, s Selection) (*CaseList, *Result, error) {
	list := &CaseList{dossiers: packed.NewList[judgement](packed.NewCodec()), tied: map[int]*Case{}}
	result, err := firstLook{View: v, selection: s}.run(ctx, list.add)
	return list, result, err
}

func (l *CaseList) add(c *Case) {
	if c.IsTied() {
		l.tied[l.Len()] = c
	}
	l.dossiers.Append(&c.Dossier, judgement{
		flow: c.Flow, answer: c.Answer, clocks: c.Clocks, verdict: c.Verdict, at: c.At, open: c.Open,
	})
}

// IsTied reports whether the case has an aggregate or a bundle, and so cannot be acted on by itself.
func (c *Case) IsTied() bool { return c.order != nil || c.bundle != nil }

// Len counts the cases.
func (l *CaseList) Len() int { return l.dossiers.Len() }

// At returns case i.
func (l *CaseList) At(i int) *Case {
	if c := l.tied[i]; c != nil {
		return c
	}
	judged := l.dossiers.Note(i)
	c := &Case{Flow: judged.flow, Verdict: judged.verdict, At: judged.at, Open: judged.open}
	l.dossiers.Unpack(i, &c.Dossier)
	c.Answer = judged.answer
	c.Clocks = judged.clocks
	return c
}

// All yields the cases in order.
func (l *CaseList) All() iter.Seq[*Case] {
	return func(yield func(*Case) bool) {
		for i := range l.Len() {
			if !yield(l.At(i)) {
				return
			}
		}
	}
}
