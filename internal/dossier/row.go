package dossier

// Unseen says why a dossier with no intention may have one all the same. It is "" when the row is really missing.
type Unseen string

// The reasons why a row is not seen.
const (
	// ExcludedByWhere means that the table has the row, and the flow's "where" leaves it out.
	ExcludedByWhere Unseen = "where"
	// BehindRowSecurity means that row-level security may hide the row from reprise's role.
	BehindRowSecurity Unseen = "row-security"
)

// SharedRow is what other flows that read a dossier's intention show of it. One row is one effect, so only one of
// the flows acts on it at a time: the lead. The zero value means that no other flow reads the row.
type SharedRow struct {
	// Lead names the lead flow, unless that is the dossier's own.
	Lead string
	// Live names a live message of another flow.
	Live string
	// Tries spans the failures of the other flows' messages.
	Tries Period
	// Indeterminate means that another flow has an error after which the effect can still appear.
	Indeterminate bool
	// OtherProvider names a flow that asks another provider, when no message says which of the two was tried.
	OtherProvider string
}

// OrphanRow is the Row of a dossier that stands for an object at the provider, and has that object's id as its key.
const OrphanRow = "provider"

// IsOrphan reports whether the dossier is that of an object which no row accounts for.
func (id ID) IsOrphan() bool { return id.Row == OrphanRow && id.Key != "" }

// LooksAbandoned reports whether the flow takes the row for a checkout that the customer left, and nothing shows a try.
func (d *Dossier) LooksAbandoned() bool {
	if d.Intention == nil || !d.Intention.Abandoned || d.State().Final() {
		return false
	}
	return len(d.Failed) == 0 && len(d.Live) == 0 && d.Past().Replays == 0 && !d.Past().Unfinished
}
