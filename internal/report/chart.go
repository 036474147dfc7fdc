package report

import (
	"cmp"
	"fmt"
	"slices"
	"time"
)

// The chart's drawing area, in the units of its SVG, and the most bars that it draws.
const (
	plotLeft, plotWidth = 56.0, 844.0
	plotTop, plotHeight = 10.0, 150.0
	maxBars             = 60
	day                 = 24 * 60 * 60
)

// spans are the periods, in seconds, that one bar can stand for. Longer ones double.
var spans = []int64{1, 5, 15, 30, 60, 2 * 60, 5 * 60, 10 * 60, 30 * 60, 3600, 3 * 3600, 6 * 3600, 12 * 3600, day,
	2 * day, 7 * day}

// failure is one dossier in the chart: when it failed, in Unix seconds, and its series.
type failure struct {
	at     int64
	series int
}

// chart is a stacked histogram, laid out.
type chart struct {
	Caption        string
	Legend         []string
	Bars           []bar
	Levels, Labels []mark
}

type bar struct {
	X, Y, Width, Height float64
	Series, Title       string
}

// mark is a text at a place along one axis.
type mark struct {
	At   float64
	Text string
}

// plot lays out failures, which it sorts. It returns nil when there is none.
func plot(failures []failure, series []string, zone Zone) *chart {
	if len(failures) == 0 {
		return nil
	}
	slices.SortFunc(failures, func(a, b failure) int { return cmp.Compare(a.at, b.at) })
	drawn := withoutStragglers(failures)
	first := drawn[0].at
	last := drawn[len(drawn)-1].at
	span := spanFor(last - first)
	// Bars start on the hours and the days of the zone.
	_, offset := zone.in(time.Unix(first, 0)).Zone()
	start := first - ((first+int64(offset))%span+span)%span
	// A lone bar is not stretched across the page.
	counts := make([][]int, max((last-start)/span+1, 12))
	tallest := 0
	for i := range counts {
		counts[i] = make([]int, len(series)+1) // the last is the sum
	}
	used := make([]bool, len(series))
	for _, f := range drawn {
		stack := counts[(f.at-start)/span]
		stack[f.series]++
		stack[len(series)]++
		used[f.series] = true
		tallest = max(tallest, stack[len(series)])
	}

	c := &chart{Caption: fmt.Sprintf("%s from %s to %s; one bar per %s.", Count(len(drawn), "dossier"),
		zone.Moment(time.Unix(first, 0)), zone.Moment(time.Unix(last, 0)), spell(span))}
	if left := len(failures) - len(drawn); left > 0 {
		c.Caption += " Not drawn: " + Number(left) + " far outside this period."
	}
	for i, name := range series {
		if used[i] {
			c.Legend = append(c.Legend, name)
		}
	}
	step := roundUp((tallest + 3) / 4)
	top := (tallest + step - 1) / step * step
	unit := plotHeight / float64(top)
	width := plotWidth / float64(len(counts))
	for level := 0; level <= top; level += step {
		c.Levels = append(c.Levels, mark{plotTop + plotHeight - unit*float64(level), Number(level)})
	}
	every := roundUp((len(counts) + 7) / 8)
	for i, stack := range counts {
		at := zone.in(time.Unix(start+int64(i)*span, 0))
		x := plotLeft + float64(i)*width
		y := plotTop + plotHeight
		if (at.Unix()+int64(offset))/span%int64(every) == 0 {
			c.Labels = append(c.Labels, mark{x, at.Format(layoutFor(span))})
		}
		for s, count := range stack[:len(series)] {
			if count > 0 {
				y -= unit * float64(count)
				c.Bars = append(c.Bars, bar{x + 1, y, width - 2, unit * float64(count), series[s],
					zone.Moment(at) + ": " + Number(count) + " " + series[s]})
			}
		}
	}
	return c
}

// withoutStragglers drops the first and last 2% where they lie so far out that the outage itself would be one bar.
func withoutStragglers(sorted []failure) []failure {
	few := len(sorted) / 50
	from := sorted[few].at
	to := sorted[len(sorted)-1-few].at
	reach := max(2*(to-from), 3600)
	for sorted[0].at < from-reach {
		sorted = sorted[1:]
	}
	for sorted[len(sorted)-1].at > to+reach {
		sorted = sorted[:len(sorted)-1]
	}
	return sorted
}

func spanFor(period int64) int64 {
	span := spans[0]
	for i := 1; period/span+2 > maxBars; i++ {
		span *= 2
		if i < len(spans) {
			span = spans[i]
		}
	}
	return span
}

func spell(span int64) string {
	count := span
	unit := "second"
	switch {
	case span >= day:
		count = span / day
		unit = "day"
	case span >= 3600:
		count = span / 3600
		unit = "hour"
	case span >= 60:
		count = span / 60
		unit = "minute"
	}
	if count == 1 {
		return unit
	}
	return Count(int(count), unit)
}

func layoutFor(span int64) string {
	switch {
	case span >= day:
		return time.DateOnly
	case span >= 30*60:
		return "Jan 2 15:04"
	case span >= 60:
		return "15:04"
	}
	return time.TimeOnly
}

// roundUp gives the next of 1, 2, 5, 10, 20…
func roundUp(n int) int {
	for power := 1; ; power *= 10 {
		for _, digit := range []int{1, 2, 5} {
			if digit*power >= n {
				return digit * power
			}
		}
	}
}
