package config

import (
	"strings"

	"github.com/goccy/go-yaml/ast"

	"github.com/reprise/reprise/internal/dossier"
)

// The ways of finishing, besides ViaCommand and ViaHTTP.
const (
	// ViaReplay hands the message back once the intention says succeeded.
	ViaReplay = "replay"
	// NoFinish says that "writes" is all there is to do.
	NoFinish = "none"
)

// Finish says how the application is made to do what follows a confirmed effect, such as shipping the
// order. The zero Finish is a flow that does not say.
type Finish struct {
	Call `yaml:",inline"`
}

// UnmarshalYAML reads a mapping, or a word that stands for its "via".
func (f *Finish) UnmarshalYAML(node ast.Node) error {
	if word, isWord := scalar(node); isWord {
		f.Via = strings.ToLower(word)
		return nil
	}
	return Block{node: node, line: lineOf(node.GetToken())}.Decode(&f.Call)
}

// Calls reports whether finishing is a command or a request of its own.
func (f *Finish) Calls() bool {
	return f.Via == ViaCommand || f.Via == ViaHTTP
}

func checkFinish(f *Flow, at Block) error {
	if at.IsZero() {
		return nil
	}
	finish := &f.Finish
	switch finish.Via {
	case ViaCommand, ViaHTTP:
		return checkCall(&finish.Call, at, `[bin/console, app:payment:complete, "{reference}"]`)
	case ViaReplay, NoFinish:
	default:
		return at.At("via").Unknown(`"via"`, finish.Via, []string{ViaCommand, ViaHTTP, ViaReplay, NoFinish})
	}
	for _, key := range at.Keys() {
		if key != "via" {
			return at.At(key).Fault(`"`+key+`" has no use with "via: `+finish.Via+`"`, `remove it, or finish by "command" or "http"`)
		}
	}
	if finish.Via == NoFinish {
		return nil
	}
	if f.Replay == nil {
		return at.Fault(`finishing by replay needs "replay"`, `add "replay: {via: queue}", or finish by "command" or "http"`)
	}
	if f.Intentions == nil || (!f.Intentions.Kit && !f.Intentions.mayWrite(dossier.Succeeded)) {
		return at.Fault(`finishing by replay needs "writes.succeeded", or the handler would make the effect again`,
			`add "writes: {succeeded: []}" under "intentions", or finish by "command" or "http"`)
	}
	return nil
}

func (in *Intentions) mayWrite(state dossier.State) bool {
	_, listed := in.Writes[state]
	return listed
}

// DropsWork reports whether reconcile would remove a message and record nothing, in a flow that has not said
// whether anything follows its effect.
func (f *Flow) DropsWork() bool {
	return f.Intentions == nil && f.Finish.Via == "" && !f.Relay
}
