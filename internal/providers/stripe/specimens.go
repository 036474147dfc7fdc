package stripe

import (
	"context"
	"errors"
	"fmt"
	"net/url"
	"os"
	"slices"
	"strconv"

	"github.com/reprise/reprise/internal/config"
	"github.com/reprise/reprise/internal/form"
	"github.com/reprise/reprise/internal/providers"
	"github.com/reprise/reprise/internal/providers/fetch"
)

// compare is the answer that lets init read from Stripe. Without it, init makes no request.
const compare = "compare"

// askOrCompare writes "reference": what the user says, or what a comparison with the intentions finds.
func askOrCompare(page *form.Page, question form.Question, site providers.Site, options Options) {
	help := question.Help
	checkPlace := question.Check
	question.Name = "reference"
	question.Help += fmt.Sprintf(` With "%s", init reads the latest %d payments to find out.`, compare, pageSize)
	question.Check = func(answer string) error {
		if answer == compare {
			return nil
		}
		return checkPlace(answer)
	}
	if os.Getenv("STRIPE_API_KEY") != "" {
		question.Suggested = compare
	}
	place := page.Ask(question)
	switch place {
	case "":
		help += " init finds it with --reference " + compare + "."
	case compare:
		var note string
		place, note = site.Locate(options.readSpecimens)
		if place == "" {
			note += " " + help
		}
		help = note
	}
	page.Set("reference", place, help)
}

// readSpecimens reads the account's newest page, with the key in STRIPE_API_KEY.
func (o Options) readSpecimens(ctx context.Context) ([]providers.Specimen, error) {
	if os.Getenv("STRIPE_API_KEY") == "" || o.Account == "" {
		return nil, errors.New("it needs the account, and a key in STRIPE_API_KEY")
	}
	// Any reference will do, since every place is read.
	block, err := config.ParseBlock(fmt.Appendf(nil,
		"api_key: ${STRIPE_API_KEY}\naccount: %s\nmode: %s\nobject: %s\nbase_url: %s\nreference: metadata.any",
		o.Account, o.Mode, o.Object, form.Scalar(o.BaseURL)))
	if err != nil {
		return nil, err
	}
	configured, err := New(block, providers.Env{})
	if err != nil {
		return nil, err
	}
	p := configured.(*provider)
	link := p.client.Link()
	link.Begin()
	s := newSource(p, link, p.Account)
	if err := s.Check(ctx); err != nil {
		return nil, err
	}
	body, err := s.get(ctx, "", url.Values{"limit": {strconv.Itoa(pageSize)}}, "data.")
	if err != nil {
		return nil, err
	}
	return s.specimens(body)
}

// referencePlaces are the parts of an object that can hold a reference.
type referencePlaces struct {
	ID                string            `json:"id"`
	Metadata          map[string]string `json:"metadata"`
	Description       string            `json:"description"`
	ClientReferenceID string            `json:"client_reference_id"`
	TransferGroup     string            `json:"transfer_group"`
}

func (s *source) specimens(body []byte) ([]providers.Specimen, error) {
	var list struct {
		Data []referencePlaces `json:"data"`
	}
	page, err := s.readPage(body, false)
	if err == nil {
		err = fetch.Decode(body, &list)
	}
	if err != nil {
		return nil, err
	}
	var found []providers.Specimen
	for _, effect := range page.Effects {
		i := slices.IndexFunc(list.Data, func(o referencePlaces) bool { return o.ID == effect.ID })
		if i < 0 {
			continue
		}
		o := list.Data[i]
		fields := map[string]string{
			"description": o.Description, "client_reference_id": o.ClientReferenceID, "transfer_group": o.TransferGroup,
		}
		places := map[string]string{}
		for _, field := range s.kind.fields {
			places[field] = fields[field]
		}
		for key, value := range o.Metadata {
			places["metadata."+key] = value
		}
		found = append(found, providers.Specimen{ID: effect.ID, Amount: effect.Amount, Places: places})
	}
	return found, nil
}
