package providers

import (
	"cmp"
	"fmt"
	"regexp"
	"strconv"
	"strings"
	"time"

	"github.com/reprise/reprise/internal/config"
	"github.com/reprise/reprise/internal/dossier"
)

// Record is an object in the provider's own words, as the configuration maps it. What is not mapped is "".
type Record struct {
	ID, Reference, Status      string
	AmountMinor, AmountDecimal string
	Currency, CreatedAt        string
	Customer, Parent           string
}

// RecordStatuses is the "statuses" setting of a provider that is described by its records.
type RecordStatuses struct {
	Statuses `yaml:",inline"`
	// Absent is for an action on an object that exists, such as a capture: these words say that it was not done.
	Absent config.Strings `yaml:"absent"`
	// Ignored is for the records that say nothing about an effect, such as fees.
	Ignored config.Strings `yaml:"ignored"`
}

// Meanings checks the setting, which stands in block.
func (s RecordStatuses) Meanings(block config.Block) (Meanings, error) {
	meanings, err := s.Statuses.Meanings(block)
	if err != nil {
		return nil, err
	}
	return meanings, cmp.Or(meanings.Add(block, dossier.Absent, s.Absent), meanings.Add(block, Ignored, s.Ignored))
}

// Effect reads a record. Dates with no zone are in zone, which may be nil. Even with an error, the effect
// has all that could be read.
func (r Record) Effect(meanings Meanings, zone *time.Location) (dossier.Effect, error) {
	effect := dossier.Effect{
		ID: r.ID, Reference: r.Reference, Status: r.Status, Customer: r.Customer, Parent: r.Parent,
		Evidence: meanings[Fold(r.Status)],
	}
	effect.Final = effect.Evidence == dossier.Refused
	var dateErr, amountErr error
	if r.CreatedAt != "" {
		effect.CreatedAt, dateErr = ParseDate(r.CreatedAt, zone)
	}
	switch {
	case r.AmountMinor != "":
		effect.Amount, amountErr = dossier.ParseMinor(r.AmountMinor, r.Currency)
	case r.AmountDecimal != "":
		effect.Amount, amountErr = dossier.ParseDecimal(r.AmountDecimal, r.Currency)
	default:
		effect.Amount.Currency, amountErr = dossier.ParseCurrency(r.Currency)
	}
	if effect.Evidence == "" {
		return effect, fmt.Errorf(`the provider's status %.40q is not listed; add it under "statuses"`, r.Status)
	}
	if err := cmp.Or(amountErr, dateErr); err != nil {
		return effect, fmt.Errorf("the provider's reply was not understood: %w", err)
	}
	return effect, nil
}

// unixDate is seconds, perhaps with a fraction, or milliseconds, since 2001.
var unixDate = regexp.MustCompile(`^(\d{10})(\.\d+|\d{3})?$`)

// ParseDate reads ISO 8601 with a time, or a Unix time. zone, which may be nil, is that of a date that has none.
func ParseDate(written string, zone *time.Location) (time.Time, error) {
	if unix := unixDate.FindStringSubmatch(written); unix != nil {
		seconds, err := strconv.ParseInt(unix[1], 10, 64)
		return time.Unix(seconds, 0).UTC(), err
	}
	const layout = "2006-01-02T15:04:05"
	iso := strings.Replace(written, " ", "T", 1)
	for _, offset := range []string{"Z07:00", "Z0700", "Z07"} {
		if date, err := time.Parse(layout+offset, iso); err == nil {
			return date.UTC(), nil
		}
	}
	date, err := time.ParseInLocation(layout, iso, cmp.Or(zone, time.UTC))
	switch {
	case err != nil:
		return time.Time{}, fmt.Errorf("date %.40q is neither ISO 8601 with a time nor a Unix time", written)
	case zone == nil:
		return time.Time{}, fmt.Errorf(`date %.40q has no zone; set "timezone" in the configuration`, written)
	}
	return date.UTC(), nil
}
