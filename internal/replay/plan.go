package replay

import (
	"bufio"
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"slices"
	"time"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/reprise/reprise/internal/audit"
	"github.com/reprise/reprise/internal/dossier"
	"github.com/reprise/reprise/internal/preview"
)

const (
	planFormat   = 1
	maxPlanBytes = 512 << 20
)

// Plan is a reviewed list of replays, bound to its database and to the facts that it saw.
type Plan struct {
	Format    int       `json:"reprise_plan"`
	Database  string    `json:"database"`    // for people; it varies with how one connects
	Identity  string    `json:"database_id"` // what binds the plan
	CreatedAt time.Time `json:"created_at"`
	Author    string    `json:"author"`
	Dossiers  []Planned `json:"dossiers"`
	// Digest covers everything above. Approvals name it.
	Digest string `json:"digest"`
}

// Planned is one dossier of a plan.
type Planned struct {
	dossier.ID
	Reference string        `json:"reference"`
	Amount    string        `json:"amount,omitempty"`
	Code      dossier.Code  `json:"code"`
	Facts     dossier.Facts `json:"facts"`
}

func planned(c *preview.Case) Planned {
	return Planned{ID: c.ID, Reference: c.Reference, Amount: c.Amount.String(), Code: c.Verdict.Code, Facts: c.Facts()}
}

// Seal fills a plan with the cases, and with its digest. The other fields must be set before.
func (p *Plan) Seal(cases []*preview.Case) {
	p.Format = planFormat
	p.Dossiers = make([]Planned, len(cases))
	for i, c := range cases {
		p.Dossiers[i] = planned(c)
	}
	p.Digest = p.digest()
}

func (p Plan) digest() string {
	p.Digest = ""
	text, _ := json.Marshal(p) // strings, numbers and a date that was parsed always encode
	return audit.Hash(text)
}

// Write saves the plan as JSON that a person can review.
func (p *Plan) Write(w io.Writer) error {
	encoder := json.NewEncoder(w)
	encoder.SetIndent("", "  ")
	return encoder.Encode(p)
}

const remake = `; write one with "reprise preview --out plan.json"`

const (
	errNotAPlan     = Refusal("the file is not a plan, or is damaged" + remake)
	errPlanTooLarge = Refusal("the file is larger than 512 MiB, so it is not a plan" + remake)
)

// readPlanText refuses a file by its size before it reads any of it, and a stream by how it starts.
func readPlanText(r io.Reader) ([]byte, error) {
	if file, ok := r.(fs.File); ok {
		if info, err := file.Stat(); err == nil && info.Size() > maxPlanBytes {
			return nil, errPlanTooLarge
		}
	}
	text := bufio.NewReader(transform.NewReader(r, unicode.BOMOverride(transform.Nop)))
	start, err := text.Peek(text.Size())
	if err != nil && !errors.Is(err, io.EOF) {
		return nil, err
	}
	if !bytes.HasPrefix(bytes.TrimSpace(start), []byte("{")) {
		return nil, errNotAPlan
	}
	data, err := io.ReadAll(io.LimitReader(text, maxPlanBytes+1))
	if len(data) > maxPlanBytes {
		return nil, errPlanTooLarge
	}
	return data, err
}

// ReadPlan refuses what is not a plan, and a plan that was edited.
func ReadPlan(r io.Reader) (*Plan, error) {
	data, err := readPlanText(r)
	if err != nil {
		return nil, err
	}
	var plan Plan
	if err := json.Unmarshal(data, &plan); err != nil || plan.Format == 0 {
		return nil, errNotAPlan
	}
	if plan.Format > planFormat {
		return nil, Refusal(fmt.Sprintf("the plan has format %d, newer than this reprise reads; upgrade reprise", plan.Format))
	}
	strict := json.NewDecoder(bytes.NewReader(data))
	strict.DisallowUnknownFields()
	if strict.Decode(&Plan{}) != nil || plan.Digest != plan.digest() {
		return nil, Refusal("the plan was edited after it was written; to replay part of it, add --key or --limit, or else" + remake[1:])
	}
	return &plan, nil
}

// CheckDatabase refuses a plan that was made on another database.
func (p *Plan) CheckDatabase(identity, name string) error {
	if p.Identity != identity {
		return Refusal(fmt.Sprintf("the plan was made for another database (%s), not for %s; make a new one here", p.Database, name))
	}
	return nil
}

// Selection narrows s to the plan's dossiers.
func (p *Plan) Selection(s preview.Selection) preview.Selection {
	ids := make(map[dossier.ID]bool, len(p.Dossiers))
	var flows []string
	for _, d := range p.Dossiers {
		ids[d.ID] = true
		if !slices.Contains(flows, d.Flow) {
			flows = append(flows, d.Flow)
		}
	}
	if len(s.Flows) == 0 {
		s.Flows = flows
	}
	s.Only = func(c *preview.Case) bool { return ids[c.ID] }
	return s
}

// Dropped is a dossier that has left a plan.
type Dropped struct {
	dossier.ID
	Why string `json:"why"`
}

// Shrink keeps the cases that are still as the plan saw them. A plan can shrink, never grow.
func (p *Plan) Shrink(cases []*preview.Case) (kept []*preview.Case, dropped []Dropped) {
	now := make(map[dossier.ID]*preview.Case, len(cases))
	for _, c := range cases {
		now[c.ID] = c
	}
	for _, was := range p.Dossiers {
		switch c := now[was.ID]; {
		case c == nil:
			dropped = append(dropped, Dropped{was.ID, "it is no longer open, or not in the selection"})
		case c.Past().HeldBy != "":
			dropped = append(dropped, Dropped{was.ID, "it is held by " + c.Past().HeldBy})
		case !c.Is(dossier.Replayable):
			dropped = append(dropped, Dropped{was.ID, "it is now " + string(c.Verdict.Code)})
		case planned(c) != was:
			dropped = append(dropped, Dropped{was.ID, "its facts have changed since the plan was made"})
		default:
			kept = append(kept, c)
		}
	}
	return kept, dropped
}

// Total counts the plan's dossiers and sums their money.
func (p *Plan) Total() dossier.Totals {
	var total dossier.Totals
	for _, d := range p.Dossiers {
		amount, _ := dossier.ParseMoney(d.Amount) // a dossier with no amount adds none
		total.Add(amount)
	}
	return total
}
