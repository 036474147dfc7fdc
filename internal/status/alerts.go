package status

import (
	"cmp"
	"fmt"
	"time"

	"github.com/dustin/go-humanize/english"
	"github.com/xhit/go-str2duration/v2"

	"github.com/reprise/reprise/internal/preview"
)

// The alerts. Each is also the name of its page in docs/runbooks.
const (
	DossierOverdue        = "dossier-overdue"
	DoubleEffect          = "double-effect"
	OutboxAgeing          = "outbox-ageing"
	DuplicatesRising      = "duplicates-rising"
	FailureQueueFilling   = "failure-queue-filling"
	WebhookContractBreach = "webhook-contract-breach"
	ProviderDown          = "provider-down"
	ReconciliationStopped = "reconciliation-stopped"
	AuthorisationExpiring = "authorisation-expiring"
)

// SweepFound is the alert of a flow that has "sweep_every", which is judged once "serve" has swept it.
const SweepFound = "sweep-found"

// FlowUnreadable is the alert that only "serve" judges, as it takes several readings.
const FlowUnreadable = "flow-unreadable"

// AlertNames lists the alerts that one reading can judge.
var AlertNames = []string{DossierOverdue, DoubleEffect, OutboxAgeing, DuplicatesRising, FailureQueueFilling,
	WebhookContractBreach, ProviderDown, ReconciliationStopped, AuthorisationExpiring, SweepFound}

// expiryNotice is how long before an authorisation lapses its alert fires.
const expiryNotice = 24 * time.Hour

// riseFactor is how many times the usual hour's duplicates make a rise.
const riseFactor = 3

// Alert is the state of one alert, for a flow or a webhook source. One that cannot be judged has no Alert.
type Alert struct {
	Name   string `json:"alert"`
	Flow   string `json:"flow,omitempty"`
	Source string `json:"source,omitempty"`
	Owner  string `json:"owner"`
	Firing bool   `json:"firing"`
	// Detail says why it fires, with no key and no payload.
	Detail  string `json:"detail,omitempty"`
	Runbook string `json:"runbook"`
}

// Subject names what the alert is about: "flow payments".
func (a Alert) Subject() string {
	if a.Source != "" {
		return "webhook source " + a.Source
	}
	return "flow " + a.Flow
}

func newAlert(name, owner string, firing bool, detail string) Alert {
	a := Alert{Name: name, Owner: cmp.Or(owner, "unassigned"), Firing: firing, Runbook: "docs/runbooks/" + name + ".md"}
	if firing {
		a.Detail = detail
	}
	return a
}

// Unreadable judges FlowUnreadable, for a flow whose readings have been failing for so long.
func Unreadable(f *Flow, failingFor, limit time.Duration) Alert {
	detail := fmt.Sprintf("A replica has been unable to read it for %s; its log has the cause.", Span(failingFor))
	alert := newAlert(FlowUnreadable, f.Owner, failingFor > limit, detail)
	alert.Flow = f.Name
	return alert
}

// judge lists the alerts that a reading allows to be judged, firing or not.
func (r Reader) judge(flow *preview.Flow, f *Flow) []Alert {
	var alerts []Alert
	add := func(name string, firing bool, format string, args ...any) {
		alert := newAlert(name, f.Owner, firing, fmt.Sprintf(format, args...))
		alert.Flow = f.Name
		alerts = append(alerts, alert)
	}
	limits := r.Config.Alerts
	if n, known := f.Values[DoubleEffects]; known {
		add(DoubleEffect, n > 0, "The provider holds more than one effect for %s.", count(n, "dossier"))
	}
	if n, known := f.Values[OverdueDossiers]; known {
		add(DossierOverdue, n > 0, "%s still open after %s.", count(n, "dossier"), Span(flow.Policy.ConvergeWithin))
	}
	if n, known := f.Values[ExpiringAuthorisations]; known {
		add(AuthorisationExpiring, n > 0, "%s will lapse within a day, unless captured.", count(n, "authorisation"))
	}
	if n, known := f.Values[UnreachableDossiers]; known {
		add(ProviderDown, n > 0, "Provider %s gave no usable answer for %s.", flow.ProviderName(), count(n, "dossier"))
	}
	if age, known := f.Values[OldestOutboxEvent]; known {
		limit := time.Duration(limits.OutboxAge)
		add(OutboxAgeing, age > limit.Seconds(),
			"An event has been undelivered for %s; the limit is %s.", Span(Duration(age)), Span(limit))
	}
	if n, known := f.Values[DuplicatesLastHour]; known {
		usual := f.Values[DuplicatesUsualHour]
		add(DuplicatesRising, n >= float64(limits.Duplicates) && n > riseFactor*usual,
			"%s in the last hour, against %.1f in a usual one.", count(n, "duplicate"), usual)
	}
	if f.Failures != nil {
		n := 0
		for _, failures := range f.Failures {
			if failures.Cause == Final || failures.Cause == Undecodable {
				n += failures.Messages
			}
		}
		add(FailureQueueFilling, n >= int(limits.FinalErrors),
			"%s that no replay can mend; the alert starts at %d.", count(float64(n), "failed message"), limits.FinalErrors)
	}
	if sweep := f.sweep; sweep.Findings > 0 {
		add(SweepFound, true, "The last sweep found %s.", count(float64(sweep.Findings), "dossier"))
	} else if sweep.Since != nil {
		add(SweepFound, sweep.Error != "", `The last sweep failed; "reprise sweep" shows why.`)
	}
	limit := cmp.Or(time.Duration(limits.ReconciledWithin), max(3*time.Duration(flow.ReconcileEvery), 15*time.Minute))
	if age, known := f.Values[LastReconciliation]; known {
		add(ReconciliationStopped, age > limit.Seconds(),
			"The last complete pass ended %s ago; the limit is %s.", Span(Duration(age)), Span(limit))
	} else if f.neverReconciled && f.At.Sub(r.Started) > limit {
		add(ReconciliationStopped, true, "The flow has reconcile_every, and no pass has ever completed.")
	}
	return alerts
}

func count(n float64, noun string) string { return english.Plural(int(n), noun, "") }

// Duration is an indicator in Seconds.
func Duration(seconds float64) time.Duration {
	return time.Duration(min(seconds, 9e9) * float64(time.Second))
}

// Span writes a duration as the configuration would, with no more precision than its size deserves: 2d6h, 15m, 340ms.
func Span(d time.Duration) string {
	steps := []struct{ from, unit time.Duration }{
		{24 * time.Hour, time.Hour},
		{time.Hour, time.Minute},
		{time.Second, time.Second},
	}
	for _, step := range steps {
		if d >= step.from {
			return str2duration.String(d.Truncate(step.unit))
		}
	}
	return d.Round(100 * time.Microsecond).String()
}
