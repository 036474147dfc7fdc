// Package scan answers questions from a provider that lists its objects by date, and cannot be trusted to find
// one by reference. It decides what to list, and remembers what it has covered.
//
// # Terms
//
//   - A look is one call of LookUp, on one account.
//   - A dossier's window is the time in which one of its tries could have landed.
//   - Its own time runs from the start of its window to now: the customer may have paid later by another route.
//   - It is paid if it has an effect that took money, in its own time or named by id.
//   - An object is changeable while it is pending, or refused but still payable.
//
// # What a look reads
//
//	account's start          window              two hours ago      now
//	|-------------------|===============|------------------|=========|
//	  search or list,          list        search or list      list
//	  unless it is paid
//
// A search lags, with no promised bound, so it never stands in for the list of a window or of the last two hours.
// Elsewhere the cheaper of the two is taken. A provider that offers no search has all of a dossier's own time
// listed, and nothing before it.
//
// The steps of a look are in (*look).read.
//
// # Invariants
//
//   - A list is complete only when the provider says that no page follows, in whatever order its pages come.
//   - A failure is an answer. It never reads as an absence, and what a failed look left unread is read by the next.
//   - An answer does not depend on the other questions. A long list shows more than a dossier alone would have had
//     read, and that surplus is set aside. There is one exception: where there is no search, an earlier object with
//     the exact reference of an unpaid dossier is reported if it was seen. To hide it could charge the order twice.
//   - Asking again lists only the time since the last look, and reads again only the changeable objects.
//   - Only objects that concern a question are kept.
package scan
