package change

import (
	"testing"
	"time"

	"github.com/reprise/reprise/internal/audit"
	"github.com/reprise/reprise/internal/config"
	"github.com/reprise/reprise/internal/dossier"
	"github.com/reprise/reprise/internal/preview"
)

func TestWhereTheMessageIsAfterASend(t *testing.T) {
	lastTry := time.Date(2026, 3, 1, 12, 0, 0, 0, time.UTC)
	message := func(id string, failedAt time.Time) []*dossier.Message {
		return []*dossier.Message{{Queue: "jobs", ID: id, FailedAt: failedAt}}
	}
	same := dossier.Dossier{Failed: message("1", lastTry)}
	for _, c := range []struct {
		name     string
		via      string
		delivery delivery
		restored bool
		now      dossier.Dossier
		want     messagePlace
	}{
		{"live", config.ViaQueue, delivered, false, dossier.Dossier{Live: message("2", time.Time{})}, withWorkers},
		{"gone", config.ViaQueue, delivered, false, dossier.Dossier{}, vanished},
		{"back under a new id", config.ViaQueue, delivered, false, dossier.Dossier{Failed: message("2", lastTry)}, failedAgain},
		{"back under its id, in the same second", config.ViaQueue, delivered, false, same, failedAgain},
		{"untouched after a commit in doubt", config.ViaQueue, maybeSent, false, same, neverHandedBack},
		{"dated later after a commit in doubt", config.ViaQueue, maybeSent, false, dossier.Dossier{Failed: message("1", lastTry.Add(time.Second))}, failedAgain},
		{"restored by the run that died", config.ViaQueue, maybeSent, true, same, noMessageMoved},
		{"left by the command", config.ViaCommand, delivered, false, same, notPickedUp},
		{"taken by the command", config.ViaCommand, delivered, false, dossier.Dossier{}, vanished},
		{"beside a request", config.ViaHTTP, delivered, false, same, noMessageMoved},
		{"removed beside a request", config.ViaHTTP, delivered, false, dossier.Dossier{}, noMessageMoved},
	} {
		a := &attempt{route: routes[c.via], delivery: c.delivery, now: &preview.Case{Dossier: c.now}}
		a.Intent = audit.Intent{
			LastTry: lastTry, Deleted: c.restored,
			Sent:   &audit.Kept{Queue: "jobs", ID: "1"},
			Before: audit.Snapshot{Messages: []string{"jobs#1"}},
		}
		if got := a.locateMessage(); got != c.want {
			t.Errorf("%s: got place %d, want %d", c.name, got, c.want)
		}
	}
}
