package doctor

import (
	"cmp"
	"context"
	"fmt"
	"strings"

	"github.com/reprise/reprise/internal/config"
	"github.com/reprise/reprise/internal/dossier"
	"github.com/reprise/reprise/internal/intentions"
	"github.com/reprise/reprise/internal/preview"
	"github.com/reprise/reprise/internal/setup/sample"
)

// fields names paths and counts messages. It never shows a value from a payload.
func (f *flowDoctor) fields(ctx context.Context, c *check, b *preview.Binding) error {
	messages := sample.Readable(f.messages[b])
	if len(messages) == 0 {
		c.add(Skipped, "%s holds no readable message of this flow to try the fields on; run doctor again when it does",
			b.Name)
		return nil
	}
	types, groups := sample.Group(messages, func(m *sample.Message) string { return cmp.Or(m.Type, b.Name) })
	for _, kind := range types[:min(len(types), maxKinds)] {
		for _, name := range mappedFields(b) {
			c.field(b, name, kind, groups[kind])
		}
	}
	if f.records != nil && len(c.findings) == 0 {
		if err := f.compare(ctx, c, b, messages); err != nil {
			return err
		}
	}
	c.otherwise("%s found in %s", strings.Join(mappedFields(b), ", "), count(len(messages), "message"))
	return nil
}

func (c *check) field(b *preview.Binding, name, kind string, messages []*sample.Message) {
	path := b.Fields[name]
	at := b.Source.At("fields", name)
	missing := 0
	fractions := 0
	for _, m := range messages {
		value := m.Values[path]
		// One of key and match is enough.
		identifies := name == "key" || name == "match"
		identified := m.Values[b.Fields["key"]] != "" || m.Values[b.Fields["match"]] != ""
		if value == "" && (!identifies || !identified) {
			missing++
		} else if _, err := dossier.ParseMinor(value, ""); name == "amount_minor" && err != nil {
			fractions++
		}
	}
	optional := name == "account" || name == "correlation_id" || name == "customer" || name == "parent"
	switch {
	case missing == len(messages):
		level := Failure
		if optional {
			level = Warning
		}
		hint := "the messages have: " + cmp.Or(firstFew(messages[0].Paths), "no field")
		if nearest := config.Nearest(path, messages[0].Paths); nearest != "" {
			hint = fmt.Sprintf("did you mean %q?", nearest)
		}
		c.add(level, "no message of %s has a %s at %s", kind, name, path).fix("%s", hint).at(at)
	case missing > 0 && !optional:
		c.add(Warning, "%d of %s of %s have no %s at %s", missing, count(len(messages), "message"), kind, name, path).
			fix("if the message's shape has changed, see: reprise preview --code invalid-record").at(at)
	case fractions > 0:
		c.add(Failure, "%s of %s hold no whole number at %s", count(fractions, "message"), kind, path).
			fix(`map "amount_decimal" if it is an amount such as 49.90`).at(at)
	}
}

// compare finds a path that exists but holds something else than the intention does.
func (f *flowDoctor) compare(ctx context.Context, c *check, b *preview.Binding, messages []*sample.Message) error {
	by := "key"
	if b.Fields[by] == "" {
		by = "match"
	}
	values, groups := sample.Group(messages, func(m *sample.Message) string { return m.Values[b.Fields[by]] })
	pairs := 0
	differences := map[string]int{}
	err := f.Records.By(ctx, by, values, intentions.All, func(in *dossier.Intention) {
		value := in.Key
		if by == "match" {
			value = in.Match
		}
		for _, m := range groups[value] {
			pairs++
			for _, name := range mappedFields(b) {
				if differs(name, m.Values[b.Fields[name]], in) {
					differences[name]++
				}
			}
		}
	})
	if err != nil {
		return err
	}
	if pairs == 0 {
		c.add(Warning, "no intention has the %s of any of %s", by, count(len(messages), "message")).
			fix("unless they all failed before writing their row, %s is not what column %s holds", b.Fields[by],
				f.records.Columns[by].Name).
			at(b.Source.At("fields", by))
	}
	for _, name := range mappedFields(b) {
		if pairs > 0 && differences[name] == pairs {
			c.add(Warning, "in each of %s, %s differs from the intention's %s, which makes them parameter-collision",
				count(pairs, "message"), b.Fields[name], name).
				fix("correct the path, or leave it out to use the intention's value").at(b.Source.At("fields", name))
		}
	}
	return nil
}

// differs reports whether a message's value of a field contradicts the intention.
func differs(field, value string, in *dossier.Intention) bool {
	otherAmount := func(amount dossier.Money, err error) bool {
		return err == nil && in.Amount.Known && amount.Minor != in.Amount.Minor
	}
	held := ""
	switch field {
	case "amount_minor":
		return otherAmount(dossier.ParseMinor(value, ""))
	case "amount_decimal":
		return otherAmount(dossier.ParseDecimal(value, in.Amount.Currency))
	case "currency":
		held = in.Amount.Currency
		value = strings.ToUpper(value)
	case "reference":
		held = in.Reference
	case "fingerprint":
		held = in.Fingerprint
	}
	return held != "" && held != value
}
