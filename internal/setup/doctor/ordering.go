package doctor

import "context"

// ordering warns when what one scope has applied could pass for another's.
func (f *flowDoctor) ordering(ctx context.Context, c *check) error {
	scoped, err := f.HasOwnScopes(ctx)
	if err != nil || !scoped {
		return err
	}
	hasScope, err := f.app.Sources.AppliedHasScope(ctx, f.Flow)
	if err != nil {
		return err
	}
	if hasScope {
		c.otherwise(`"ordering.applied" gives the scope of each aggregate`)
		return nil
	}
	c.add(Warning, `the flow maps "scope" and "ordering.applied" does not, so an aggregate that several scopes use supersedes nothing`).
		fix(`add a column "AS scope" to the query`).at(f.Source.At("ordering", "applied"))
	return nil
}
