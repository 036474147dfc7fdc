// Package change is the engine: the only code that changes an application's rows or sends it a command.
//
// # Terms
//
// A Change says what to do to one dossier, and holds the case (the dossier with its verdict) that it
// relies on. A Run applies changes a wave at a time. Inside a wave, each change becomes an attempt,
// which the journal records. A send hands a command back to the application, by one of several routes;
// every other change is local. A try is a send that the application may have received. A brake is
// whatever stops a run early: a signal, a halt, or the loss of the run's lock.
//
// # The phases of an attempt
//
//  1. claim           2. look again           3. act           4. follow          5. settle
//     planned ---------> claimed --------------> checked --------> sent -------------> ended ----------> journal
//     |                  |                       |                                    ^
//     | refused, or      | the facts have        | a local change, or                 |
//     | held by another  | changed               | a send that did not leave          |
//     +------------------+-----------------------+------------------------------------+
//
// An attempt that a dead run left open starts again at "sent" or "ended": recovery never sends.
//
// # Invariants
//
//   - The engine does not trust its caller. A change that the verdict does not allow is refused, before
//     the claim and again after the second look (refusal.go).
//   - The journal announces a change, and archives its messages, before anything is changed (claim.go).
//   - Rows are changed only if they are still as they were read, and only by commit (commit.go).
//   - Nothing is done on evidence that is older than ActWithin (act.go).
//   - The journal marks a send before it leaves, and a send leaves at most once (act.go, sender.go).
//   - Whether a send counts as a try depends on its delivery alone (delivery.go).
//   - How a send ended is read from the facts, by a pure table (outcome.go).
package change
