// Package preview reads a flow's sources, joins them into dossiers, and judges them. It holds nothing that can write.
//
// # Terms
//
//   - Sources are the flows with their readers: intentions, queues, providers and the journal.
//   - A View is what one command has read of them. It caches the queues' rows and the providers' sessions.
//   - A Case is a dossier with its flow and its verdict.
//   - The first look (Judge, Each, Find) starts from everything that may be open, and reports a Selection.
//   - The second look (Refresh) starts from given cases, just before a change, and reads only what bears on them.
//   - A bundle is the dossiers that share failed messages, as the payments of one job do (bundle.go).
//   - A neighbour is a dossier that bears on another's verdict, through their aggregate or their reference.
//
// # The path of a look
//
// The two looks differ only in the rows that they start from. After that they run the same code:
//
//	first_look.go, pages.go ─┐
//	                         ├─> join ─> assemble.go ─> batch.go: ask, then judge ─> classify
//	second_look.go ──────────┘
//
// Package join files intentions and messages under their keys. assemble.go adds the journal's history, and shared.go
// says who shares a reference. A batch holds the dossiers, packed, while each provider gets all its questions at once
// (ask.go). Those of one aggregate are then judged in order (order.go), and the others alone.
//
// A run looks again for each wave. Under InWaves, such a look lists only the tail of a queue (queue_tail.go), and reads
// only the start of an aggregate (reach.go).
//
// # Invariants
//
//   - Queues are read before intentions, and both before the provider. A worker that finishes between two reads
//     then shows in the later one.
//   - A selection narrows what is reported, and never hides a neighbour.
//   - On rows that have not changed, the second look gives the verdict of the first.
//   - No payload is kept, and the first look unpacks only one page of rows at a time.
//
// # Adding a fact
//
// A field of a dossier, an intention or a message needs one line in packed/fields.go. Messages are read in message.go,
// and derived values are set in join.Complete. A question is made in one place, Flow.question. Histories and answers
// are not packed, and need nothing.
package preview
