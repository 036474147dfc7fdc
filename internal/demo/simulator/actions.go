package simulator

import (
	"cmp"
	"net/http"
	"slices"
	"strconv"
	"time"
)

// AuthorisationLifetime is how long an authorisation that a request makes can be captured.
const AuthorisationLifetime = 7 * 24 * time.Hour

// action is something that a request does to an existing PaymentIntent.
type action struct {
	// from lists the statuses in which Stripe allows it, and done those that show it was done already.
	from, done []Status
	apply      func(s *Simulator, c call, o *Object) (refusal reply, refused bool)
}

var actions = map[string]action{
	"confirm": {from: []Status{Unconfirmed, Declined}, done: []Status{Paid, Pending, Authorized}, apply: confirm},
	"capture": {from: []Status{Authorized}, done: []Status{Paid, Pending}, apply: capture},
	"cancel":  {from: []Status{Unconfirmed, Declined, Authorized}, done: []Status{Canceled}, apply: cancel},
}

// act serves POST /v1/payment_intents/{id}/{action}. Scripts and keys apply as they do to a create.
func (s *Simulator) act(c call, what action) reply {
	o := s.visible(c.account, PaymentIntent, c.PathValue("id"))
	if o == nil {
		return missing(PaymentIntent, "intent", c.PathValue("id")).reply(http.StatusNotFound)
	}
	return s.write(c, o.Reference, func(behaviour Behaviour) (reply, bool) {
		if slices.Contains(what.done, o.Status) {
			o.Repeats++
		}
		if !slices.Contains(what.from, o.Status) {
			problem := "This PaymentIntent has a status of " + intentStatuses[o.Status] + "."
			refusal := invalid("payment_intent_unexpected_state", "", problem)
			refusal.PaymentIntent = s.render(o, PaymentIntent, false)
			return refusal.reply(http.StatusBadRequest), false
		}
		switch behaviour {
		case Crash:
			return crashed(), true
		case Decline:
			o.Status = Declined
			return declined.reply(http.StatusPaymentRequired), true
		}
		if refusal, refused := what.apply(s, c, o); refused {
			return refusal, false
		}
		if behaviour == Hold && o.Status == Paid {
			o.Status = Pending
		}
		return reply{status: http.StatusOK, body: s.render(o, PaymentIntent, c.expands("latest_charge"))}, true
	})
}

func confirm(s *Simulator, c call, o *Object) (reply, bool) {
	o.Status = Paid
	if c.PostForm.Get("capture_method") == "manual" {
		s.authorise(o)
		s.holds = append(s.holds, o)
	}
	return reply{}, false
}

// capture takes the whole authorisation, or amount_to_capture. The rest is released.
func capture(_ *Simulator, c call, o *Object) (reply, bool) {
	text := cmp.Or(c.PostForm.Get("amount_to_capture"), strconv.FormatInt(o.Amount, 10))
	amount, err := strconv.ParseInt(text, 10, 64)
	if err != nil || amount < 1 || amount > o.Amount {
		return badParameter("amount_to_capture"), true
	}
	o.Status = Paid
	o.Captured = amount
	return reply{}, false
}

func cancel(_ *Simulator, _ call, o *Object) (reply, bool) {
	o.Status = Canceled
	return reply{}, false
}

func (s *Simulator) authorise(o *Object) {
	o.Status = Authorized
	o.Expires = s.now().Add(AuthorisationLifetime)
}

// lapse cancels the authorisations that were not captured in time.
func (s *Simulator) lapse() {
	now := s.now()
	s.holds = slices.DeleteFunc(s.holds, func(o *Object) bool {
		if o.Status == Authorized && now.After(o.Expires) {
			o.Status = Canceled
		}
		return o.Status != Authorized
	})
}

// Capture takes part of an authorisation, as a person would in the dashboard.
func (s *Simulator) Capture(id string, amount int64) {
	s.locked(func() {
		o := s.find(id)
		o.Status = Paid
		o.Captured = amount
	})
}
