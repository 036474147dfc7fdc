// Package audit is the record of what reprise did. It lives in schema "reprise" of a PostgreSQL database that all
// operators share.
//
// # Terms
//
// A run is one command that changes something. It is alive for as long as its database session holds an advisory lock
// on its id. There is no heartbeat, so an operator who is only paused is never taken for dead.
//
// An attempt is one dossier's part in a run. Its intent says what the change relied on and what it will do. Its result
// says how it ended. The holder is the run that may act on it: at first its own run, later one that recovers it.
//
// An entry is one line of the chain. Its hash covers its text and the hash before it, so no entry can be edited or
// removed unseen.
//
// An entry about a run or an attempt also carries a seal: the digest of that row. Verify compares the two.
//
// The archive holds the bytes of messages and the texts of errors, each under its SHA-256. Entries name only that hash,
// so a purge can erase the bytes and leave the chain whole.
//
// A history is what all the attempts on one dossier add up to. It is the only part of the record that verdicts read.
//
// # The life of an attempt
//
//	Claim --> open -- MarkSent --> open, may have been sent -- Settle --> settled
//
// If its run dies while it is open, another run calls Adopt, then Settle.
// Amend announces a further change while the attempt is open.
//
// # Invariants
//
//   - A dossier has at most one open attempt. A unique index enforces it.
//   - An attempt, the messages that it touches and the entry that announces it are committed together, before the
//     application's rows change.
//   - Only the holder can mark a send, and not during a halt. One statement checks both and makes the mark.
//   - Entries, halts and approvals are only ever added. A finished run and a settled attempt are frozen.
//   - No lock that a halt needs is held while the server waits for a client. See write.go.
//   - The JSON of Entry, Intent and Result is stored. Fields may be added; none may be renamed or change its meaning.
//
// Every date comes from the database's clock, so that operators' clocks need not agree.
package audit
