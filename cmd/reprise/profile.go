//go:build profile

package main

import (
	"fmt"
	"log"
	"os"
	"runtime/pprof"
	"strings"

	"github.com/spf13/cobra"
)

// A build with this tag writes each command's CPU profile to a file of its own, since a benchmark
// runs several in turn. See docs/performance.md.
func init() {
	command := strings.Join(os.Args[1:min(2, len(os.Args))], "")
	file, err := os.Create(fmt.Sprintf("%s-%d.prof", command, os.Getpid()))
	if err == nil {
		err = pprof.StartCPUProfile(file)
	}
	if err != nil {
		log.Fatal(err)
	}
	cobra.OnFinalize(pprof.StopCPUProfile)
}
