// Package report turns what commands found and did into JSON Lines, HTML pages and CSV files. It also
// has the wording that every front end shares: counts, sums of money, times, and what to type next.
//
// It imports no terminal library, so a server can use it. Package term draws tables and prompts on top of it.
//
// Much of what it writes is someone else's text: keys, references, errors. Each format has one function that
// keeps such text inert: Safe for terminals and pages, Line for JSON, cell for spreadsheets, Quote for a shell.
package report
