package change

import (
	"context"
	"errors"
	"slices"

	"github.com/reprise/reprise/internal/audit"
	"github.com/reprise/reprise/internal/config"
	"github.com/reprise/reprise/internal/preview"
	"github.com/reprise/reprise/internal/sqldb"
)

// maxGroup is how many dossiers may share a transaction, whose locks then last some tens of milliseconds.
const maxGroup = 100

// groups parts the attempts into those that try to share a transaction, and those that go alone.
func (r *Run) groups(attempts []*attempt, shareable func(*attempt) bool) [][]*attempt {
	var groups [][]*attempt
	var shared []*attempt
	for _, a := range attempts {
		if r.oneDatabase(a.now.Flow) && a.before.Aggregate == "" && shareable(a) {
			shared = append(shared, a)
		} else {
			groups = append(groups, []*attempt{a})
		}
	}
	// With two groups at least, the server works on one while the other is prepared.
	return slices.AppendSeq(groups, slices.Chunk(shared, min(maxGroup, len(shared)/2+1)))
}

// oneDatabase reports whether a rollback undoes all of the flow's changes, and a row lock guards its intention.
func (r *Run) oneDatabase(flow *preview.Flow) bool {
	return r.engine.Sources.DB.Dialect() == sqldb.Postgres && (flow.Intentions == nil || flow.Intentions.Table != "") &&
		!slices.ContainsFunc(flow.Bindings, func(b *preview.Binding) bool { return r.engine.Queues[b].DB != r.engine.DB })
}

// plain reports whether an attempt is all in one transaction, and brings nothing back from the archive.
func plain(a *attempt) bool {
	if a.Intent.Via == "" {
		return len(a.Intent.Restore) == 0
	}
	return a.Intent.Via == config.ViaQueue && a.failed[a.Intent.Sent.Row()] != nil
}

// together does a group's work in one transaction. When it reports false, nothing was done: each
// dossier then goes alone, so that an error fails only its own.
func (r *Run) together(ctx context.Context, group []*attempt, may func() error, work func(*transaction, *attempt) error) (bool, error) {
	if len(group) < 2 {
		return false, nil
	}
	err := r.transact(ctx, may, func(t *transaction) error {
		tx, err := t.in(ctx, r.engine.DB)
		if err != nil {
			return err
		}
		return sqldb.Together(ctx, tx, len(group), func(i int, own sqldb.Tx) error {
			return work(&transaction{dbs: t.dbs, txs: []sqldb.Tx{own}}, group[i])
		})
	})
	return err == nil || (errors.Is(err, errInDoubt) && !sqldb.RolledBack(err)), err
}

// actTogether is step 3 for a group. Its one commit is the send of all its hand-backs.
func (r *Run) actTogether(ctx context.Context, group []*attempt, may func() error) bool {
	var sends []*audit.Attempt
	for _, a := range group {
		if a.Intent.Via != "" {
			sends = append(sends, &a.Attempt)
		}
	}
	if len(sends) > 0 {
		if r.MarkSent(ctx, sends...) != nil {
			return false
		}
		crashPoint("after-mark")
	}
	done, err := r.together(ctx, group, may, func(t *transaction, a *attempt) error {
		if a.Intent.Via != "" {
			return r.prepare(ctx, t, a)
		}
		return r.changeLocally(ctx, t, a)
	})
	if !done {
		return false
	}
	for _, a := range group {
		if a.Intent.Via != "" {
			a.handedBack(err)
		}
		a.acted(err)
	}
	return true
}
