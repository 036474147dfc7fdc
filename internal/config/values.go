package config

import (
	"fmt"
	"math"
	"regexp"
	"strconv"
	"strings"
	"time"
	_ "time/tzdata" // zones must not depend on the host

	"github.com/goccy/go-yaml/ast"
	"github.com/xhit/go-str2duration/v2"

	"github.com/reprise/reprise/internal/dossier"
)

// Duration is written "90s", "5m", "24h", "7d" or "2w".
type Duration time.Duration

// Retention is a Duration, or "forever".
type Retention time.Duration

// Forever is the retention of what is never removed.
const Forever = Retention(math.MaxInt64)

// Count is a whole number, 1 or more. Zero means that the key is not set.
type Count int

// Strings is one value or a list of them.
type Strings []string

// Patterns is one regular expression or a list of them.
type Patterns []*regexp.Regexp

// Amounts is one amount, such as "500.00 EUR", or a list with one per currency.
type Amounts []dossier.Money

// Zone is an IANA time zone. Location is nil when the key is not set.
type Zone struct{ Location *time.Location }

// ParseDuration reads a Duration.
func ParseDuration(text string) (time.Duration, error) {
	d, err := str2duration.ParseDuration(strings.ToLower(strings.ReplaceAll(text, " ", "")))
	if err != nil || d < 0 {
		return 0, fmt.Errorf("%q is not a duration; write it as 90s, 5m, 24h or 7d", text)
	}
	return d, nil
}

// UnmarshalYAML reads a duration.
func (d *Duration) UnmarshalYAML(node ast.Node) error {
	text, _ := scalar(node)
	value, err := ParseDuration(text)
	if err != nil {
		return errorAt(node, "%v", err)
	}
	*d = Duration(value)
	return nil
}

// UnmarshalYAML reads a duration or "forever".
func (r *Retention) UnmarshalYAML(node ast.Node) error {
	if text, _ := scalar(node); strings.EqualFold(text, "forever") {
		*r = Forever
		return nil
	}
	return (*Duration)(r).UnmarshalYAML(node)
}

// UnmarshalYAML refuses fractions, which the library would cut.
func (c *Count) UnmarshalYAML(node ast.Node) error {
	text, _ := scalar(node)
	value, err := strconv.Atoi(text)
	if err != nil || value < 1 {
		return errorAt(node, "%q is not a whole number of 1 or more; write digits only", text)
	}
	*c = Count(value)
	return nil
}

// UnmarshalYAML reads a value or a list.
func (s *Strings) UnmarshalYAML(node ast.Node) error {
	items := []ast.Node{node}
	if sequence, ok := node.(*ast.SequenceNode); ok {
		items = sequence.Values
	}
	*s = Strings{}
	for _, item := range items {
		text, ok := scalar(item)
		if !ok {
			return errorAt(item, `write a value or a list of values here; quote a value that holds ": " or starts with "{"`)
		}
		*s = append(*s, text)
	}
	return nil
}

// UnmarshalYAML compiles the patterns.
func (p *Patterns) UnmarshalYAML(node ast.Node) error {
	return each(node, p, func(text string) (*regexp.Regexp, error) {
		pattern, err := regexp.Compile(text)
		if err != nil {
			return nil, fmt.Errorf("%w; double each backslash that stands for itself", err)
		}
		return pattern, nil
	})
}

// UnmarshalYAML reads the amounts.
func (a *Amounts) UnmarshalYAML(node ast.Node) error { return each(node, a, dossier.ParseMoney) }

func each[S ~[]T, T any](node ast.Node, list *S, parse func(string) (T, error)) error {
	var texts Strings
	if err := texts.UnmarshalYAML(node); err != nil {
		return err
	}
	*list = S{}
	for _, text := range texts {
		item, err := parse(text)
		if err != nil {
			return errorAt(node, "%v", err)
		}
		*list = append(*list, item)
	}
	return nil
}

// UnmarshalYAML loads the zone. "Local" is refused, since it would differ between operators.
func (z *Zone) UnmarshalYAML(node ast.Node) error {
	name, _ := scalar(node)
	if strings.EqualFold(name, "utc") {
		name = "UTC"
	}
	location, err := time.LoadLocation(name)
	if err != nil || name == "" || name == "Local" {
		return errorAt(node, "%q is not a time zone; write an IANA name such as Europe/Paris or UTC", name)
	}
	z.Location = location
	return nil
}
