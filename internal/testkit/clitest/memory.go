package clitest

import (
	"fmt"
	"os"
	"strings"
	"time"
)

// PeakMebibytes waits for the process to end, and gives the most memory that it had. It is 0 except on Linux.
// The figure that comes with the exit status will not do: a child inherits it from the test.
func (p *Process) PeakMebibytes() int {
	peak := 0
	for !p.Ended() {
		status, _ := os.ReadFile(fmt.Sprintf("/proc/%d/status", p.PID()))
		_, after, _ := strings.Cut(string(status), "VmHWM:")
		kibibytes := 0
		_, _ = fmt.Sscan(after, &kibibytes)
		peak = max(peak, kibibytes/1024)
		time.Sleep(10 * time.Millisecond)
	}
	return peak
}
