package intentions

import (
	"cmp"
	"fmt"
	"strconv"
	"strings"
	"unique"

	"github.com/reprise/reprise/internal/dossier"
	"github.com/reprise/reprise/internal/sqldb"
)

// parse reads a row of source.selection. What is wrong with it goes into Invalid.
func (s *source) parse(row sqldb.Row) *dossier.Intention {
	raw := func(name string) []byte {
		if i, mapped := s.place[name]; mapped {
			return row.Values[i]
		}
		return nil
	}
	text := func(name string) string { return string(raw(name)) }
	in := &dossier.Intention{
		Scope: text("scope"), Key: text("key"), Match: text("match"), ExternalID: text("external_id"),
		ExternalIDNull: raw("external_id") == nil, HasCommand: raw("command") != nil,
		Error: unique.Make(dossier.Excerpt(text("error"), s.matters)).Value(), Traceparent: text("traceparent"),
		Params: dossier.Params{
			Reference: text("reference"), Account: text("account"), Fingerprint: text("fingerprint"),
			CorrelationID: dossier.CleanError(text("correlation_id")), Aggregate: text("aggregate"),
		},
	}
	if s.columns["fingerprint"].Kind == sqldb.KindBytes {
		in.Fingerprint = fmt.Sprintf("%x", in.Fingerprint)
	}
	in.Invalid = cmp.Or(s.readState(in, text("state")), s.readDates(in, text("created_at"), text("updated_at")),
		s.readAmount(in, text("amount_minor"), text("amount_decimal"), text("currency")), readSequence(in, text("sequence")))
	// The kit's reference is optional, and a local flow has no use for one.
	if s.has("reference") && in.Reference == "" && !s.flow.Intentions.Kit && !s.flow.Local() {
		in.Invalid = cmp.Or(in.Invalid, "the intention has no reference")
	}
	return in
}

func (s *source) readState(in *dossier.Intention, stored string) string {
	if s.columns["state"].Kind == sqldb.KindBool && s.states[stored] == "" {
		stored = map[string]string{"t": "true", "f": "false"}[stored]
	}
	in.Stored = unique.Make(strings.TrimRight(stored, " ")).Value()
	in.State = s.states[in.Stored]
	if in.State == "" {
		return fmt.Sprintf(`state %q is not listed under "states"`, in.Stored)
	}
	return ""
}

func (s *source) readDates(in *dossier.Intention, created, updated string) string {
	var err error
	in.CreatedAt, in.TouchedAt, err = sqldb.ParseTime(created, s.zone)
	if err != nil {
		return "created_at: " + err.Error()
	}
	if updated == "" {
		return ""
	}
	_, late, err := sqldb.ParseTime(updated, s.zone)
	if err != nil {
		return "updated_at: " + err.Error()
	}
	in.HasUpdatedAt = true
	if late.After(in.TouchedAt) {
		in.TouchedAt = late
	}
	return ""
}

func (s *source) readAmount(in *dossier.Intention, minor, decimal, currency string) string {
	var err error
	required := !s.flow.Intentions.Kit
	switch {
	case required && s.has("currency") && currency == "":
		return "the intention has no currency"
	case minor != "":
		in.Amount, err = dossier.ParseMinor(minor, currency)
	case decimal != "":
		in.Amount, err = dossier.ParseDecimal(decimal, currency)
	case required && (s.has("amount_minor") || s.has("amount_decimal")):
		return "the intention has no amount"
	default:
		in.Amount.Currency, err = dossier.ParseCurrency(currency)
	}
	if err != nil {
		return err.Error()
	}
	return ""
}

func readSequence(in *dossier.Intention, text string) string {
	if text == "" {
		return ""
	}
	sequence, err := strconv.ParseInt(text, 10, 64)
	if err != nil {
		return fmt.Sprintf("sequence %q is not a whole number", text)
	}
	in.Sequence = sequence
	in.HasSequence = true
	return ""
}
