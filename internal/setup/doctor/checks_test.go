package doctor

import (
	"errors"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/reprise/reprise/internal/config"
	"github.com/reprise/reprise/internal/dossier"
	"github.com/reprise/reprise/internal/preview"
	"github.com/reprise/reprise/internal/queues"
	"github.com/reprise/reprise/internal/setup/sample"
)

func TestOnlyAQueueThatSaysSoSeesItsLiveMessages(t *testing.T) {
	sees := queues.Capabilities{SeesLive: true}
	transports := func(known ...string) *queues.Origins {
		return &queues.Origins{Noun: "transport", Key: "transports", Known: known}
	}
	fromAsync := []*sample.Message{{Clues: queues.Clues{Origin: "async"}}}
	for name, c := range map[string]struct {
		described queues.Description
		messages  []*sample.Message
		level     Level
		says      string
	}{
		"says nothing": {queues.Description{}, nil, Warning, "cannot be seen"},
		"offers a fix": {queues.Description{Blind: config.Advice{Fix: `add "live"`}}, nil, Warning, `add "live"`},
		"sees all":     {queues.Description{Capabilities: sees}, nil, OK, "in sight"},
		"knows the origin": {queues.Description{Capabilities: sees, Origins: transports("async")}, fromAsync, OK,
			"in sight"},
		"another origin": {queues.Description{Capabilities: sees, Origins: transports("mail")}, fromAsync, Warning,
			"transport async"},
		"knows no origin": {queues.Description{Capabilities: sees, Origins: transports()}, nil, Warning, "no transport"},
	} {
		var found check
		checkLiveQueue(&found, &preview.Binding{Name: "jobs", Description: c.described}, c.messages)
		first := found.findings[0]
		if first.Level != c.level || !strings.Contains(first.Message+first.Fix, c.says) {
			t.Errorf("%s: %+v, want a finding that is %s and says %q", name, *first, c.level, c.says)
		}
	}
}

func TestAnErrorsOwnFixIsShownWhole(t *testing.T) {
	for _, c := range []struct {
		err  error
		want Finding
	}{
		{&config.Error{Line: 7, Message: `no table "a; b"`, Fix: "name another"},
			Finding{Line: 7, Message: `no table "a; b"`, Fix: "name another"}},
		{errors.New("it is full; empty it"), Finding{Message: "it is full", Fix: "empty it"}},
	} {
		got := new(check).addError(Failure, c.err)
		if got.Message != c.want.Message || got.Fix != c.want.Fix || got.Line != c.want.Line {
			t.Errorf("%v: %+v", c.err, *got)
		}
	}
}

func TestOnlyAShiftThatAllShowIsAWrongZone(t *testing.T) {
	const hour, minute = time.Hour, time.Minute
	for _, c := range []struct {
		shifts []time.Duration
		want   time.Duration
	}{
		{nil, 0},
		{[]time.Duration{2*hour + minute, 2*hour - minute}, 2 * hour},
		{[]time.Duration{-345 * minute}, -345 * minute},
		{[]time.Duration{2 * hour, 5 * hour}, 0},
		{[]time.Duration{2 * minute}, 0},
		{[]time.Duration{48 * hour, 48 * hour}, 0},
	} {
		if got := commonShift(c.shifts); got != c.want {
			t.Errorf("%v: %s, want %s", c.shifts, got, c.want)
		}
	}
}

func TestAConditionReadsTheSameAsTheServerPrintsIt(t *testing.T) {
	written := conjuncts(`k.operation = 'charge' and tenant IS NOT NULL;`)
	printed := conjuncts(`((("operation")::text = 'charge'::character varying) AND (tenant IS NOT NULL))`)
	if !slices.Equal(written, printed) || len(written) != 2 {
		t.Errorf("%q and %q", written, printed)
	}
}

func TestAMessageContradictsItsIntentionOnlyWhereBothHaveAValue(t *testing.T) {
	in := &dossier.Intention{Params: dossier.Params{Reference: "A",
		Amount: dossier.Money{Minor: 4990, Currency: "EUR", Known: true}}}
	for _, c := range []struct {
		field, value string
		want         bool
	}{
		{"reference", "A", false}, {"reference", "B", true}, {"fingerprint", "x", false},
		{"currency", "eur", false}, {"currency", "usd", true},
		{"amount_minor", "4990", false}, {"amount_minor", "49", true}, {"amount_decimal", "49.90", false},
		{"amount_decimal", "4990", true},
	} {
		if got := differs(c.field, c.value, in); got != c.want {
			t.Errorf("%s %s: %t", c.field, c.value, got)
		}
	}
}
