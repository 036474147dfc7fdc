// Package replicas holds what the replicas of "reprise serve" share: when each flow was last reconciled, when to ask
// a provider again, the providers' pace, and which alerts were posted.
//
// Its tables are in the journal's schema, but they are no part of the record. They can be emptied at any time, and no
// change to a dossier relies on them.
package replicas

import (
	"github.com/reprise/reprise/internal/audit"
)

// Reader reads the shared state.
type Reader struct {
	journal *audit.Reader
}

// NewReader does no I/O.
func NewReader(journal *audit.Reader) Reader {
	return Reader{journal: journal}
}

// Store also writes it.
type Store struct {
	Reader
	journal *audit.Journal
}

// NewStore does no I/O.
func NewStore(journal *audit.Journal) Store {
	return Store{Reader: NewReader(journal.Reader), journal: journal}
}
