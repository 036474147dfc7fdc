package change

import (
	"errors"
	"slices"

	"github.com/reprise/reprise/internal/preview"
	"github.com/reprise/reprise/internal/sqldb"
)

// maxGroup is how many dossiers may share a transaction, whose locks then last some tens of milliseconds.
// Sharing takes a quarter of the round trips.
const maxGroup = 100

// groups divides attempts into groups that each try to share a transaction. One that cannot share is a group of one.
func (r *Run) groups(attempts wave, mayShare func(*attempt) bool) []wave {
	var groups []wave
	var sharing wave
	for _, a := range attempts {
		if mayShare(a) && a.before.Aggregate == "" && r.engine.canShareTransaction(a.now.Flow) {
			sharing = append(sharing, a)
		} else {
			groups = append(groups, wave{a})
		}
	}
	// With two groups at least, the server works on one while the other is prepared.
	size := min(maxGroup, len(sharing)/2+1)
	return slices.AppendSeq(groups, slices.Chunk(sharing, size))
}

// canShareTransaction reports whether one rollback undoes all of a flow's changes, and a row lock guards its intention.
func (e *Engine) canShareTransaction(flow *preview.Flow) bool {
	if e.Sources.DB.Dialect() != sqldb.Postgres {
		return false
	}
	if flow.Intentions != nil && flow.Intentions.Table == "" {
		return false
	}
	elsewhere := func(queue *preview.Binding) bool { return e.Queues[queue].DB != e.DB }
	return !slices.ContainsFunc(flow.Bindings, elsewhere)
}

// fitsOneTransaction reports whether the commit is all of the change, and nothing comes back from the archive.
func (a *attempt) fitsOneTransaction() bool {
	if a.isSend() {
		return a.route.sentByCommit && a.messageIsQueued()
	}
	return len(a.Intent.Restore) == 0
}

// performGroup performs a group from groups, or a bundle.
func performGroup(group wave, perform func(wave) error, conclude func(*attempt, error)) {
	if group[0].bundle != nil {
		allOrNone(group, perform, conclude)
	} else {
		togetherElseAlone(group, perform, conclude)
	}
}

// togetherElseAlone performs a group at once. If that certainly changed nothing, each attempt goes
// alone, so that an error fails only its own dossier. conclude is called once for each attempt.
func togetherElseAlone(group wave, perform func(wave) error, conclude func(*attempt, error)) {
	if len(group) > 1 {
		err := perform(group)
		mayHaveCommitted := errors.Is(err, errInDoubt) && !sqldb.RolledBack(err)
		if err == nil || mayHaveCommitted {
			for _, a := range group {
				conclude(a, err)
			}
			return
		}
	}
	for _, a := range group {
		conclude(a, perform(wave{a}))
	}
}
