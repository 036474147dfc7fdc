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
