package main

import (
	"os"
	"runtime/debug"
)

// thriftyGarbagePercent trades some processor time for a third less memory than Go's default of 100.
const thriftyGarbagePercent = 35

// saveMemory is for the commands that hold a whole backlog. A user's own GOGC wins.
func saveMemory() {
	if os.Getenv("GOGC") == "" {
		debug.SetGCPercent(thriftyGarbagePercent)
	}
}
