package statement

import (
	"fmt"
	"regexp"
	"strings"
	"time"
)

// hoursAhead gives the zones that exports name by an abbreviation. CST and IST are missing on purpose:
// each names several zones.
var hoursAhead = map[string]int{
	"UTC": 0, "GMT": 0, "Z": 0, "WET": 0, "WEST": 1, "BST": 1, "CET": 1, "CEST": 2, "MEZ": 1, "MESZ": 2,
	"EET": 2, "EEST": 3, "HKT": 8, "SGT": 8, "JST": 9, "AEST": 10, "AEDT": 11, "NZST": 12, "NZDT": 13,
	"EST": -5, "EDT": -4, "CDT": -5, "MST": -7, "MDT": -6, "PST": -8, "PDT": -7,
}

var offsetOfZone = regexp.MustCompile(`^(?:UTC|GMT)? ?([+-])(\d\d?)(?::?(\d\d))?$`)

// maxZones bounds the spellings of zones that one file remembers.
const maxZones = 100

// zoneOfColumn gives the zone that a row names in its time-zone column, or else the configured one.
func (r *reading) zoneOfColumn(name string) (*time.Location, error) {
	if name == "" {
		return r.zone, nil
	}
	if zone := r.zones[name]; zone != nil {
		return zone, nil
	}
	zone, err := readZone(name, r.zone, r.clock.Now())
	if err == nil && len(r.zones) < maxZones {
		r.zones[strings.Clone(name)] = zone
	}
	return zone, err
}

// readZone reads an IANA name, an offset or an abbreviation. configured may be nil.
func readZone(name string, configured *time.Location, now time.Time) (*time.Location, error) {
	upper := strings.ToUpper(name)
	if parts := offsetOfZone.FindStringSubmatch(upper); parts != nil {
		return fixedZone(parts[1], parts[2], parts[3]), nil
	}
	// The configured zone knows best what its own abbreviation means: PST is also written in Manila.
	if configured != nil {
		if offset, isOwn := offsetUnder(upper, now.In(configured)); isOwn {
			return time.FixedZone(upper, offset), nil
		}
	}
	if hours, known := hoursAhead[upper]; known {
		return time.FixedZone(upper, hours*3600), nil
	}
	if strings.Contains(name, "/") {
		if zone, err := time.LoadLocation(name); err == nil {
			return zone, nil
		}
	}
	return nil, fmt.Errorf(`time zone %.40q is unknown, or names several; set the provider's "timezone" to the export's`,
		name)
}

func fixedZone(sign, hours, minutes string) *time.Location {
	offset := number(hours)*3600 + number(minutes)*60
	if sign == "-" {
		offset = -offset
	}
	return time.FixedZone("", offset)
}

// offsetUnder gives the offset that a date's zone has when it goes by this abbreviation, in winter or in summer.
func offsetUnder(abbreviation string, at time.Time) (offset int, found bool) {
	for months := 0; months < 12; months += 3 {
		own, offset := at.AddDate(0, months, 0).Zone()
		if own == abbreviation {
			return offset, true
		}
	}
	return 0, false
}
