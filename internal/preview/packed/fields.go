package packed

import (
	"time"

	"github.com/reprise/reprise/internal/dossier"
	"github.com/reprise/reprise/internal/preview/join"
)

// params is shortest when they equal like.
func (c *coder) params(p, like *dossier.Params) {
	if c.flag(c.packing && *p == *like) {
		*p = *like
		return
	}
	c.text(&p.Reference)
	repeated(c, &p.Account)
	c.text(&p.Fingerprint)
	c.text(&p.CorrelationID)
	c.text(&p.Aggregate)
	c.text(&p.Customer)
	c.text(&p.Parent)
	c.money(&p.Amount)
	number(c, &p.Sequence)
	p.HasSequence = c.flag(p.HasSequence)
}

// intention and message leave out what they have in common with their dossier, which may be the zero one.
func (c *coder) intention(in *dossier.Intention, of *dossier.Dossier) {
	if c.flag(in.Key == of.Key && in.Scope == of.Scope) {
		in.Key = of.Key
		in.Scope = of.Scope
	} else {
		c.text(&in.Key)
		c.text(&in.Scope)
	}
	c.text(&in.Match)
	c.params(&in.Params, &of.Params)
	repeated(c, &in.State)
	repeated(c, &in.Stored)
	c.text(&in.ExternalID)
	repeated(c, &in.Error)
	c.text(&in.Traceparent)
	c.moment(&in.CreatedAt, of.FirstTry)
	c.moment(&in.TouchedAt, in.CreatedAt)
	number(c, &in.TouchedSpan)
	in.HasUpdatedAt = c.flag(in.HasUpdatedAt)
	in.Abandoned = c.flag(in.Abandoned)
	in.HasCommand = c.flag(in.HasCommand)
	in.ExternalIDNull = c.flag(in.ExternalIDNull)
	repeated(c, &in.Invalid)
}

func (c *coder) message(m *dossier.Message, of *dossier.Dossier) {
	c.text(&m.ID)
	repeated(c, &m.Queue)
	repeated(c, &m.Type)
	c.params(&m.Params, &of.Params)
	c.text(&m.KeyAsSpelt)
	c.moment(&m.FailedAt, of.LastTry)
	for i := range length(c, &m.Errors) {
		repeated(c, &m.Errors[i])
	}
	repeated(c, &m.WorkLeft)
	repeated(c, &m.Undecodable)
	repeated(c, &m.CannotRequeue)
	number(c, &m.Tries)
	number(c, &m.Size)
	number(c, &m.Items)
	number(c, &m.Place)
	m.Handled = c.flag(m.Handled)
	m.HasCommand = c.flag(m.HasCommand)
}

func (c *coder) unjoinedMessage(m *join.Message) {
	c.message(&m.Message, &dossier.Dossier{})
	c.text(&m.Key)
	c.text(&m.Scope)
	c.text(&m.Match)
	c.text(&m.Decimal)
	for i := range length(c, &m.OtherKeys) {
		c.text(&m.OtherKeys[i])
	}
	repeated(c, &m.ItemsPath)
	repeated(c, &m.Invalid)
	m.FarAhead = c.flag(m.FarAhead)
}

// A dossier comes in three parts, so that sorting and asking need not unpack all of it.
// Its history and its answer are not packed.

func (c *coder) id(id *dossier.ID) {
	repeated(c, &id.Flow)
	c.text(&id.Scope)
	c.text(&id.Key)
	c.text(&id.Row)
}

// head is what a question to a provider is made from.
func (c *coder) head(d *dossier.Dossier, externalID *string) {
	c.params(&d.Params, &dossier.Params{})
	c.moment(&d.FirstTry, time.Time{})
	c.moment(&d.LastTry, d.FirstTry)
	if c.flag(!d.FirstShown.IsZero()) {
		c.moment(&d.FirstShown, d.LastTry)
	}
	if c.flag(d.OtherTries != dossier.Period{}) {
		c.moment(&d.OtherTries.From, d.FirstTry)
		c.moment(&d.OtherTries.To, d.FirstTry)
	}
	d.NoReference = c.flag(d.NoReference)
	c.text(externalID)
}

func (c *coder) rest(d *dossier.Dossier) {
	if c.flag(d.Intention != nil) {
		c.intention(orNew(&d.Intention), d)
	}
	for i := range length(c, &d.Failed) {
		c.message(orNew(&d.Failed[i]), d)
	}
	for i := range length(c, &d.Live) {
		c.message(orNew(&d.Live[i]), d)
	}
	d.NeedsNoMessage = c.flag(d.NeedsNoMessage)
	c.text(&d.Invalid)
	c.text(&d.SharedWith)
	c.text(&d.IDSharedWith)
	repeated(c, &d.Unseen)
	if c.flag(d.SharedRow != dossier.SharedRow{}) {
		c.sharedRow(&d.SharedRow)
	}
}

func (c *coder) sharedRow(row *dossier.SharedRow) {
	repeated(c, &row.Lead)
	c.text(&row.Live)
	c.moment(&row.Tries.From, time.Time{})
	c.moment(&row.Tries.To, row.Tries.From)
	row.Indeterminate = c.flag(row.Indeterminate)
	repeated(c, &row.OtherProvider)
}

// effects packs what a provider showed for a dossier.
func (c *coder) effects(effects *[]dossier.Effect) {
	for i := range length(c, effects) {
		c.effect(&(*effects)[i])
	}
}

func (c *coder) effect(e *dossier.Effect) {
	c.text(&e.ID)
	repeated(c, &e.Evidence)
	repeated(c, &e.Status)
	c.text(&e.Reference)
	c.money(&e.Amount)
	c.moment(&e.CreatedAt, time.Time{})
	c.moment(&e.ExpiresAt, time.Time{})
	repeated(c, &e.Remark)
	c.text(&e.Customer)
	c.text(&e.Parent)
	c.text(&e.ParentAlias)
	number(c, &e.Placement)
	e.Final = c.flag(e.Final)
	e.Unfunded = c.flag(e.Unfunded)
	e.ByKey = c.flag(e.ByKey)
	if c.flag(e.Joint != nil) {
		joint := orNew(&e.Joint)
		for i := range length(c, &joint.References) {
			c.text(&joint.References[i])
		}
		c.money(&joint.Due)
	}
}

func (c *coder) money(m *dossier.Money) {
	number(c, &m.Minor)
	repeated(c, &m.Currency)
	m.Known = c.flag(m.Known)
}
