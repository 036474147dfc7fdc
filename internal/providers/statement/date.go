package statement

import (
	"cmp"
	"errors"
	"fmt"
	"regexp"
	"strconv"
	"strings"
	"time"
)

// date is a cell's date, by each reading of its doubt.
type date struct {
	clue
	at       [2]time.Time
	wholeDay bool
}

// late is the latest moment that the date can mean, so that an effect never seems older than it is.
func (d date) late(reading int) time.Time {
	at := d.at[reading]
	if d.wholeDay {
		return at.AddDate(0, 0, 1).Add(-time.Second)
	}
	if again := at.Add(time.Hour); again.Hour() == at.Hour() {
		return again
	}
	return at
}

var (
	// timeOfDay is at the end of a cell, with its zone. readTime names its groups.
	timeOfDay = regexp.MustCompile(`^(\d\d?)[:h](\d\d)(?::(\d\d)(?:[.,]\d+)?)?` +
		` ?(?:([AaPp])\.?[Mm]\.?)? ?(?:([A-Za-z]{1,5})? ?(?:([+-])(\d\d?):?(\d\d)?)?)$`)
	// timeStart finds where it begins.
	timeStart = regexp.MustCompile(`\d\d?[:h]\d\d`)
)

var months = []string{
	"january", "february", "march", "april", "may", "june",
	"july", "august", "september", "october", "november", "december",
}

var errNotADate = errors.New("is not one that reprise reads; write it as 2026-12-31 18:00:00")

// readDate reads a date with or without a time. The order is "" unless it is configured; the zone may be nil.
func readDate(text, order string, zone *time.Location) (date, error) {
	d, err := parseDate(strings.Join(strings.Fields(text), " "), order, zone)
	if err != nil {
		return date{}, fmt.Errorf("date %.40q %w", text, err)
	}
	return d, nil
}

func parseDate(text, order string, zone *time.Location) (date, error) {
	// A Unix time, in seconds or in milliseconds.
	if (len(text) == 10 || len(text) == 13) && onlyDigits(text) {
		at := time.Unix(int64(number(text[:10])), 0).UTC()
		return date{at: [2]time.Time{at, at}}, nil
	}
	start := timeStart.FindStringIndex(text)
	d := date{wholeDay: start == nil}
	var wall wallTime
	if !d.wholeDay {
		var isTime bool
		wall, isTime = readTime(text[start[0]:])
		if !isTime {
			return d, errNotADate
		}
		text = strings.TrimSuffix(strings.TrimRight(text[:start[0]], " ,"), " at")
		text = strings.TrimSuffix(text, "T")
	}
	days, dayClue, err := readDay(text, order)
	if err != nil {
		return d, err
	}
	d.clue = dayClue
	zone = cmp.Or(wall.zone, zone)
	if zone == nil {
		return d, errors.New(`needs a zone; set "timezone", as in "timezone: Europe/Paris"`)
	}
	for i, day := range days {
		d.at[i] = time.Date(day.year, time.Month(day.month), day.day, wall.hour, wall.minute, wall.second, 0, zone)
	}
	if wall.abbreviation == "" {
		return d, nil
	}
	// An abbreviation alone names no zone: CST is in Chicago and in Shanghai.
	if _, isOwn := offsetUnder(wall.abbreviation, d.at[0]); !isOwn {
		return d, fmt.Errorf(`is not in %s; set the provider's "timezone" to the export's`, zone)
	}
	return d, nil
}

// wallTime is a time of day. It may come with its zone, or with a zone's abbreviation.
type wallTime struct {
	hour, minute, second int
	zone                 *time.Location
	abbreviation         string
}

func readTime(text string) (wallTime, bool) {
	parts := timeOfDay.FindStringSubmatch(text)
	if parts == nil {
		return wallTime{}, false
	}
	wall := wallTime{hour: number(parts[1]), minute: number(parts[2]), second: number(parts[3])}
	halfOfDay := strings.ToUpper(parts[4])
	if wall.hour > 23 || wall.minute > 59 || wall.second > 60 || (halfOfDay != "" && wall.hour > 12) {
		return wallTime{}, false
	}
	switch halfOfDay {
	case "A":
		wall.hour %= 12
	case "P":
		wall.hour = wall.hour%12 + 12
	}
	name := strings.ToUpper(parts[5])
	sign := parts[6]
	switch {
	case sign != "":
		wall.zone = fixedZone(sign, parts[7], parts[8])
	case name == "Z" || name == "UTC" || name == "GMT":
		wall.zone = time.UTC
	default:
		wall.abbreviation = name
	}
	return wall, true
}

type day struct{ year, month, day int }

func (d day) valid() bool {
	at := time.Date(d.year, time.Month(d.month), d.day, 0, 0, 0, 0, time.UTC)
	return d.year >= 1970 && d.year <= 9999 && int(at.Month()) == d.month && at.Day() == d.day
}

func dayOf(year, month, dayOfMonth string) day {
	d := day{number(year), number(month), number(dayOfMonth)}
	if len(year) == 2 && d.year >= 0 {
		d.year += 2000
	}
	return d
}

// readDay returns the day by each reading.
func readDay(text, order string) (days [2]day, k clue, err error) {
	f := strings.FieldsFunc(strings.ToLower(text), func(r rune) bool { return strings.ContainsRune("-/., ", r) })
	if len(f) == 4 && number(f[0]) < 0 {
		f = f[1:] // the day of the week
	}
	if len(f) == 1 && len(f[0]) == 8 {
		f = []string{f[0][:4], f[0][4:6], f[0][6:]}
	}
	if len(f) != 3 {
		return days, k, errNotADate
	}
	kind := dashedDate
	if strings.Contains(text, "/") {
		kind = slashedDate
	} else if strings.Contains(text, ".") {
		kind = dottedDate
	}
	for i, named := range []string{"mdy", "dmy"} {
		if month := monthOf(f[i]); month != "" {
			f[i] = month
			f[1-i] = strings.TrimRight(f[1-i], "stndrh") // 1st, 2nd, 3rd, 4th
			order = named
		}
	}
	dmy := dayOf(f[2], f[1], f[0])
	mdy := dayOf(f[2], f[0], f[1])
	switch {
	case len(f[0]) == 4 || (order == "ymd" && len(f[2]) <= 2):
		dmy = dayOf(f[0], f[1], f[2])
		mdy = dmy
	case order == "dmy":
		mdy = dmy
	case order == "mdy":
		dmy = mdy
	case len(f[2]) == 2 && kind != dottedDate:
		return days, k, errors.New(`is ambiguous; set "date_order" to dmy, mdy or ymd`)
	case !mdy.valid():
		mdy = dmy
		k = clue{settles: kind}
	case !dmy.valid():
		dmy = mdy
		k = clue{settles: kind, reading: 1}
	case dmy != mdy:
		k.doubt = kind
	}
	if !dmy.valid() {
		return days, clue{}, errNotADate
	}
	return [2]day{dmy, mdy}, k, nil
}

// monthOf gives the number of a month's English name or abbreviation, or "".
func monthOf(word string) string {
	for i, name := range months {
		if len(word) >= 3 && strings.HasPrefix(name, word) {
			return strconv.Itoa(i + 1)
		}
	}
	return ""
}

// number reads digits. It gives 0 for none, and -1 for anything else.
func number(digits string) int {
	n, err := strconv.ParseUint(cmp.Or(digits, "0"), 10, 40)
	if err != nil {
		return -1
	}
	return int(n)
}
