package main

import (
	"fmt"
	"os"
	"os/exec"
	"regexp"
	"runtime"
	"strconv"
	"strings"
	"time"
)

// line is one line of the table.
type line struct {
	work, ours, beside, result string
	// target is "" for a line that only informs.
	target string
	met    bool
}

func (l *lab) print(lines ...line) {
	for _, n := range lines {
		verdict := map[bool]string{true: "yes", false: "**no**"}[n.met]
		if n.target == "" || l.scale != 1 {
			verdict = ""
		}
		_, _ = fmt.Fprintf(l.out, "| %s |\n", strings.Join([]string{n.work, n.ours, n.beside, n.result, n.target, verdict}, " | "))
	}
}

func (l *lab) printHeading() error {
	server, err := l.value("postgres", `SELECT split_part(current_setting('server_version'), ' ', 1) || ' (fsync ' || current_setting('fsync') || ')'`)
	if err != nil {
		return err
	}
	php, _ := exec.Command("php", "-r", "echo PHP_VERSION;").Output()
	_, err = fmt.Fprintf(l.out, "%d cores of %s, %s kB of memory, %s, PostgreSQL %s, PHP %s. Scale %v. Load average at the start: %s.\n\n"+
		"| Work | reprise | Beside | Result | Target | Met |\n|---|---|---|---|---|---|\n",
		runtime.NumCPU(), procField("cpuinfo", "model name"), strings.TrimSuffix(procField("meminfo", "MemTotal"), " kB"),
		runtime.Version(), server, php, l.scale, loadAverage())
	return err
}

// procField reads "name: value" in a file under /proc, or gives "".
func procField(file, name string) string {
	text, _ := os.ReadFile("/proc/" + file)
	for line := range strings.Lines(string(text)) {
		if key, value, _ := strings.Cut(line, ":"); strings.TrimSpace(key) == name {
			return strings.TrimSpace(value)
		}
	}
	return ""
}

func loadAverage() string {
	text, _ := os.ReadFile("/proc/loadavg")
	minute, _, _ := strings.Cut(string(text), " ")
	return minute
}

var ungrouped = regexp.MustCompile(`(\d)(\d{3})(,|$)`)

// count writes 100000 as 100,000.
func count(n int) string {
	text := strconv.Itoa(n)
	for ungrouped.MatchString(text) {
		text = ungrouped.ReplaceAllString(text, "$1,$2$3")
	}
	return text
}

func seconds(d time.Duration) string { return fmt.Sprintf("%.2f s", d.Seconds()) }

func ratio(a, b time.Duration) float64 { return a.Seconds() / b.Seconds() }

// memoryLine judges a command's peak against a bound.
func memoryLine(m measurement, boundMiB int) line {
	return line{work: "The same: peak memory", result: count(m.peakMiB) + " MiB", target: fmt.Sprintf("At most %d MiB", boundMiB), met: m.peakMiB <= boundMiB}
}
