package call

import (
	"errors"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strconv"

	"github.com/reprise/reprise/internal/config"
	"github.com/reprise/reprise/internal/dossier"
)

// Values gives the value of each placeholder. A name that is known, but has no value, maps to "".
type Values map[string]string

// Of gives the values that reprise itself knows of a dossier. externalID is its effect's, or "".
func Of(d *dossier.Dossier, externalID string) Values {
	values := Values{
		"key":            d.Key,
		"scope":          d.Scope,
		"reference":      d.Reference,
		"external_id":    externalID,
		"account":        d.Account,
		"customer":       d.Customer,
		"parent":         d.Parent,
		"fingerprint":    d.Fingerprint,
		"correlation_id": d.CorrelationID,
		"aggregate":      d.Aggregate,
		"currency":       d.Amount.Currency,
		"amount_decimal": d.Amount.Decimal(),
		"amount_minor":   "",
		"sequence":       "",
	}
	if d.Amount.Known {
		values["amount_minor"] = strconv.FormatInt(d.Amount.Minor, 10)
	}
	if d.HasSequence {
		values["sequence"] = strconv.FormatInt(d.Sequence, 10)
	}
	return values
}

// NamesDossier reports whether a placeholder always means the dossier's own value, even if a column has its name.
func NamesDossier(name string) bool {
	return name == "key" || name == "scope" || name == "reference"
}

// Fill gives the placeholders that have no value yet that of a column of the intention.
func (v Values) Fill(columns map[string]string) {
	for name, value := range columns {
		if v[name] == "" && !NamesDossier(name) {
			v[name] = value
		}
	}
}

// ValueError means that one dossier's own value cannot go into a call. Other dossiers are not affected.
type ValueError string

func (e ValueError) Error() string { return string(e) }

// IsValueError reports whether err is a ValueError.
func IsValueError(err error) bool {
	_, is := errors.AsType[ValueError](err)
	return is
}

// expand replaces the placeholders of a template. escape gets each value, and the template's text before it.
func (v Values) expand(template string, mayBeEmpty []string, escape func(value, before string) string) (string, error) {
	var filled []byte
	end := 0
	for _, match := range config.Placeholder.FindAllStringSubmatchIndex(template, -1) {
		name := template[match[2]:match[3]]
		value, known := v[name]
		if !known {
			return "", errors.New(config.UnknownName("placeholder", name, slices.Collect(maps.Keys(v))))
		}
		if value == "" && !slices.Contains(mayBeEmpty, name) {
			return "", ValueError(fmt.Sprintf("it has no value for {%s}", name))
		}
		filled = append(filled, template[end:match[0]]...)
		filled = append(filled, escape(value, template[:match[0]])...)
		end = match[1]
	}
	return string(filled) + template[end:], nil
}

func unescaped(value, _ string) string { return value }

// Unsendable returns a function that says why a dossier's own values can never go into a call, or "".
// It takes the values of columns to be sound, so that it needs no I/O.
func Unsendable(settings *config.Call) func(*dossier.Dossier) string {
	standIns := Values{}
	for _, name := range settings.Placeholders() {
		standIns[name] = "x"
	}
	return func(d *dossier.Dossier) string {
		if plainName.MatchString(d.Key) && plainName.MatchString(d.Reference) && d.Scope == "" && standIns["scope"] == "" {
			return "" // nearly every dossier ends here, at no cost
		}
		values := maps.Clone(standIns)
		values["key"] = d.Key
		values["scope"] = d.Scope
		values["reference"] = d.Reference
		if _, err := Prepare(settings, Input{Values: values}); IsValueError(err) {
			return err.Error()
		}
		return ""
	}
}

// plainName matches names that are safe anywhere. They are too long to be "all" or "..".
var plainName = regexp.MustCompile(`^\w[\w.:-]{3,}$`)
