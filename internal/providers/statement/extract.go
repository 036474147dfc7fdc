package statement

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/reprise/reprise/internal/dossier"
	"github.com/reprise/reprise/internal/providers"
	"github.com/reprise/reprise/internal/providers/lookalike"
)

// extract is what one reading of the files keeps: the rows that were asked about, and those that may be look-alikes.
type extract struct {
	*provider
	references, ids map[string]*findings
	// namedTogether lists the references of the wanted rows that have several.
	namedTogether []string

	// suspects are the rows with no reference, or nearly a wanted one. Once every file is read, they
	// move to lookAlikes, and the payments among them that have no reference to unnamed, oldest first.
	suspects   []suspect
	lookAlikes *lookalike.Index
	unnamed    []*dossier.Effect
	// coarseDates says that a suspect is dated by its day alone.
	coarseDates bool
	// twins counts the rows that have the same made-up id.
	twins map[string]int

	// unreadable counts the rows that could not be read, and firstUnreadable names the first.
	unreadable      int
	firstUnreadable string
	// fileGap says why one of the files cannot be a whole export.
	fileGap string
}

// findings is what the files hold about one reference or id.
type findings struct {
	rows []*row
	// failure names a row of its own that was not understood.
	failure string
	// elsewhere names a row that has the reference in another column.
	elsewhere string
}

func newExtract(p *provider) *extract {
	return &extract{
		provider:   p,
		references: map[string]*findings{},
		ids:        map[string]*findings{},
		lookAlikes: lookalike.NewIndex(lookalike.Rules{InLabels: p.pattern != nil}),
		twins:      map[string]int{},
	}
}

// want makes the reading keep the rows that answer a question.
func (x *extract) want(q providers.Question) {
	x.wantReference(q.Reference)
	for id := range q.IDs {
		x.wantID(id)
	}
}

func (x *extract) wantAllOf(earlier *extract) {
	for reference := range earlier.references {
		x.wantReference(reference)
	}
	for id := range earlier.ids {
		x.wantID(id)
	}
}

func (x *extract) wantReference(reference string) {
	if reference != "" && x.references[reference] == nil {
		x.references[reference] = &findings{}
		x.lookAlikes.Want(reference)
	}
}

func (x *extract) wantID(id string) {
	if x.ids[id] == nil {
		x.ids[id] = &findings{}
	}
}

// answersAll reports whether no question needs another reading. An id that is among its reference's rows does not.
func (x *extract) answersAll(questions providers.Questions) bool {
	for _, q := range questions.All {
		if q.Reference == "" {
			continue
		}
		own := x.references[q.Reference]
		if own == nil {
			return false
		}
		for id := range q.IDs {
			if x.ids[id] == nil && !hasID(own.rows, id) {
				return false
			}
		}
	}
	return true
}

func hasID(rows []*row, id string) bool {
	return slices.ContainsFunc(rows, func(r *row) bool { return r.id == id })
}

// answer gives a question's effects. A failure or a gap concerns this dossier alone.
func (x *extract) answer(q providers.Question) (answer dossier.Answer, failure, gap string) {
	switch {
	case q.Reference == "":
		return answer, "the dossier has no reference to look for", ""
	case q.Account != "":
		return answer, `the dossier names an account, but a statement is of one account only; leave "account" unmapped`, ""
	}
	own := x.references[q.Reference]
	failure = own.failure
	rows := slices.DeleteFunc(slices.Clone(own.rows), func(r *row) bool { return q.Disowns(r.id) })
	answer.Effects = x.payments(rows, q.Reference)
	for id := range q.IDs {
		if hasID(own.rows, id) {
			continue
		}
		stored := x.ids[id]
		failure = cmp.Or(failure, stored.failure)
		if len(stored.rows) == 0 {
			answer.UnknownID = true
			continue
		}
		answer.Effects = append(answer.Effects, x.payments(stored.rows, stored.rows[0].reference)...)
		rows = append(rows, stored.rows...)
	}
	answer.UnknownID = answer.UnknownID && failure == ""
	for _, r := range rows {
		if r.minor[0] == fractional {
			const text = "line %d of the statement: the amount is not a whole number of minor units"
			return dossier.Answer{}, fmt.Sprintf(text, r.line), ""
		}
	}
	if len(rows) == 0 {
		gap = own.elsewhere
	}
	return answer, failure, gap
}

// showsMoney reports whether the files have an effect for the question that took or holds money.
func (x *extract) showsMoney(q providers.Question) bool {
	answer, _, _ := x.answer(q)
	return slices.ContainsFunc(answer.Effects, dossier.Effect.HoldsMoney)
}
