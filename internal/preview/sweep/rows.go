package sweep

import (
	"cmp"
	"context"
	"slices"

	"github.com/reprise/reprise/internal/dossier"
	"github.com/reprise/reprise/internal/intentions"
	"github.com/reprise/reprise/internal/preview"
	"github.com/reprise/reprise/internal/preview/join"
)

// row is an intention of one flow.
type row struct {
	flow *preview.Flow
	*dossier.Intention
}

func (r row) id() dossier.ID { return dossier.ID{Flow: r.flow.Name, Scope: r.Scope, Key: r.Key} }

// rowIndex holds the intentions that some objects of an account may be for.
type rowIndex struct {
	byID, byReference, byParent map[string][]row
}

// readRows reads, in each flow, the intentions that have the reference, the id or the parent of one of the objects.
func readRows(ctx context.Context, flows []*preview.Flow, account string, objects []dossier.Effect) (*rowIndex, error) {
	index := &rowIndex{byID: map[string][]row{}, byReference: map[string][]row{}, byParent: map[string][]row{}}
	references := join.Names{}
	for _, object := range objects {
		addStorable(references, object.Reference)
	}
	for _, flow := range flows {
		found, err := flow.IntentionsWith(ctx, references)
		if err != nil {
			return nil, err
		}
		for _, d := range found {
			if reference := cmp.Or(d.Reference, d.Key); d.Account == account {
				index.byReference[reference] = append(index.byReference[reference], row{flow, d.Intention})
			}
		}
	}
	// Those other columns seldom have an index, so they are searched only for what is left.
	ids := join.Names{}
	parents := join.Names{}
	for _, object := range objects {
		if len(index.claiming(object)) == 0 {
			addStorable(ids, object.ID)
			addStorable(parents, object.Parent, object.ParentAlias)
		}
	}
	for _, flow := range flows {
		err := flow.Records.By(ctx, "external_id", ids.List(), intentions.All, func(in *dossier.Intention) {
			index.byID[in.ExternalID] = append(index.byID[in.ExternalID], row{flow, in})
		})
		if err != nil {
			return nil, err
		}
		err = flow.Records.By(ctx, "parent", parents.List(), intentions.All, func(in *dossier.Intention) {
			index.byParent[in.Parent] = append(index.byParent[in.Parent], row{flow, in})
		})
		if err != nil {
			return nil, err
		}
	}
	return index, nil
}

func addStorable(names join.Names, values ...string) {
	for _, value := range values {
		if dossier.Storable(value) {
			names.Add(value)
		}
	}
}

// claiming lists the rows that have an object's id, or else its reference.
func (x *rowIndex) claiming(object dossier.Effect) []row {
	if rows := x.byID[object.ID]; len(rows) > 0 {
		return rows
	}
	if object.Reference != "" && object.Placement == dossier.Kept {
		return x.byReference[object.Reference]
	}
	return nil
}

// resembling lists the rows that a refund with no tag may be for: those of its payment and amount that store no id.
func (x *rowIndex) resembling(object dossier.Effect) []row {
	rows := slices.Concat(x.byParent[object.Parent], x.byParent[object.ParentAlias])
	return slices.DeleteFunc(rows, func(r row) bool {
		return r.ExternalID != "" || r.State == dossier.FailedFinal || object.Amount.Differs(r.Amount)
	})
}

// readKnownPayments finds the objects' parents that an intention of any flow names, as its effect or as its parent.
func readKnownPayments(ctx context.Context, flows []*preview.Flow, objects []*dossier.Effect) (join.Names, error) {
	parents := join.Names{}
	for _, object := range objects {
		addStorable(parents, object.Parent, object.ParentAlias)
	}
	known := join.Names{}
	note := func(in *dossier.Intention) {
		known.Add(in.ExternalID)
		known.Add(in.Parent)
	}
	for _, flow := range flows {
		if flow.Records == nil || len(parents) == 0 {
			continue
		}
		for _, column := range []string{"external_id", "parent"} {
			if err := flow.Records.By(ctx, column, parents.List(), intentions.All, note); err != nil {
				return nil, err
			}
		}
	}
	return known, nil
}
