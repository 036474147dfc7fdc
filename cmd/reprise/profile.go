//go:build profile

package main

import (
	"log"
	"os"
	"runtime/pprof"

	"github.com/spf13/cobra"
)

// A build with this tag writes each command's CPU profile to cpu.prof. See docs/performance.md.
func init() {
	file, err := os.Create("cpu.prof")
	if err == nil {
		err = pprof.StartCPUProfile(file)
	}
	if err != nil {
		log.Fatal(err)
	}
	cobra.OnFinalize(pprof.StopCPUProfile)
}
