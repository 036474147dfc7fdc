package change

// delivery is what is known of a send's way to the application.
type delivery int

const (
	// notSent is where every attempt starts, and where a local change stays.
	notSent delivery = iota
	// maybeSent means that the send's commit was not confirmed, or that its run died after marking it.
	maybeSent
	// delivered means that the hand-back was committed, the request connected or the command started.
	delivered
	// neverLeft means that the message was later found untouched in the failure queue.
	neverLeft
	// takenBack means that the message was put back in the failure queue before any worker had it.
	takenBack
)

// countsAsTry is the one rule for what a try is. A try counts towards max_replays, starts the quiet
// period again and forbids a rollback. So a send is a try unless it is proven to have reached nobody.
func (d delivery) countsAsTry() bool {
	return d == maybeSent || d == delivered
}
