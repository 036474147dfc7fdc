package report

import (
	"io"

	"github.com/reprise/reprise/internal/audit"
	"github.com/reprise/reprise/internal/dossier"
	"github.com/reprise/reprise/internal/kit"
	"github.com/reprise/reprise/internal/preview"
	"github.com/reprise/reprise/internal/status"
)

type flowLine struct {
	Type       string                   `json:"type"`
	Flow       string                   `json:"flow"`
	Owner      string                   `json:"owner"`
	Indicators map[status.Name]*float64 `json:"indicators"`
	States     map[dossier.State]int64  `json:"states"`
	Groups     []audit.Group            `json:"groups"`
	Failures   []status.Failures        `json:"failures"`
	PassError  string                   `json:"pass_error,omitempty"`
	Error      string                   `json:"error,omitempty"`
}

type providerLine struct {
	Type     string   `json:"type"`
	Provider string   `json:"provider"`
	Requests int      `json:"requests"`
	Errors   int      `json:"errors"`
	Mean     *float64 `json:"mean_latency_seconds"`
	Max      *float64 `json:"max_latency_seconds"`
}

// StatusJSON writes null for what is not available.
func StatusJSON(w io.Writer, r status.Report, halt *audit.Halt) {
	for _, f := range r.Flows {
		line := flowLine{Type: "flow", Flow: f.Name, Owner: f.Owner, Indicators: map[status.Name]*float64{},
			States: f.States, Groups: f.Groups, Failures: f.Failures, PassError: f.PassError}
		for _, indicator := range status.Indicators {
			line.Indicators[indicator.Name] = nil
			if value, known := f.Values[indicator.Name]; known {
				line.Indicators[indicator.Name] = &value
			}
		}
		if f.Err != nil {
			line.Error = f.Err.Error()
		}
		Line(w, line)
	}
	for _, source := range r.Events.Sources {
		Line(w, struct {
			Type string `json:"type"`
			status.Source
		}{"source", source})
	}
	for _, p := range r.Providers {
		line := providerLine{Type: "provider", Provider: p.Name, Requests: p.Requests, Errors: p.Errors}
		if p.Requests > 0 {
			line.Mean = new(p.Total.Seconds() / float64(p.Requests))
			line.Max = new(p.Slowest.Seconds())
		}
		Line(w, line)
	}
	firing := r.Firing()
	errors := []string{}
	for _, alert := range firing {
		Line(w, struct {
			Type string `json:"type"`
			status.Alert
		}{"alert", alert})
	}
	for _, err := range r.Errors() {
		errors = append(errors, err.Error())
	}
	Line(w, struct {
		Type    string          `json:"type"`
		Firing  int             `json:"firing"`
		Checked int             `json:"checked"`
		Errors  []string        `json:"errors"`
		NoFlow  []preview.Stray `json:"no_flow"`
		Inbox   *kit.Receipts   `json:"inbox"`
		Halt    *audit.Halt     `json:"halt,omitempty"`
	}{"summary", len(firing), len(r.Alerts()), errors, r.Strays(), r.Events.Inbox, halt})
}
