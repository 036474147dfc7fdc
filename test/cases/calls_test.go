package cases

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"testing"

	"github.com/reprise/reprise/internal/demo/shop"
)

func (i *incident) replayBy(setting string) {
	i.T.Helper()
	i.edit("replay: {via: queue}", "replay: "+setting)
}

func TestADossierWithNoMessageIsReplayedFromItsRow(t *testing.T) {
	i := stage(t)
	i.Seed(shop.Leftover{Order: order(1), NoMessage: true})
	i.replayBy(fmt.Sprintf(`{via: http, url: %q,
      body: {idempotencyKey: "{key}", orderRef: "{order_ref}", amount: {amount_minor}, currency: "{currency}"}}`, i.Shop.URL))
	i.change("replay").Expect(0)
	expect(i, "charges", i.Sim.Effects("CMD-1"), 1)
}

func TestTheIntentionsColumnNeverStandsInForTheFailedRows(t *testing.T) {
	i := stage(t)
	i.Exec("ALTER TABLE idempotency_keys ADD COLUMN id int DEFAULT 77")
	i.Seed(shop.Leftover{Order: order(1), NoMessage: true}, shop.Leftover{Order: order(2)})
	log := filepath.Join(t.TempDir(), "calls")
	i.replayBy(`{via: command, command: [sh, -c, 'echo "$@" >>` + log + `; exit 1', sh, "{id}", "{order_ref}"]}`)
	i.expectCodes(map[string]string{"pay-1": "no-command", "pay-2": "effect-absent"})
	i.change("replay").Expect(4)
	calls, _ := os.ReadFile(log)
	expect(i, "the command's arguments", string(calls), "1 CMD-2\n")

	i.edit(`"{id}", `, "")
	i.expectCodes(map[string]string{"pay-1": "effect-absent", "pay-2": "effect-absent"})
}

func TestAnUnknownOrEmptyPlaceholderRefusesTheCall(t *testing.T) {
	i := stage(t)
	i.Failed(1, 2)
	i.replayBy(fmt.Sprintf(`{via: http, url: "%s?to={email}", body: "{command}", content_type: text/plain}`, i.Shop.URL))
	i.cli.Run("doctor").Expect(5).Says(`unknown placeholder "email"`)
	i.change("replay").Expect(4).Says("email")
	expect(i, "requests", i.Shop.Requests(), 0)

	i.Exec("ALTER TABLE idempotency_keys ADD COLUMN email text")
	i.Exec("UPDATE idempotency_keys SET email = 'a@example.org' WHERE order_ref = 'CMD-2'")
	i.expectOutcomes(i.change("replay").Expect(3), map[string]string{"pay-1": "failed", "pay-2": "succeeded"})
	expect(i, "requests", i.Shop.Requests(), 1)
}

func TestAKeyThatCannotBeSentStopsNoOther(t *testing.T) {
	i := stageWith(t, shop.Options{}, shop.Settings{Via: "http"})
	padded := order(9)
	padded.Key = "pay-9 "
	i.Seed(shop.Leftover{Order: padded, Age: 2 * shop.DefaultAge})
	i.Failed(1, 2)
	i.change("replay").Expect(0)
	expect(i, "sends", i.sends(2), 2)
	i.expectCodes(map[string]string{"pay-9 ": "cannot-requeue"})
}

func TestAReplyThatIsFinalIsNotReplayedAgain(t *testing.T) {
	gone := httptest.NewServer(http.NotFoundHandler())
	t.Cleanup(gone.Close)
	for name, setting := range map[string]string{
		"http":    fmt.Sprintf(`{via: http, url: %q, body: {}}`, gone.URL),
		"command": `{via: command, command: [sh, -c, "echo 404 no such order; exit 1", sh, "{id}"]}`,
	} {
		t.Run(name, func(t *testing.T) {
			i := stage(t)
			i.Failed(1, 1)
			i.replayBy(setting + "\n    errors: {final: ['\\b404\\b']}")
			i.change("replay").Expect(4)
			i.expectCodes(map[string]string{"pay-1": "final-error"})
			i.edit(`'\b404\b'`, "other")
			i.expectCodes(map[string]string{"pay-1": "effect-absent"})
		})
	}
}
