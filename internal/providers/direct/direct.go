// Package direct answers questions from a provider that can be asked about one reference at a time. It decides
// when an empty answer is believed. Package scan does the same for a provider that can only list.
package direct

import (
	"context"
	"fmt"
	"time"

	"github.com/reprise/reprise/internal/clock"
	"github.com/reprise/reprise/internal/config"
	"github.com/reprise/reprise/internal/dossier"
	"github.com/reprise/reprise/internal/providers"
)

// Source is one session's way to the provider. Find and Get are called concurrently.
type Source interface {
	// Begin starts a look-up, and fails unless the provider is the right one.
	// A gap says why nothing in this look-up proves an absence.
	Begin(ctx context.Context) (gap string, err error)
	// Find returns all that the provider gives for a reference, and what it has understood even with an error.
	Find(ctx context.Context, reference, account string) (Matches, error)
	// Get returns one object, or reports that the provider does not know the id.
	Get(ctx context.Context, id, account string) (effect dossier.Effect, known bool, err error)
	// Requests and Skew are those of providers.Session and providers.Clock.
	Requests() int
	Skew() time.Duration
}

// Matches is the provider's answer about one reference.
type Matches struct {
	// Objects have the reference that they carry, which need not be the one asked for.
	// One that was not understood has the evidence Unreachable, and the cause as its status.
	Objects []dossier.Effect
	// Gap says why this answer proves no absence.
	Gap string
	// Until, if set, is the provider's own word that it shows nothing later yet.
	Until time.Time
}

// Absence is the setting that makes an empty answer a proof.
type Absence struct {
	// Lag is the longest that an effect takes to show. Too short, it allows a second effect.
	Lag config.Duration `yaml:"lag"`
	// Canary is a reference known to exist. Its absence shows a wrong account or address.
	Canary string `yaml:"canary"`
	// Retention is how long the provider shows an effect. Too long, it allows a second effect.
	// Default: back to the canary's date.
	Retention config.Retention `yaml:"retention"`
}

// NoAbsence is the gap of a provider that has no "absence" setting.
const NoAbsence = `the provider has no "absence" setting, so an empty answer proves nothing`

// Check refuses a setting, which stands in block, that lacks its lag or its canary.
// pinned says that the provider has another way to tell a wrong account.
func (a *Absence) Check(block config.Block, pinned bool) error {
	if block.At("lag").IsZero() || (a.Canary == "" && !pinned) {
		needs := `"absence" needs "lag" (the longest that an effect takes to show)`
		if !pinned {
			needs += ` and "canary" (a reference known to exist)`
		}
		return block.Errorf("%s", needs)
	}
	if a.Retention == 0 && !block.At("retention").IsZero() {
		return block.At("retention").Fault(`a "retention" of 0 would prove no absence`, "write one such as 90d, or forever")
	}
	return nil
}

// Horizon is the date of the oldest effect that the provider still shows, by its retention.
func (a *Absence) Horizon(now time.Time) time.Time {
	if a.Retention == 0 || a.Retention == config.Forever {
		return time.Unix(0, 0)
	}
	return now.Add(-time.Duration(a.Retention))
}

// BeyondRetention is the gap of a dossier that was first tried before the horizon.
func BeyondRetention(horizon time.Time) string {
	return fmt.Sprintf(`by its "retention", the provider shows nothing from before %s`,
		horizon.UTC().Format(time.DateOnly))
}

// BeforeCanary is the gap of a dossier that was first tried before the canary was made, when no retention is set.
func BeforeCanary(created time.Time) string {
	return fmt.Sprintf(`the provider is known to show effects only since the canary's, of %s; `+
		`name an older canary, or set "retention" under "absence"`, created.UTC().Format(time.DateOnly))
}

// Provider describes what is asked.
type Provider struct {
	// Absence is nil when an empty answer proves nothing.
	Absence *Absence
	// Dated says that the objects' dates are mapped.
	Dated bool
	// OnExisting says that the effect is an action on an object that exists: see providers.RecordStatuses.
	OnExisting bool
	Hooks      providers.Hooks
	Clock      clock.Clock
}

// Warnings lists what doctor should say of the settings.
func (p Provider) Warnings() []providers.Warning {
	if p.Absence == nil || p.Absence.Retention != 0 || (p.Dated && p.Absence.Canary != "") || p.OnExisting {
		return nil
	}
	return []providers.Warning{NoHorizon}
}

// NoHorizon is the warning for a provider that may have forgotten old effects.
var NoHorizon = providers.Warning{
	Message: "nothing says how far back the provider shows an effect, so one that it has forgotten would read as absent",
	Advice:  config.Advice{Key: "absence", Fix: `set "retention" under "absence": a duration, or forever`},
}

// Session is a providers.Session. It remembers nothing: each answer is one request, whatever time it covers.
type Session struct {
	Source
	provider Provider
}

// NewSession asks through source.
func NewSession(provider Provider, source Source) *Session {
	return &Session{Source: source, provider: provider}
}
