package queues

import (
	"context"

	"github.com/reprise/reprise/internal/form"
	"github.com/reprise/reprise/internal/sqldb"
	"github.com/reprise/reprise/internal/sqldb/catalog"
	"github.com/reprise/reprise/internal/words"
)

// Detector looks among the application's tables for failure queues of one type. It only reads.
// When two types propose the same table, the one that is listed first has it.
type Detector func(ctx context.Context, db sqldb.Querier, tables []*catalog.Table) []Proposal

// FailureNames are the usual names of a place where failed messages go.
var FailureNames = words.Compile(`.*(fail|dead|dlq|echec|echoue).*`)

// Proposal is a queue that a Detector found, with what init should write about it. Only Table is required.
type Proposal struct {
	// Table holds the failed messages.
	Table string
	// DateColumn dates a failure. If it carries no zone, init asks for one.
	DateColumn string
	// Options are the adapter's own keys, as lines of YAML. init opens the queue with them to sample it.
	Options []string
	// Err says why the table looked right and could not be read.
	Err error
	// Variables gives the environment variable that usually holds each setting that Clues.LockedBy can name.
	Variables map[string]string
	// HandBack says whether "via: queue" would reach the workers. Nil means that it would not.
	HandBack func(seen SeenOrigins) HandBack
	// WriteLive ends the queue's block with what tells reprise about its live messages.
	// replays says that the user has allowed "via: queue".
	WriteLive func(page *form.Page, seen SeenOrigins, replays bool)
	// RetryCommand is the framework's own retry of one message, as a YAML list for "via: command".
	RetryCommand string
}

// SeenOrigins lists the Clues.Origin of the sampled messages.
type SeenOrigins struct {
	// InQueue is from all of them, and InFlow from those that the drafted flow takes.
	InQueue, InFlow []string
}

// HandBack is an adapter's view of "via: queue" in the database that init looks at.
type HandBack struct {
	// Possible says that the workers seem to read this database.
	Possible bool
	// Unsure says that too little was seen for init to offer switching it on.
	Unsure bool
	// Note is added to the question, to say what a yes would rely on.
	Note string
}
