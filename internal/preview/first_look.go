package preview

import (
	"context"

	"github.com/reprise/reprise/internal/preview/join"
)

// Result is the judgement of a selection.
type Result struct {
	Flows  []*Flow
	Cases  []*Case // by flow, then oldest first
	Strays []Stray
}

// firstLook reads every dossier that may be open, and the closed ones that its selection asks for.
type firstLook struct {
	*View
	selection Selection
	// last means that no second look will follow, so that messages need not stay in the cache.
	last bool
}

// Judge reads the sources, asks the providers, and classifies the selected dossiers.
func (v *View) Judge(ctx context.Context, s Selection) (*Result, error) {
	var cases []*Case
	result, err := firstLook{View: v, selection: s}.run(ctx, func(c *Case) { cases = append(cases, c) })
	if err != nil {
		return nil, err
	}
	result.Cases = cases
	return result, nil
}

// Each is Judge for a caller that takes the cases one at a time and will not look again, which
// needs a fifth of the memory. The result has no Cases. An error comes before the first visit.
func (v *View) Each(ctx context.Context, s Selection, visit func(*Case)) (*Result, error) {
	defer v.queues.dropAll()
	return firstLook{View: v, selection: s, last: true}.run(ctx, visit)
}

func (l firstLook) run(ctx context.Context, visit func(*Case)) (*Result, error) {
	s := l.selection
	result := &Result{}
	for _, flow := range l.Flows {
		if among(s.Flows, flow.Name) {
			result.Flows = append(result.Flows, flow)
		}
	}
	b, err := l.read(ctx, l.related(result.Flows))
	if err != nil {
		return nil, err
	}
	result.Strays = l.strays()
	if s.Read != nil && s.ID != "" && b.dossiers.Len() == 1 {
		s.Read(b.unpack(0))
	}
	b.ask(ctx)
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	return result, b.judge(ctx, func(c *Case) {
		if s.Judged != nil {
			s.Judged(c)
		}
		switch {
		case !c.Open && !s.wantsClosed(c.Flow):
		case s.takesVerdict(c):
			visit(c)
		case c.Unreachable():
			l.Hidden++
		}
	})
}

// read returns the selected dossiers, and those of their bundles and the open ones of their aggregates,
// by flow and then oldest first.
func (l firstLook) read(ctx context.Context, flows []*Flow) (*batch, error) {
	b := l.newBatch()
	if err := l.updateQueues(ctx, flows, (*queueCache).listAll); err != nil {
		return nil, err
	}
	aggregates := join.Names{}
	for _, flow := range flows {
		start := b.dossiers.Len()
		err := l.assembleFlow(ctx, flow, func(c *Case) {
			c.At = b.started
			if l.selection.takesRows(c) {
				b.add(c, wanted)
				aggregates.Add(c.Aggregate)
			} else {
				b.add(c, c.roleIfUnwanted())
			}
		})
		if err != nil {
			return nil, err
		}
		b.dossiers.SortFrom(start)
		if !flow.Local() {
			b.markSharedFrom(start)
		}
	}
	bundled := b.bundledWithWanted()
	b.dossiers.Keep(func(i int) bool {
		role := b.dossiers.Note(i).role
		return role == wanted || bundled[i] || (role == neighbour && aggregates[b.unpack(i).Aggregate])
	})
	return b, nil
}
