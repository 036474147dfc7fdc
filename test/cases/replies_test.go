package cases

import (
	"net/http"
	"net/http/httptest"
	"testing"

	"github.com/reprise/reprise/internal/demo/shop"
)

func TestAReplyThatQuotesStripesErrorIsIndeterminate(t *testing.T) {
	for reply, code := range map[string]string{`{"error": {"type": "api_error"}}`: "indeterminate-error", "Internal Server Error": "effect-absent"} {
		t.Run(code, func(t *testing.T) {
			i := stageWith(t, shop.Options{}, shop.Settings{Via: "http"})
			i.Failed(1, 1)
			endpoint := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { http.Error(w, reply, 500) }))
			defer endpoint.Close()
			i.edit(i.Shop.URL, endpoint.URL)
			i.expectOutcomes(i.change("replay").Expect(4), map[string]string{"pay-1": "failed"})
			i.expectCodes(map[string]string{"pay-1": code})
		})
	}
}

// The command may have published the message to a broker that reprise cannot see.
func TestACommandThatSucceedsAndLeavesItsMessageHasNoKnownResult(t *testing.T) {
	i := stage(t)
	i.Failed(1, 1)
	i.edit("{via: queue}", `{via: command, command: [echo, "{id}"]}`)
	i.edit("sends_key: true", "sends_key: false")
	i.expectOutcomes(i.change("replay", "--wait", "300ms").Expect(4), map[string]string{"pay-1": "unknown"})
	i.expectCodes(map[string]string{"pay-1": "indeterminate-error"})
}

func TestTheSuggestedReplayIsWithinMaxLimit(t *testing.T) {
	i := stage(t)
	i.Failed(1, 4)
	i.edit("{via: queue}", "{via: queue, max_limit: 3}")
	i.cli.Must("preview", "--out", "plan.json").Says("--flow payments --limit 3 ", `--plan plan.json --reason "…" --limit 3`)
	i.change("replay", "--plan", "plan.json", "--limit", "3").Expect(0)
	i.expectFailed("pay-4")
}
