package stripe

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/reprise/reprise/internal/config"
	"github.com/reprise/reprise/internal/providers"
)

// The values of "done_when".
const (
	whenPaid    = "paid"
	whenCreated = "created"
)

var actions = []string{
	string(providers.Create), string(providers.Confirm), string(providers.Capture), string(providers.Cancel),
}

// checkChoices refuses an "object", an "action", a "done_when" or a "reference" that does not go with the others.
func (p *provider) checkChoices(block config.Block) error {
	_, knownObject := kinds[p.Object]
	switch {
	case !knownObject:
		return block.At("object").Unknown("object", p.Object, slices.Collect(maps.Keys(kinds)))
	case !slices.Contains(actions, p.Action):
		return block.At("action").Unknown("action", p.Action, actions)
	case p.action() != providers.Create && p.Object != paymentIntent:
		return block.At("action").Fault(
			fmt.Sprintf(`"action: %s" is done to a PaymentIntent, and "object" is %s`, p.Action, p.Object),
			`remove "action", or write "object: payment_intent"`)
	case p.DoneWhen != "" && !p.kind.paidLater:
		return block.At("done_when").Fault(
			fmt.Sprintf(`"done_when" is for a checkout_session or an invoice, and "object" is %s`, p.Object),
			`remove "done_when"`)
	case p.DoneWhen != "" && p.DoneWhen != whenPaid && p.DoneWhen != whenCreated:
		return block.At("done_when").Unknown(`"done_when"`, p.DoneWhen, []string{whenPaid, whenCreated})
	case p.metadataKey != "" || slices.Contains(p.kind.fields, p.Reference) || p.findsByParent():
		return nil
	case p.Reference == "":
		return block.At("reference").Errorf(
			`a Stripe provider needs "reference", the place where a payment carries it: %s`, p.kind.referenceForms())
	}
	return block.At("reference").Fault(
		fmt.Sprintf(`"reference" is %.80q, which is no place for one on a %s`, p.Reference, p.Object),
		"write "+p.kind.referenceForms())
}

func (p *provider) action() providers.Action { return providers.Action(p.Action) }

// findsByParent reports whether refunds are found through the payment that they give back.
func (p *provider) findsByParent() bool { return p.Object == refund && p.Reference == "" }

// referenceForms says in words what "reference" can be.
func (k kind) referenceForms() string {
	forms := append([]string{"metadata.KEY"}, k.fields...)
	last := len(forms) - 1
	return strings.Join(forms[:last], ", ") + " or " + forms[last]
}
