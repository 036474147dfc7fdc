// Package status measures each flow and judges the alerts. It holds nothing that can write.
package status

// Unit says how an indicator is shown.
type Unit uint8

// The units.
const (
	Things Unit = iota
	Seconds
	Ratio
)

// Name is an indicator's field in JSON and, after "reprise_", its metric.
type Name string

// The indicators of a flow.
const (
	Intentions             Name = "intentions"
	RepeatedKeys           Name = "repeated_keys"
	NeutralisedDuplicates  Name = "neutralised_duplicates"
	DuplicatesLastHour     Name = "duplicates_recent"
	DuplicatesUsualHour    Name = "duplicates_usual"
	ParameterCollisions    Name = "parameter_collisions"
	RefusedCollisions      Name = "refused_collisions"
	OpenDossiers           Name = "open_dossiers"
	OverdueDossiers        Name = "overdue_dossiers"
	ExpiringAuthorisations Name = "expiring_authorisations"
	UnreachableDossiers    Name = "unreachable_dossiers"
	UnaskedDossiers        Name = "unasked_dossiers"
	BlockedIntentions      Name = "blocked_intentions"
	HeldBackCalls          Name = "held_back_calls"
	DoubleEffects          Name = "double_effects"
	OldestMessage          Name = "oldest_message_age_seconds"
	OldestInProgress       Name = "oldest_in_progress_age_seconds"
	OldestUnknown          Name = "oldest_unknown_age_seconds"
	OldestOutboxEvent      Name = "oldest_outbox_event_age_seconds"
	Recoveries             Name = "recoveries"
	ConvergenceMedian      Name = "convergence_median_seconds"
	ConvergenceP95         Name = "convergence_p95_seconds"
	ManualRecoveryRatio    Name = "manual_recovery_ratio"
	LastReconciliation     Name = "last_reconciliation_age_seconds"
)

// Indicator is one figure of a flow.
type Indicator struct {
	Name  Name
	Unit  Unit
	Title string
	Help  string
}

// Indicators lists them in the order in which they are shown.
var Indicators = []Indicator{
	{Intentions, Things, "intentions received", "Intentions that the application still holds."},
	{RepeatedKeys, Things, "repeated keys", "Keys of the kit that came more than once."},
	{NeutralisedDuplicates, Things, "neutralised duplicates", "Repeated calls that the kit answered without a new try."},
	{DuplicatesLastHour, Things, "duplicates, last hour", "Neutralised duplicates of the keys last repeated within the hour."},
	{DuplicatesUsualHour, Things, "duplicates, usual hour", "The hourly mean of the same over the 24 hours before."},
	{ParameterCollisions, Things, "parameter collisions", "Open dossiers whose key was used with different parameters."},
	{RefusedCollisions, Things, "collisions refused", "Calls that the kit refused because their key had other parameters."},
	{BlockedIntentions, Things, "blocked intentions", "Open dossiers that are out of order in their aggregate."},
	{HeldBackCalls, Things, "calls held back", "Calls that the kit held back behind an unresolved intention."},
	{DoubleEffects, Things, "double effects seen", "Open dossiers for which the provider holds more than one effect."},
	{OpenDossiers, Things, "open dossiers", "Dossiers that still need something done."},
	{OverdueDossiers, Things, "past converge_within", "Open dossiers that began longer ago than converge_within."},
	{ExpiringAuthorisations, Things, "authorisations expiring", "Open dossiers whose authorisation lapses within a day."},
	{UnreachableDossiers, Things, "look-up failed", "Open dossiers whose last look-up failed."},
	{UnaskedDossiers, Things, "not looked up yet", "Open dossiers with no stored look-up, and so no class."},
	{OldestMessage, Seconds, "oldest failed message", "Time since the oldest failed message failed; 0 when there is none."},
	{OldestInProgress, Seconds, "oldest in_progress", "Age of the oldest intention that is in_progress; 0 when there is none."},
	{OldestUnknown, Seconds, "oldest unknown", "Age of the oldest intention that is unknown; 0 when there is none."},
	{OldestOutboxEvent, Seconds, "oldest outbox event", "Age of the oldest event that is not delivered; 0 when there is none."},
	{Recoveries, Things, "recoveries, 7 days", "Dossiers that reprise brought to an end in the last 7 days."},
	{ConvergenceMedian, Seconds, "time to converge, median", "Median time from the first try to the end, over those recoveries."},
	{ConvergenceP95, Seconds, "time to converge, p95", "95th percentile of the same."},
	{ManualRecoveryRatio, Ratio, "manual recoveries", "Share of those recoveries that took a replay or a decision."},
	{LastReconciliation, Seconds, "last reconciled", "Time since the last complete pass of a flow that has reconcile_every."},
}

// Values holds what the sources could tell. An indicator that is missing is not available.
type Values map[Name]float64
