package intentions

import (
	"cmp"
	"errors"
	"fmt"
	"strconv"
	"unique"

	"github.com/reprise/reprise/internal/dossier"
	"github.com/reprise/reprise/internal/sqldb"
)

// rowText gives the mapped columns of one row, by our names for them.
type rowText struct {
	*source
	values [][]byte
}

// raw is nil for NULL, and for a column that is not mapped.
func (r rowText) raw(name string) []byte {
	if i, mapped := r.place[name]; mapped {
		return r.values[i]
	}
	return nil
}

func (r rowText) text(name string) string { return string(r.raw(name)) }

// name reads a column that names something, and that may be binary.
func (r rowText) name(name string) string {
	if r.binary {
		return AsText(r.columns[name], r.raw(name))
	}
	return r.text(name)
}

// parse reads a row of source.selection. What is wrong with it goes into Invalid.
func (s *source) parse(row sqldb.Row) *dossier.Intention {
	r := rowText{s, row.Values}
	in := &dossier.Intention{
		Scope:          r.name("scope"),
		Key:            r.name("key"),
		Match:          r.name("match"),
		ExternalID:     r.text("external_id"),
		ExternalIDNull: r.raw("external_id") == nil,
		Abandoned:      r.raw("abandoned") != nil,
		HasCommand:     r.raw("command") != nil,
		Error:          unique.Make(dossier.Excerpt(r.text("error"), s.matters)).Value(),
		Traceparent:    r.text("traceparent"),
		Params: dossier.Params{
			Reference:     r.name("reference"),
			Account:       r.text("account"),
			Customer:      dossier.CleanError(r.text("customer")),
			Parent:        dossier.CleanError(r.text("parent")),
			Fingerprint:   r.text("fingerprint"),
			CorrelationID: dossier.CleanError(r.name("correlation_id")),
			Aggregate:     r.name("aggregate"),
		},
	}
	if s.columns["fingerprint"].Kind == sqldb.KindBytes {
		in.Fingerprint = fmt.Sprintf("%x", in.Fingerprint)
	}
	// Each step runs whatever the others found, so that a bad row still shows all that it can.
	for _, err := range [...]error{r.readState(in), r.readDates(in), r.readAmount(in), r.readSequence(in)} {
		if err != nil {
			in.Invalid = cmp.Or(in.Invalid, err.Error())
		}
	}
	// The kit's reference is optional, and a local flow has no use for one.
	if s.has("reference") && in.Reference == "" && !s.flow.Intentions.Kit && !s.flow.Local() {
		in.Invalid = cmp.Or(in.Invalid, "the intention has no reference")
	}
	return in
}

func (r rowText) readState(in *dossier.Intention) error {
	in.Stored = unique.Make(spelling(r.text("state"), r.columns["state"], r.states)).Value()
	in.State = r.meaning(in.Stored)
	if in.State == "" {
		return fmt.Errorf(`state %q is not listed under "states"`, in.Stored)
	}
	return nil
}

func (r rowText) readDates(in *dossier.Intention) error {
	var err error
	in.CreatedAt, in.TouchedAt, err = sqldb.ParseTime(r.text("created_at"), r.zone)
	if err != nil {
		return fmt.Errorf("created_at: %w", err)
	}
	updated := r.text("updated_at")
	if updated == "" {
		return nil
	}
	early, late, err := sqldb.ParseTime(updated, r.zone)
	if err != nil {
		return fmt.Errorf("updated_at: %w", err)
	}
	in.HasUpdatedAt = true
	if late.After(in.TouchedAt) {
		in.TouchedAt = late
	}
	in.TouchedSpan = late.Sub(early)
	return nil
}

func (r rowText) readAmount(in *dossier.Intention) error {
	minor := r.text("amount_minor")
	decimal := r.text("amount_decimal")
	currency := r.text("currency")
	required := !r.flow.Intentions.Kit
	var err error
	switch {
	case required && r.has("currency") && currency == "":
		err = errors.New("the intention has no currency")
	case minor != "":
		in.Amount, err = dossier.ParseMinor(minor, currency)
	case decimal != "":
		in.Amount, err = dossier.ParseDecimal(decimal, currency)
	case required && (r.has("amount_minor") || r.has("amount_decimal")):
		err = errors.New("the intention has no amount")
	default:
		in.Amount.Currency, err = dossier.ParseCurrency(currency)
	}
	return err
}

func (r rowText) readSequence(in *dossier.Intention) error {
	text := r.text("sequence")
	if text == "" {
		return nil
	}
	sequence, err := strconv.ParseInt(text, 10, 64)
	if err != nil {
		return fmt.Errorf("sequence %q is not a whole number", text)
	}
	in.Sequence = sequence
	in.HasSequence = true
	return nil
}
