// Package unasked keeps the prompt library from asking the terminal for its colours as the program
// starts, which stalls every command for five seconds on a terminal that does not answer.
//
// The library skips the question when TERM starts with "screen". This package imports only os, so it
// is initialised before the library is; the importer calls Restore from its own init.
package unasked

import "os"

var term, hadTerm = os.LookupEnv("TERM")

func init() { _ = os.Setenv("TERM", "screen") }

// Restore gives TERM its value back.
func Restore() {
	if hadTerm {
		_ = os.Setenv("TERM", term)
	} else {
		_ = os.Unsetenv("TERM")
	}
}
