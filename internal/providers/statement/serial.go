package statement

import (
	"math"
	"regexp"
	"strconv"
	"strings"
	"time"
)

const secondsPerDay = 24 * 60 * 60

// A spreadsheet stores a date as the number of days since the end of 1899, with the time of day as a fraction.
// Only those from 1990 to 2099 are read, so that another number does not pass for a date.
const (
	serialOf1970 = 25569
	serialOf1990 = 32874
	serialOf2100 = 73051
)

var serialNumber = regexp.MustCompile(`^\d{1,5}(?:[.,]\d+)?(?:[Ee][+-]?\d\d?)?$`)

// spellSerial joins a date and its time of day, and writes out those that a spreadsheet has left as numbers.
func spellSerial(date, timeOfDay string) string {
	days, isSerial := readSerial(date)
	if isSerial && days >= serialOf1990 && days < serialOf2100 {
		layout := time.DateTime
		if days == math.Trunc(days) {
			layout = time.DateOnly
		}
		date = afterDays(days - serialOf1970).Format(layout)
	}
	fraction, isSerial := readSerial(timeOfDay)
	if isSerial && fraction < 1 {
		timeOfDay = afterDays(fraction).Format(time.TimeOnly)
	}
	return strings.TrimSpace(date + " " + timeOfDay)
}

func readSerial(text string) (float64, bool) {
	if text == "" || strings.ContainsAny(text, ":/") || !serialNumber.MatchString(text) {
		return 0, false
	}
	value, err := strconv.ParseFloat(strings.Replace(text, ",", ".", 1), 64)
	return value, err == nil
}

// afterDays rounds to the second, since 11:00 is stored as a little less.
func afterDays(days float64) time.Time {
	return time.Unix(int64(math.Round(days*secondsPerDay)), 0).UTC()
}
