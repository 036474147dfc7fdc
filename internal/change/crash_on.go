//go:build crashpoints

package change

import (
	"os"
	"os/signal"
	"strconv"
	"strings"
	"sync"
	"syscall"
	"time"
)

var (
	passesLock sync.Mutex
	passes     = map[string]int{}
)

// crashPoint kills the process at the point that REPRISE_CRASH_AT names, and stops it at the one
// that REPRISE_PAUSE_AT names. Each is "name" or "name:nth".
func crashPoint(name string) {
	passesLock.Lock()
	defer passesLock.Unlock()
	passes[name]++
	reached := func(variable string) bool {
		point, nth, counted := strings.Cut(os.Getenv(variable), ":")
		return point == name && (nth == strconv.Itoa(passes[name]) || (!counted && passes[name] == 1))
	}
	if reached("REPRISE_CRASH_AT") {
		_ = syscall.Kill(os.Getpid(), syscall.SIGKILL)
		select {}
	}
	if reached("REPRISE_PAUSE_AT") {
		pause(name)
	}
}

// pause stops the process until it is continued. The stop may reach another thread first, and on a busy machine
// much later, so this one waits: it would otherwise run on, and stop in the middle of a transaction.
func pause(name string) {
	continued := make(chan os.Signal, 1)
	signal.Notify(continued, syscall.SIGCONT)
	defer signal.Stop(continued)
	_, _ = os.Stderr.WriteString("paused at " + name + "\n")
	_ = syscall.Kill(os.Getpid(), syscall.SIGSTOP)
	<-continued
}

func actWithin() time.Duration {
	if within, err := time.ParseDuration(os.Getenv("REPRISE_ACT_WITHIN")); err == nil {
		return within
	}
	return ActWithin
}
