package doctor

import (
	"cmp"
	"context"
	"slices"
	"time"

	"github.com/reprise/reprise/internal/dossier"
	"github.com/reprise/reprise/internal/preview"
	"github.com/reprise/reprise/internal/sqldb"
)

const (
	// Zones differ by whole quarters of an hour, and by 26 hours at most.
	zoneStep = 15 * time.Minute
	maxShift = 26 * time.Hour
	// futureSlack is how far ahead preview lets a date be.
	futureSlack = 5 * time.Minute
)

// date notes by how much an intention's tries miss the provider's date for its effect: 0 when they hold it.
func (r *records) date(in *dossier.Intention, effect dossier.Effect) {
	at := effect.CreatedAt
	if !at.IsZero() {
		r.shifts = append(r.shifts, max(in.CreatedAt.Sub(at), 0)+min(in.TouchedAt.Sub(at), 0))
	}
}

// commonShift is the shift that all of shifts show, give or take a few minutes, or 0. A customer's delay differs
// each time.
func commonShift(shifts []time.Duration) time.Duration {
	if len(shifts) == 0 {
		return 0
	}
	shift := shifts[0].Round(zoneStep)
	if shift.Abs() > maxShift || slices.ContainsFunc(shifts,
		func(other time.Duration) bool { return (other - shift).Abs() > 3*time.Minute }) {
		return 0
	}
	return shift
}

const wrongZoneFix = `set "timezone" to the zone in which the application writes these dates; ` +
	"a wrong one makes a look-up miss the payment"

// timeZone looks for signs that dates with no zone are read in the wrong one.
func (f *flowDoctor) timeZone(ctx context.Context, c *check) error {
	cfg := f.app.Config
	witness := ""
	if f.records != nil {
		latest, err := f.latest(ctx)
		if err != nil {
			return err
		}
		if f.compareDates(c) {
			witness = ", and the intentions' dates agree with the provider's"
		}
		if ahead := time.Until(latest); ahead > futureSlack {
			c.add(Failure, "an intention is dated %s in the future", duration(ahead.Round(time.Minute))).
				fix(wrongZoneFix).at(cfg.Source.At("timezone"))
		}
	}
	for _, b := range f.Bindings {
		c.queueZone(f, b, cmp.Or(b.Timezone.Location, cfg.Timezone.Location))
	}
	if f.records != nil || len(f.messages) > 0 {
		c.otherwise("no date is in the future%s", witness)
	}
	return nil
}

// compareDates adds a finding if the intentions are all dated the same time away from their payments.
// It reports whether one of them shows, on the contrary, that the zone is right.
func (f *flowDoctor) compareDates(c *check) (agree bool) {
	shifts := f.records.shifts
	p := f.probes[f.Provider]
	// A statement may give only the day, so one of its dates shows nothing.
	if p == nil || (p.Fixed && len(shifts) < 2) {
		return false
	}
	shift := commonShift(shifts)
	if shift == 0 {
		return slices.ContainsFunc(shifts, func(shift time.Duration) bool { return shift.Abs() < futureSlack })
	}
	level := Failure
	if len(shifts) == 1 {
		level = Warning
	}
	c.add(level, "the intentions are dated %s than their payments at the provider", later(shift)).
		fix(wrongZoneFix).at(f.app.Config.Source.At("timezone"))
	return false
}

// latest is the latest date of any intention.
func (f *flowDoctor) latest(ctx context.Context) (time.Time, error) {
	r := f.records
	text, err := sqldb.Value(ctx, f.db, "SELECT max("+f.db.Dialect().Quote(r.Columns["created_at"].Name)+
		") FROM "+r.From+" WHERE "+r.Where, nil)
	// What is not a date is the states check's to report.
	if created, _, _ := sqldb.ParseTime(text, f.app.Config.Timezone.Location); created.After(r.last) {
		return created, err
	}
	return r.last, err
}

func (c *check) queueZone(f *flowDoctor, b *preview.Binding, zone *time.Location) {
	var shifts []time.Duration
	var ahead time.Duration
	for _, m := range f.messages[b] {
		ahead = max(ahead, time.Until(m.FailedAt))
		if !m.Stamped.IsZero() && zone != nil {
			shifts = append(shifts, m.Shift(zone))
		}
	}
	fix := cmp.Or(b.Description.WrongZone, `give the queue its own "timezone"`)
	switch shift := commonShift(shifts); {
	case shift != 0:
		c.add(Failure, "read in %s, the rows of %s are dated %s than their own stamps", zone, b.Name, later(shift)).
			fix("%s", fix).at(b.Source.At("timezone"))
	case ahead > futureSlack:
		c.add(Failure, "a message of %s failed %s in the future", b.Name, duration(ahead.Round(time.Minute))).
			fix(`set "timezone", here or at the top, to the zone in which the queue is written`).
			at(b.Source.At("timezone"))
	}
}

func later(shift time.Duration) string {
	if shift < 0 {
		return duration(shift) + " earlier"
	}
	return duration(shift) + " later"
}
