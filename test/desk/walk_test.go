package desk

import (
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/reprise/reprise/internal/demo/shop"
	"github.com/reprise/reprise/internal/demo/simulator"
	"github.com/reprise/reprise/internal/testkit/clitest"
	"github.com/reprise/reprise/internal/testkit/shoptest"
)

const (
	enter = "\r"
	esc   = "\x1b"
	tab   = "\t"
	down  = "\x1b[B"
	ctrlC = "\x03"
)

// answer types a line, and waits for it to show before it presses Enter.
func answer(term *clitest.Terminal, text string) *clitest.Terminal {
	return term.Type(text).Shows("> " + text).Type(enter)
}

// menuOf gives the lines of the screen that list the decisions.
func menuOf(term *clitest.Terminal) []string {
	_, menu, _ := strings.Cut(term.Screen(), "  p  produced")
	return strings.Split("  p  produced"+menu, "\n")[:5]
}

func TestEnterAndTheArrowsDecideNothing(t *testing.T) {
	d := open(t, blind, 1)
	d.Run("arbitrate").Expect(2).Says("--decision")
	term := d.SmallTerminal("arbitrate").Shows("Absence cannot be proven", "pay-1 · 10.00 EUR · unverifiable · 1 of 1", "q quit")
	term.Type(down + enter).Shows("Press the letter of a decision")
	term.Type("u").Shows("reopen cannot apply: no decision stands on it")
	term.Type("a").Shows("Your reason").Type(enter).Shows("The journal needs this")
	answer(term, "cancelled").Shows("record abandon?", "Its row will say failed_final", "1 failed message will move to the archive")
	term.Type(enter+esc).Shows("Your reason", "> cancelled").Type(esc).Shows("q quit")
	term.Type("q").Shows("0 decisions recorded", "Left for a person: 1 dossier, 10.00 EUR").Exit(0)
	want(t, "runs", d.Value(`SELECT count(*) FROM reprise.runs`), "0")
}

func TestEachDecisionKeepsItsPlaceAndItsLetter(t *testing.T) {
	d := open(t, shop.Settings{}, 3)
	d.Charged(shoptest.Order(1), simulator.Declined)
	d.Sim.Refund(d.Charged(shoptest.Order(2), simulator.Paid), 1000)
	d.Sim.Refund(d.Charged(shoptest.Order(3), simulator.Paid), 1000)

	term := d.SmallTerminal("arbitrate").Shows("pay-2 · 10.00 EUR · effect-reversed · 1 of 2, then 1 more", "I refunded it", "q quit")
	reversed := menuOf(term)
	term.Type("a").Shows("Your reason")
	answer(term, "a slip").Shows("was refunded or disputed", "choose compensated").Type("n").Shows("> a slip")
	term.Type(esc).Shows("q quit").Type(tab).Shows("pay-1 · 10.00 EUR · provider-refused · 1 of 1", "c compensated -", "q quit")
	for i, line := range menuOf(term) {
		want(t, "the left decision", line[:16], reversed[i][:16])
		want(t, "the right decision", line[40:56], reversed[i][40:56])
	}
	term.Type("?").Shows("Verify", "q quit").Type("q").Exit(0)
}

func TestTheWalkKeepsTheReasonGoesBackAndSumsUpOnCtrlC(t *testing.T) {
	d := open(t, blind, 4)
	term := d.SmallTerminal("arbitrate").Shows("1 of 4", "q quit").Type("a").Shows("Your reason")
	answer(term, "customer cancelled").Shows("y records it").Type("y").Shows("Recorded abandon on pay-1", "2 of 4")
	term.Type("a").Shows("> customer cancelled").Type(enter).Shows("y records it").Type("y").Shows("Recorded abandon on pay-2", "3 of 4")

	term.Type(esc).Shows("closed-by-decision · 2 of 4", "undo the last decision").Type("u").Shows("> customer cancelled")
	answer(term, "wrong order").Shows("1 message will go back").Type("y").Shows("Recorded reopen on pay-2", "unverifiable · 2 of 4")
	term.Type("n").Shows("Your note")
	answer(term, "asked the bank").Shows("Hand it to whom?")
	answer(term, "billing").Shows("Recorded note on pay-2", "3 of 4")

	term.Type(ctrlC).Shows("4 decisions recorded", "abandon 2 20.00 EUR pay-1, pay-2", "reopen 1 10.00 EUR pay-2",
		"Left for a person: 3 dossiers, 30.00 EUR", "reprise arbitrate").Exit(130)
	want(t, "failed messages", len(d.FailedKeys()), 3)
	want(t, "the assignee", d.show("pay-2").Text("assignee"), "billing")
	d.Must("show", "pay-2").Says("abandon (customer cancelled)", "reopen (wrong order)")
}

func TestTheWalkOffersIDsButNeverPicksAmongThem(t *testing.T) {
	d := open(t, shop.Settings{}, 1)
	payment := d.Charged(shoptest.Order(1), simulator.Paid)
	refunds := []string{d.Sim.Refund(payment, 400), d.Sim.Refund(payment, 600)}

	term := d.SmallTerminal("arbitrate", "--reason", "refunded").Shows("q quit").Type("p").Shows("> " + payment)
	answer(term, "pi_other").Shows("> refunded").Type(enter).Shows("produced was refused", "q quit")
	term.Type("c").Shows("Up and Down pick one", refunds[0], refunds[1]).Type(enter).Shows("The journal needs this")
	term.Type(down).Shows("> re_").Type(enter).Shows("> refunded").Type(enter).Shows("y records it")
	term.Type("y").Shows("compensated 1 10.00 EUR pay-1", "Nothing in this walk is left").Exit(0)
	recorded := d.show("pay-1").Text("decision.external_id")
	want(t, "one of the refunds is recorded", recorded == refunds[0] || recorded == refunds[1], true)
}

func TestTheWalkNoticesWhatChangedMeanwhile(t *testing.T) {
	d := open(t, blind, 3)
	term := d.SmallTerminal("arbitrate", "--reason", "checked").Shows("1 of 3", "q quit")
	term.Type("d").Shows("> checked").Type(enter).Shows("it happens twice", "y records it")
	d.Exec(`UPDATE idempotency_keys SET updated_at = updated_at + interval '1 hour' WHERE idempotency_key = 'pay-1'`)
	d.decide("pay-2", "abandon").Expect(0)

	term.Type("y").Shows("Nothing was recorded on pay-1: its intention has changed", "1 of 3")
	term.Type("s").Shows("pay-2 is now closed-by-decision", "3 of 3").Type("s").Shows("0 decisions recorded", "2 dossiers").Exit(0)
}

func TestAWalkOnOneIDSuggestsCommandsForThatDossierOnly(t *testing.T) {
	d := open(t, blind, 2)
	term := d.SmallTerminal("arbitrate", "CMD-2", "--reason", "checked").Shows("q quit")
	term.Type("d").Shows("> checked").Type(enter).Shows("y records it").Type("y")
	term.Shows("reprise replay --flow payments --key pay-2 --limit 1").Exit(0)
}

func TestAWalkSaysWhatItCouldNotLookUp(t *testing.T) {
	d := open(t, shop.Settings{}, 2)
	refusing := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		w.WriteHeader(http.StatusUnauthorized)
	}))
	t.Cleanup(refusing.Close)
	d.Configure(strings.ReplaceAll(d.config, d.Sim.URL, refusing.URL))
	d.SmallTerminal("arbitrate").Shows("2 dossiers could not be looked up").Exit(3)
}
