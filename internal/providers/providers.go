// Package providers is the contract between reprise and whoever can say whether an effect exists.
// A provider only ever reads.
package providers

import (
	"context"
	"slices"
	"time"

	"github.com/reprise/reprise/internal/clock"
	"github.com/reprise/reprise/internal/config"
	"github.com/reprise/reprise/internal/dossier"
	"github.com/reprise/reprise/internal/sqldb"
)

// Question asks about one dossier.
type Question struct {
	Reference string
	// Account is a connected account to ask instead of the pinned one, or "".
	Account string
	// ExternalID is the id that the application stored, or "". The answer must then hold that
	// object, whatever its reference, or set UnknownID.
	ExternalID string
	// The look-up must cover from FirstTry to now. Tries took place up to LastTry.
	FirstTry, LastTry time.Time
	// QuietPeriod is how long after LastTry a request may still land. Providers that scan look at
	// least 15 minutes past it, so only a longer one matters.
	QuietPeriod time.Duration
	// FirstShown, if set, says that FirstTry is only a guess, and is the earliest date that a record shows.
	// A provider that can search lists around the dates shown, and searches the time before.
	FirstShown time.Time

	// SeenIDs are further ids that the journal has seen or been told. Each is treated as ExternalID is.
	SeenIDs []string
	// Disowned lists the objects that a person has said are not this dossier's.
	Disowned []string
	// Amount, Customer and Parent are the expected ones, where they are mapped. They rule out look-alikes.
	Amount           dossier.Money
	Customer, Parent string
	// Key is the idempotency key, if every try gives it to the provider.
	Key string
	// Name is the dossier's scope and key, by which it is told from its Siblings.
	Name dossier.ID
}

// IDs yields the ids of the objects that the answer must hold. Disowned ones are left out.
func (q Question) IDs(yield func(string) bool) {
	if q.ExternalID != "" && !q.Disowns(q.ExternalID) && !yield(q.ExternalID) {
		return
	}
	for _, id := range q.SeenIDs {
		if id != q.ExternalID && !q.Disowns(id) && !yield(id) {
			return
		}
	}
}

// Disowns reports whether a person has said that this object is not the dossier's.
func (q Question) Disowns(id string) bool { return slices.Contains(q.Disowned, id) }

// Questions builds each question when it is wanted, so that a million need not be held.
// At is called by one goroutine at a time.
type Questions struct {
	Count int
	At    func(i int) Question
	// Owners may be nil: then no object is accounted for.
	Owners Owners
	// Intended may be nil: then nothing is known of the intentions that are not asked about.
	Intended Intended
	// Due may be nil: then an object that names several references confirms none.
	Due Due
	// Siblings may be nil: then no refund is paired with an intention by its amount and its date.
	Siblings Siblings
	// DatabaseSkew is how far the clock that dated the tries is ahead of ours.
	DatabaseSkew time.Duration
}

// Owners tells which objects of an account the application's records account for, by their exact reference or by a
// stored id. The result holds the ids of those that are. It is called by one goroutine at a time.
type Owners func(ctx context.Context, account string, objects []*dossier.Effect) (map[string]Owner, error)

// Owner is the record that accounts for an object.
type Owner struct {
	// GaveUpOn is the record's reference, if it ended in a final failure. An object that holds money all the
	// same has paid that order, and stays a look-alike for the order's other keys.
	GaveUpOn string
}

// All yields the questions in order.
func (q Questions) All(yield func(int, Question) bool) {
	for i := 0; i < q.Count && yield(i, q.At(i)); i++ {
	}
}

// Answers gives the answer to question i. It is valid until the session's next look-up.
type Answers func(i int) dossier.Answer

// Ask is a look-up for callers that hold their questions.
func Ask(ctx context.Context, session Session, questions ...Question) []dossier.Answer {
	answerTo := session.LookUp(ctx, Questions{Count: len(questions), At: func(i int) Question { return questions[i] }})
	answers := make([]dossier.Answer, len(questions))
	for i := range answers {
		answers[i] = answerTo(i)
	}
	return answers
}

// Provider is one configured provider. It is safe for concurrent use, and paces all its sessions together.
type Provider interface {
	Info() Info
	// Session starts with no knowledge. Each run, or scheduled pass, has its own.
	Session() Session
}

// Session remembers what it has covered, so that asking again costs only the time since.
// It is used by one goroutine at a time.
type Session interface {
	// LookUp gets all the questions at once, chooses between scanning and asking, and has one
	// answer for each. A failure is an answer. Every answer is as of this call: effects
	// that could have changed since an earlier call are read again.
	LookUp(ctx context.Context, questions Questions) Answers
	// Requests counts what the session has spent.
	Requests() int
}

// Info is what classification and reports need to know about a provider.
type Info struct {
	Title string // such as "Stripe acct_123 (live)"
	// KeyLifetime is how long the provider recognises an idempotency key; 0 when unknown.
	KeyLifetime time.Duration
	// Indeterminate recognises the errors after which an effect can still appear. It may be nil.
	Indeterminate func(recordedError string) bool
	// Quoted recognises an application's reply that passes on one of the provider's errors. It may be nil.
	Quoted func(reply string) bool
	// Dashboard gives the address at which a person can see an object. It may be nil.
	Dashboard func(id string) string
	// Warnings are about settings that work, but leave a risk. doctor shows them.
	Warnings []Warning
	// Action is what the handler does at the provider. "" stands for Create.
	Action Action
	// ByParent says that objects carry no reference, and are found through Question.Parent.
	ByParent bool
	// Charges says that the effect is known to take money from a customer. It only chooses the words of reports.
	Charges bool
}

// Warning is a risk, and how to remove it.
type Warning struct {
	Message string
	config.Advice
}

// Env is what an adapter gets besides its own block.
type Env struct {
	// Dir is the configuration's folder, against which relative paths are read.
	Dir string
	// Zone is the configuration's time zone. It may be nil.
	Zone  *time.Location
	Hooks Hooks
	Clock clock.Clock
	// Database opens the URL that stands in a block. The caller closes it.
	Database func(url string, at config.Block) (sqldb.DB, error)
}

// Hooks lets the caller watch and share a provider's requests. Nil functions are skipped.
type Hooks struct {
	// Pace is called before each request with the configured requests a second. It returns when
	// the request may go, so that several processes can share one rate.
	Pace func(ctx context.Context, perSecond float64) error
	// Observe is called after each request.
	Observe func(elapsed time.Duration, failed bool)
	// Progress is called as a look-up goes on, and at its end.
	Progress func(Progress)
}

// Progress is how far a look-up has come.
type Progress struct {
	Elapsed time.Duration
	// Made counts its requests. Left is a guess at those that the step under way still needs.
	Made, Left int
	Done       bool
}
