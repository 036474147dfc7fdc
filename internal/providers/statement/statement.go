// Package statement reads an export, CSV or .xlsx, in place of a provider that cannot be asked.
package statement

import (
	"cmp"
	"path/filepath"
	"regexp"
	"strings"
	"time"
	"unicode/utf8"

	"golang.org/x/text/encoding/htmlindex"

	"github.com/reprise/reprise/internal/clock"
	"github.com/reprise/reprise/internal/config"
	"github.com/reprise/reprise/internal/dossier"
	"github.com/reprise/reprise/internal/providers"
	"github.com/reprise/reprise/internal/sheet"
)

// Options is the provider's block.
type Options struct {
	// File is one path, or a list of paths that together cover the period.
	File config.Strings `yaml:"file"`
	// Covers is the period of which the export holds every payment. Too wide, it allows a second
	// effect. Without it, nothing is proven absent.
	Covers *Covers `yaml:"covers"`
	// MaxAge is how long after the end of its period an export still proves an absence. Default 3d.
	// Too long, it allows a second effect for an order that was paid another way since.
	MaxAge config.Duration `yaml:"max_age"`
	// Sheet names the sheet of a workbook that has several.
	Sheet    string   `yaml:"sheet"`
	Columns  Columns  `yaml:"columns"`
	Statuses Statuses `yaml:"statuses"`
	// ReferencePattern finds the references in a free-text column: its first group, or its whole match.
	ReferencePattern string `yaml:"reference_pattern"`
	// Currency stands in for a missing currency column.
	Currency string `yaml:"currency"`
	// Sign is that of an effect's amount: positive (the default) or negative. The other is a reversal.
	Sign string `yaml:"sign"`
	// Timezone is that of dates that carry none. Default: the configuration's.
	Timezone config.Zone `yaml:"timezone"`
	// DateOrder (dmy, mdy or ymd), Decimal ("." or ",") and Delimiter are needed only when the file
	// does not show them.
	DateOrder string `yaml:"date_order"`
	Decimal   string `yaml:"decimal"`
	Delimiter string `yaml:"delimiter"`
	// Encoding is that of a file with no byte-order mark. Default utf-8.
	Encoding string `yaml:"encoding"`
	// KeyLifetime is how long the provider remembers an idempotency key. Default: unknown.
	KeyLifetime config.Duration `yaml:"key_lifetime"`
	// Filter is by column heading.
	providers.Filter `yaml:",inline"`
}

// Covers is a period. A date with no time stands for that whole day.
type Covers struct {
	From string `yaml:"from"`
	To   string `yaml:"to"`
}

// Columns gives the headings. Only Reference is required.
type Columns struct {
	Reference string `yaml:"reference"`
	// ID joins the rows of one payment. Without it, each row is a payment.
	ID string `yaml:"id"`
	// Status may be left out when every row is a success, as on a bank statement.
	Status        string `yaml:"status"`
	AmountDecimal string `yaml:"amount_decimal"`
	AmountMinor   string `yaml:"amount_minor"`
	Currency      string `yaml:"currency"`
	CreatedAt     string `yaml:"created_at"`
	// Time completes CreatedAt, when the time of day has a column of its own.
	Time string `yaml:"time"`
	// Timezone holds the zone of each row's date. Default: the column headed "Time Zone", if there is one.
	Timezone string `yaml:"timezone"`
	// Customer and Parent rule out look-alikes.
	Customer string `yaml:"customer"`
	Parent   string `yaml:"parent"`
}

func (c Columns) hasAmount() bool { return c.AmountDecimal != "" || c.AmountMinor != "" }

// Statuses adds the rows that say nothing about a payment, such as fees and payouts.
type Statuses struct {
	providers.Statuses `yaml:",inline"`
	Ignored            config.Strings `yaml:"ignored"`
}

const defaultMaxAge = 3 * 24 * time.Hour

type provider struct {
	Options
	paths    []string
	period   dossier.Period
	maxAge   time.Duration
	meanings providers.Meanings
	pattern  *regexp.Regexp
	zone     *time.Location
	format   sheet.Format
	clock    clock.Clock
}

// New checks the block. It does not open the file.
func New(block config.Block, env providers.Env) (providers.Provider, error) {
	p := &provider{clock: env.Clock, maxAge: defaultMaxAge}
	if err := block.Decode(&p.Options); err != nil {
		return nil, err
	}
	if !block.At("max_age").IsZero() {
		p.maxAge = time.Duration(p.MaxAge)
	}
	p.zone = cmp.Or(p.Timezone.Location, env.Zone)
	for _, path := range p.File {
		if !filepath.IsAbs(path) {
			path = filepath.Join(env.Dir, path)
		}
		p.paths = append(p.paths, path)
	}
	checks := []func(config.Block) error{p.checkColumns, p.checkStatuses, p.checkSpelling, p.checkPeriod, p.Filter.Check}
	for _, check := range checks {
		if err := check(block); err != nil {
			return nil, err
		}
	}
	return p, nil
}

