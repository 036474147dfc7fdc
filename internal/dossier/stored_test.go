package dossier

import (
	"encoding/json"
	"testing"
)

// "serve" keeps answers in the journal's database, and a later release must read them.
func TestAnAnswerIsStoredAsTheFirstReleaseStoredIt(t *testing.T) {
	const stored = `{"Effects":[{"id":"pi_1","evidence":"produced","status":"succeeded"}],` +
		`"Coverage":{"At":"2026-03-02T00:00:00Z","Period":{"From":"2026-03-01T00:00:00Z","To":"2026-03-02T00:00:00Z"},` +
		`"Fixed":true,"Gap":"a gap","Failure":"a failure"},"UnknownID":true}`
	var answer Answer
	if err := json.Unmarshal([]byte(stored), &answer); err != nil {
		t.Fatal(err)
	}
	if again, err := json.Marshal(answer); err != nil || string(again) != stored {
		t.Errorf("got %s, %v", again, err)
	}
}
