package join

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/reprise/reprise/internal/dossier"
	"github.com/reprise/reprise/internal/intentions"
)

// Message is a queue row, with the fields that say which dossier it belongs to.
type Message struct {
	dossier.Message
	Key, Scope, Match string
	// Decimal is an amount that waits for the intention's currency.
	Decimal string
	// OtherKeys are what other items of the message hold where this one has its key. ItemsPath would read them all.
	OtherKeys []string
	ItemsPath string
	// Invalid says which mapped field is missing or wrong.
	Invalid string
	// FarAhead means that a live message is scheduled to run in more than the flow's converge_within.
	FarAhead bool
}

// Distrust records the first reason why the message cannot be trusted.
func (m *Message) Distrust(why string) { m.Invalid = cmp.Or(m.Invalid, why) }

// IsForALaterPeriod reports whether a live message waits to do the next renewal, say, and so works on no dossier yet.
// That is never true of one that has a key: however late it runs, it will try that key.
func (m *Message) IsForALaterPeriod() bool {
	return m.Key == "" && m.FarAhead && m.Place == dossier.InLiveQueue
}

// AddMessages reads the intentions that the messages point to, and those of otherKeys.
// It then files each message in its dossier.
func (j *Join) AddMessages(ctx context.Context, messages []*Message, otherKeys Names) error {
	if err := j.readOwners(ctx, messages, otherKeys); err != nil {
		return err
	}
	if err := j.distrustUnmappedItems(ctx, messages); err != nil {
		return err
	}
	found, err := j.searchMissing(ctx, messages)
	if err != nil {
		return err
	}
	for _, m := range messages {
		j.respell(m, found)
		if m.Place == dossier.InFailureQueue {
			j.addFailed(m)
		} else {
			j.addLive(m)
		}
	}
	j.explainMissing(found)
	return nil
}

func (j *Join) readOwners(ctx context.Context, messages []*Message, otherKeys Names) error {
	matches := Names{}
	for _, m := range messages {
		if m.Key == "" {
			matches.Add(m.Match)
		}
	}
	if err := j.Read(ctx, "match", matches, intentions.All); err != nil {
		return err
	}
	unread := Names{}
	want := func(key string) {
		// Where there are scopes, a closed row of another scope may have the key too.
		if e := j.find("", key); e == nil || e.Intention == nil || len(j.scopes) > 0 {
			unread.Add(key)
		}
	}
	for _, m := range messages {
		want(m.Key)
	}
	for key := range otherKeys {
		want(key)
	}
	return j.ReadKeys(ctx, unread)
}

// owners lists the dossiers that a message can belong to. A scope that it does not give can be any.
func (j *Join) owners(m *Message) []*entry {
	var owners []*entry
	switch {
	case m.Key == "":
		for _, e := range j.byMatch[m.Match] {
			if m.Scope == "" || e.Scope == m.Scope {
				owners = append(owners, e)
			}
		}
	case m.Scope != "" || len(j.scopes[m.Key]) == 0:
		owners = append(owners, j.entry(dossier.ID{Scope: m.Scope, Key: m.Key}))
	default:
		for _, scope := range append([]string{""}, j.scopes[m.Key]...) {
			if e := j.find(scope, m.Key); e != nil && e.Intention != nil {
				owners = append(owners, e)
			}
		}
	}
	return owners
}

// addLive puts a live message in every dossier that it may be working on.
func (j *Join) addLive(m *Message) {
	if m.IsForALaterPeriod() {
		return
	}
	for _, e := range j.owners(m) {
		e.Live = append(e.Live, &m.Message)
		if other := j.similar(e); other != nil {
			other.Live = append(other.Live, &m.Message)
		}
	}
}

// addFailed puts a failed message in its one dossier, or else in a dossier of its own.
func (j *Join) addFailed(m *Message) {
	owners := j.owners(m)
	if m.Key == "" {
		owners = theOpenOne(owners, m.FailedAt)
	}
	var e *entry
	if len(owners) == 1 {
		e = owners[0]
		e.distrust(m.Invalid)
	} else {
		e = j.entry(dossier.ID{Row: m.Row()})
		e.distrust(cmp.Or(m.Invalid, whyNoOwner(m, len(owners))))
	}
	message, err := withAmount(m, e.Intention)
	if err != nil {
		e.distrust("the message's " + err.Error())
	}
	// Two items of one message can end in one dossier, such as that of the row.
	if m.Items > 1 && slices.ContainsFunc(e.Failed, func(known *dossier.Message) bool { return known.Row() == m.Row() }) {
		e.distrust("two items of its message belong to it")
		return
	}
	e.Failed = append(e.Failed, message)
	if other := j.similar(e); other != nil {
		e.distrust("its key differs only in letter case, dashes or blanks from intention " + other.Key)
	}
}

// theOpenOne narrows the intentions that a failed message matches to the only unfinished one, such as this month's
// renewal. That must be the latest that existed when the message failed, or the message may be another month's.
func theOpenOne(owners []*entry, failedAt time.Time) []*entry {
	open := slices.DeleteFunc(slices.Clone(owners), func(e *entry) bool { return e.State().Final() })
	if len(open) != 1 {
		return owners
	}
	existed := func(e *entry) bool { return !e.Intention.CreatedAt.After(failedAt.Add(dossier.ClockTolerance)) }
	isRival := func(e *entry) bool {
		return e != open[0] && existed(e) && !e.Intention.CreatedAt.Before(open[0].Intention.CreatedAt)
	}
	if !existed(open[0]) || slices.ContainsFunc(owners, isRival) {
		return owners
	}
	return open
}

func whyNoOwner(m *Message, owners int) string {
	switch {
	case m.Key != "":
		return fmt.Sprintf(`key %s has intentions in %d scopes; map "scope" in the queue's fields`, m.Key, owners)
	case m.Match != "":
		return fmt.Sprintf("match %q equals that of %d intentions instead of exactly one", m.Match, owners)
	}
	return ""
}

// withAmount returns the message with its decimal amount in minor units, which takes a currency.
func withAmount(m *Message, in *dossier.Intention) (*dossier.Message, error) {
	if m.Decimal == "" {
		return &m.Message, nil
	}
	currency := m.Amount.Currency
	if currency == "" && in != nil {
		currency = in.Amount.Currency
	}
	priced := m.Message
	var err error
	priced.Amount, err = dossier.ParseDecimal(m.Decimal, currency)
	return &priced, err
}
