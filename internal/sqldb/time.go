package sqldb

import (
	"errors"
	"fmt"
	"strconv"
	"strings"
	"time"
)

// ErrNoZone is returned for a date that carries no zone when none is configured.
var ErrNoZone = errors.New(`the date carries no time zone; set "timezone" to the one in which it was written`)

var zonedLayouts = []string{"2006-01-02 15:04:05Z07", "2006-01-02 15:04:05Z07:00", "2006-01-02 15:04:05Z0700"}

// ParseTime reads a date as a database prints it, in RFC 3339, or in Unix seconds. It returns the
// earliest and the latest instant that the text can mean: they differ when summer time starts or ends.
func ParseTime(text string, zone *time.Location) (early, late time.Time, err error) {
	if len(text) < len("100000000000") {
		if seconds, err := strconv.ParseInt(text, 10, 64); err == nil && seconds >= 0 {
			return time.Unix(seconds, 0).UTC(), time.Unix(seconds, 0).UTC(), nil
		}
	}
	spaced := strings.Replace(text, "T", " ", 1)
	if len(spaced) > len(time.DateTime) && strings.ContainsAny(spaced[len(time.DateTime):], "+-Z") {
		for _, layout := range zonedLayouts {
			if t, err := time.Parse(layout, spaced); err == nil {
				return t.UTC(), t.UTC(), nil
			}
		}
	}
	layout := time.DateTime
	span := time.Duration(0)
	if len(spaced) == len(time.DateOnly) {
		layout = time.DateOnly
		span = 24*time.Hour - time.Second
	}
	wall, err := time.Parse(layout, spaced)
	if err != nil {
		return early, late, fmt.Errorf("%q is not a date", text)
	}
	if zone == nil {
		return early, late, ErrNoZone
	}
	early, late = Readings(wall, zone)
	if span > 0 {
		_, late = Readings(wall.Add(span), zone)
	}
	return early, late, nil
}

// Readings gives the earliest and latest instants at which clocks in zone show wall, which is in UTC.
func Readings(wall time.Time, zone *time.Location) (early, late time.Time) {
	offset := func(t time.Time) time.Duration {
		_, seconds := t.In(zone).Zone()
		return time.Duration(seconds) * time.Second
	}
	before := offset(wall.Add(-24 * time.Hour))
	after := offset(wall.Add(24 * time.Hour))
	early = wall.Add(-max(before, after))
	late = wall.Add(-min(before, after))
	if before == after {
		return early, late
	}
	earlyFits := offset(early) == max(before, after)
	lateFits := offset(late) == min(before, after)
	switch {
	case earlyFits == lateFits:
		return early, late
	case earlyFits:
		return early, early
	}
	return late, late
}
