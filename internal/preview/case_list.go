package preview

import (
	"context"
	"iter"
	"time"
	"unique"

	"github.com/reprise/reprise/internal/dossier"
	"github.com/reprise/reprise/internal/preview/packed"
)

// CaseList holds judged cases in a small part of the memory of a slice of them.
// Each reading of a case gives a copy, unless the case is tied to others. Once filled, it is safe for concurrent use.
type CaseList struct {
	codec    *packed.Codec
	dossiers *packed.List[judgement]
	// tied holds, by their place, the cases that point at other cases.
	tied map[int]*Case
}

// judgement is what a case has beside the part of its dossier that is packed.
type judgement struct {
	// answer lacks its effects.
	answer  dossier.Answer
	effects packed.Effects
	why     string
	common  unique.Handle[commonJudgement]
}

// commonJudgement is the part of a judgement that most cases of a look have in common, and that is kept once.
type commonJudgement struct {
	flow   *Flow
	clocks dossier.Clocks
	// verdict lacks its Why.
	verdict dossier.Verdict
	at      time.Time
	open    bool
}

// List is Judge for a caller that may have very many cases. The result has no Cases.
func (v *View) List(ctx context.Context, s Selection) (*CaseList, *Result, error) {
	codec := packed.NewCodec()
	list := &CaseList{codec: codec, dossiers: packed.NewList[judgement](codec), tied: map[int]*Case{}}
	result, err := firstLook{View: v, selection: s}.run(ctx, list.add)
	return list, result, err
}

func (l *CaseList) add(c *Case) {
	if c.IsTied() {
		l.tied[l.Len()] = c
	}
	common := commonJudgement{flow: c.Flow, clocks: c.Clocks, verdict: c.Verdict, at: c.At, open: c.Open}
	common.verdict.Why = ""
	judged := judgement{
		answer: c.Answer, effects: l.codec.PackEffects(c.Answer.Effects), why: c.Verdict.Why, common: unique.Make(common),
	}
	judged.answer.Effects = nil
	l.dossiers.Append(&c.Dossier, judged)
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
	common := judged.common.Value()
	c := &Case{Flow: common.flow, Verdict: common.verdict, At: common.at, Open: common.open}
	c.Verdict.Why = judged.why
	l.dossiers.Unpack(i, &c.Dossier)
	c.Answer = judged.answer
	c.Answer.Effects = l.codec.UnpackEffects(judged.effects)
	c.Clocks = common.clocks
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