func (p *provider) checkColumns(block config.Block) (err error) {
	p.Currency, err = dossier.ParseCurrency(p.Currency)
	if err != nil {
		return block.At("currency").Errorf("%v", err)
	}
	if p.ReferencePattern != "" {
		p.pattern, err = regexp.Compile(p.ReferencePattern)
		if err != nil {
			return block.At("reference_pattern").Errorf("%v", err)
		}
	}
	c := p.Columns
	at := block.At("columns")
	switch {
	case len(p.File) == 0:
		return block.Errorf(`a statement needs "file", the path of the CSV export`)
	case c.Reference == "":
		return at.Errorf(`"columns" needs "reference", with the heading of the column that holds it`)
	case c.AmountDecimal != "" && c.AmountMinor != "":
		return at.Errorf(`map "amount_minor" or "amount_decimal", not both`)
	case c.AmountDecimal != "" && c.Currency == "" && p.Currency == "":
		return at.Errorf(`"amount_decimal" needs a "currency" column, or the provider's "currency: EUR"`)
	case c.Time != "" && c.CreatedAt == "":
		return at.Errorf(`"time" goes with "created_at", the column of the date`)
	case c.Timezone != "" && c.CreatedAt == "":
		return at.Errorf(`"timezone" goes with "created_at", the column of the date`)
	}
	return nil
}

func (p *provider) checkStatuses(block config.Block) (err error) {
	at := block.At("statuses")
	if p.Columns.Status == "" {
		if !at.IsZero() {
			return at.Errorf(`"statuses" needs "status" under "columns"`)
		}
		p.meanings = providers.Meanings{"": dossier.Produced}
		return nil
	}
	p.meanings, err = p.Statuses.Meanings(at)
	if err != nil {
		return err
	}
	return p.meanings.Add(at, providers.Ignored, p.Statuses.Ignored)
}

func (p *provider) checkSpelling(block config.Block) (err error) {
	p.format.Encoding, err = htmlindex.Get(cmp.Or(p.Encoding, "utf-8"))
	if err != nil {
		return block.At("encoding").Errorf(
			"%q is not an encoding; write a name such as utf-8, windows-1252 or utf-16le", p.Encoding)
	}
	p.DateOrder = strings.ToLower(p.DateOrder)
	p.Sign = strings.ToLower(p.Sign)
	p.format.Delimiters = []rune(cmp.Or(strings.NewReplacer("tab", "\t", `\t`, "\t").Replace(p.Delimiter), sheet.UsualDelimiters))
	isOneCharacter := len(p.format.Delimiters) == 1 &&
		!strings.ContainsAny(p.Delimiter, "\x00\"\r\n"+string(utf8.RuneError))
	switch {
	case p.DateOrder != "" && p.DateOrder != "dmy" && p.DateOrder != "mdy" && p.DateOrder != "ymd":
		return block.At("date_order").Errorf(`"date_order" is dmy, mdy or ymd`)
	case p.Decimal != "" && p.Decimal != "." && p.Decimal != ",":
		return block.At("decimal").Errorf(`"decimal" is "." or ",", with the quotes`)
	case p.Sign != "" && p.Sign != "positive" && p.Sign != "negative":
		return block.At("sign").Errorf(`"sign" is positive or negative`)
	case p.Delimiter != "" && !isOneCharacter:
		return block.At("delimiter").Errorf(`"delimiter" is one character in quotes, such as ";", or the word tab`)
	}
	return nil
}

func (p *provider) checkPeriod(block config.Block) error {
	if p.Covers == nil {
		return nil
	}
	bound := func(key, text string) (date, error) {
		d, err := readDate(text, p.DateOrder, p.zone)
		switch {
		case text == "" || d.doubt != 0:
			return d, block.At("covers", key).Errorf(`"covers" needs %q, written as 2026-12-31 or 2026-12-31 18:00`, key)
		case err != nil:
			return d, block.At("covers", key).Errorf("%v", err)
		}
		return d, nil
	}
	from, err := bound("from", p.Covers.From)
	if err != nil {
		return err
	}
	to, err := bound("to", p.Covers.To)
	if err != nil {
		return err
	}
	// An hour that occurs twice makes the period shorter, never longer.
	p.period = dossier.Period{From: from.late(0), To: to.at[0]}
	if from.wholeDay {
		p.period.From = from.at[0]
	}
	if to.wholeDay {
		p.period.To = to.late(0)
	}
	if !p.period.From.Before(p.period.To) {
		return block.At("covers").Errorf(`"from" must come before "to"`)
	}
	return nil
}

func (p *provider) Info() providers.Info {
	return providers.Info{Title: "statement " + filepath.Base(p.File[0]), KeyLifetime: time.Duration(p.KeyLifetime)}
}

func (p *provider) Session() providers.Session { return &session{provider: p} }
