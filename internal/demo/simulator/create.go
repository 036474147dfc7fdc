package simulator

import (
	"cmp"
	"net/http"
	"strconv"
	"strings"
	"time"
)

// LedgerHeader lets a request that carries no reference tell the ledger which order it is for.
// The object that it makes shows none.
const LedgerHeader = "Simulator-Order"

type keyName struct{ account, key string }

type storedReply struct {
	request string
	at      time.Time
	reply   reply
}

// reference finds what a create request calls its effect: the usual metadata key, else any, else the description.
func (c call) reference() (key, value string) {
	if value := c.PostForm.Get("metadata[" + MetadataKey + "]"); value != "" {
		return MetadataKey, value
	}
	for name := range c.PostForm {
		if inner, found := strings.CutPrefix(name, "metadata["); found && (key == "" || inner < key) {
			key = inner
			value = c.PostForm.Get(name)
		}
	}
	return strings.TrimSuffix(key, "]"), cmp.Or(value, c.PostForm.Get("description"))
}

// create confirms at once, as Stripe does with confirm=true and a saved card.
func (s *Simulator) create(c call, kind Kind) reply {
	o := Object{Kind: kind, Account: c.account, Created: s.now(), Currency: c.PostForm.Get("currency")}
	o.MetadataKey, o.Reference = c.reference()
	o.Customer = c.PostForm.Get("customer")
	o.Key = c.Header.Get("Idempotency-Key")
	if hidden := c.Header.Get(LedgerHeader); hidden != "" {
		o.Reference = hidden
		o.Untagged = true
	}
	return s.write(c, o.Reference, func(behaviour Behaviour) (reply, bool) {
		if refusal, refused := s.price(c, &o); refused {
			return refusal, false
		}
		return s.execute(c, o, behaviour), true
	})
}

// write applies the script and the idempotency key of a request that changes something. run does the change, and
// says whether it began: only then is its reply stored under the key.
func (s *Simulator) write(c call, reference string, run func(Behaviour) (answer reply, began bool)) reply {
	s.creates[reference]++
	behaviour := s.nextBehaviour(reference)
	if behaviour == Unavailable {
		return apiError{Type: "service_unavailable", Message: "The service is unavailable."}.reply(http.StatusServiceUnavailable)
	}
	name := keyName{c.account, c.Header.Get("Idempotency-Key")}
	request := c.URL.Path + "?" + c.PostForm.Encode()
	if stored := s.keys[name]; stored != nil && !s.noDedup && s.now().Sub(stored.at) < s.options.KeyLifetime {
		if stored.request != request {
			return apiError{Type: "idempotency_error", Message: "This key was first used with other parameters."}.reply(http.StatusBadRequest)
		}
		answer := stored.reply
		answer.replayed = true
		answer.drop = behaviour == DropReply
		return answer
	}
	answer, began := run(behaviour)
	if !began {
		return answer
	}
	if name.key != "" {
		s.keys[name] = &storedReply{request, s.now(), answer}
	}
	answer.drop = behaviour == DropReply
	return answer
}

// price reads the amount and, for a refund, the payment that it gives back.
func (s *Simulator) price(c call, o *Object) (refusal reply, refused bool) {
	amount := c.PostForm.Get("amount")
	var payment *Object
	if o.Kind == Refund {
		id := cmp.Or(c.PostForm.Get("payment_intent"), c.PostForm.Get("charge"))
		payment = s.find(id)
		if payment == nil {
			payment = s.mollieFind(id) // the shop writes through this face, whichever reprise reads
		}
		if payment == nil || payment.Account != c.account || payment.Kind == Refund {
			return missing(Charge, "charge", id).reply(http.StatusNotFound), true
		}
		if payment.Refunded >= payment.Amount {
			return invalid("charge_already_refunded", "", "The charge has already been refunded.").reply(http.StatusBadRequest), true
		}
		o.Of = payment.ID
		o.Currency = payment.Currency
		amount = cmp.Or(amount, strconv.FormatInt(payment.Amount-payment.Refunded, 10))
	}
	var err error
	o.Amount, err = strconv.ParseInt(amount, 10, 64)
	switch {
	case err != nil || o.Amount < 1 || (payment != nil && o.Amount > payment.Amount-payment.Refunded):
		return badParameter("amount"), true
	case len(o.Currency) != 3:
		return badParameter("currency"), true
	}
	return reply{}, false
}

func (s *Simulator) execute(c call, o Object, behaviour Behaviour) reply {
	switch {
	case behaviour == Crash:
		return crashed()
	case behaviour == Decline:
		o.Status = Declined
		s.add(o)
		return declined.reply(http.StatusPaymentRequired)
	case behaviour == Hold:
		o.Status = Pending
	case c.PostForm.Get("capture_method") == "manual" || c.PostForm.Get("capture") == "false":
		s.authorise(&o)
	}
	if o.Kind == Refund {
		s.find(o.Of).Refunded += o.Amount
	}
	return reply{status: http.StatusOK, body: s.render(s.add(o), o.Kind, c.expands("latest_charge"))}
}

func crashed() reply {
	return apiError{Type: "api_error", Message: "An unknown error occurred."}.reply(http.StatusInternalServerError)
}
