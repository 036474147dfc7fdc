package simulator

import (
	"cmp"
	"net/http"
	"strings"
)

// Behaviour is what the simulator does with a request to create something.
type Behaviour uint8

// The behaviours.
const (
	Succeed     Behaviour = iota
	Unavailable           // 503 before anything happens; the key is not stored
	DropReply             // charge, then close the connection
	Decline               // 402, stored under the key
	Hold                  // create a pending object
	Crash                 // 500 api_error, stored under the key; nothing is charged
)

// SetWrites sets what happens to every create that no script covers.
func (s *Simulator) SetWrites(b Behaviour) { s.locked(func() { s.writes = b }) }

// Script sets what happens to the next creates for one reference, in order.
func (s *Simulator) Script(reference string, next ...Behaviour) {
	s.locked(func() { s.scripts[reference] = next })
}

func (s *Simulator) nextBehaviour(reference string) Behaviour {
	script := s.scripts[reference]
	if len(script) == 0 {
		return s.writes
	}
	s.scripts[reference] = script[1:]
	return script[0]
}

// ReadFault is how GET requests fail. The zero value lets them through.
type ReadFault struct {
	Status int  // answer with this status and an error in Stripe's shape
	HTML   bool // answer with a proxy's page instead; the status defaults to 200
	Drop   bool // close the connection
	After  int  // let so many reads through first
	// Path, if set, limits the fault to the paths that end in it, such as "/search".
	Path  string
	Times int // fail so many reads, then recover; 0 is for ever
}

// SetReads makes look-ups fail.
func (s *Simulator) SetReads(fault ReadFault) { s.locked(func() { s.readFault = fault }) }

// strike returns the reply to a read that must fail.
func (f *ReadFault) strike(path string) (reply, bool) {
	fault := *f
	switch {
	case fault.Status == 0 && !fault.HTML && !fault.Drop, !strings.HasSuffix(path, fault.Path):
		return reply{}, false
	case fault.After > 0:
		f.After--
		return reply{}, false
	case fault.Times == 1:
		*f = ReadFault{}
	case fault.Times > 1:
		f.Times--
	}
	switch {
	case fault.Drop:
		return reply{drop: true}, true
	case fault.HTML:
		return reply{status: cmp.Or(fault.Status, http.StatusOK), html: true,
			body: []byte("<!doctype html><title>Maintenance</title><p>Back soon.")}, true
	case fault.Status == http.StatusTooManyRequests:
		return rateLimited(), true
	case fault.Status >= http.StatusInternalServerError:
		return apiError{Type: "api_error", Message: http.StatusText(fault.Status)}.reply(fault.Status), true
	}
	return invalid("", "", http.StatusText(fault.Status)).reply(fault.Status), true
}

func rateLimited() reply {
	return invalid("rate_limit", "", "Too many requests.").reply(http.StatusTooManyRequests)
}
