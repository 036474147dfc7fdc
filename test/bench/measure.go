package main

import (
	"cmp"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"
)

// measurement is one run of a command.
type measurement struct {
	wall, cpu time.Duration // cpu is the command's own, without the server's
	peakMiB   int
	output    []byte
}

func (m measurement) String() string {
	return fmt.Sprintf("%s (CPU %s)", seconds(m.wall), seconds(m.cpu))
}

// measure runs a command that has to succeed. It prints to a file, so that no reader slows it down.
func (l *lab) measure(command *exec.Cmd) (m measurement, err error) {
	file, err := os.Create(filepath.Join(l.dir, "output"))
	if err != nil {
		return m, err
	}
	defer func() { _ = file.Close() }()
	command.Stdout = file
	command.Stderr = file
	started := time.Now()
	if err := command.Start(); err != nil {
		return m, err
	}
	ended := make(chan struct{})
	peak := make(chan int)
	go func() { peak <- watchMemory(command.Process.Pid, ended) }()
	failure := command.Wait()
	m.wall = time.Since(started)
	m.cpu = command.ProcessState.UserTime() + command.ProcessState.SystemTime()
	close(ended)
	m.peakMiB = <-peak
	m.output, err = os.ReadFile(file.Name())
	if failure != nil {
		return m, fmt.Errorf("%.200s: %w\n%s", command, failure, m.output[max(len(m.output)-2000, 0):])
	}
	return m, err
}

// watchMemory follows the kernel's high-water mark of resident memory, in MiB. The figure that
// comes with the exit status will not do: a child inherits it from this process, which holds the simulator.
func watchMemory(pid int, ended <-chan struct{}) int {
	kib := 0
	for {
		mark, _ := strconv.Atoi(strings.TrimSuffix(procField(fmt.Sprint(pid, "/status"), "VmHWM"), " kB"))
		kib = max(kib, mark)
		select {
		case <-ended:
			return (kib + 1023) / 1024
		case <-time.After(10 * time.Millisecond):
		}
	}
}

// inTurn repeats commands that change nothing, one after the other so that they meet the same
// noise. For each it gives the run of median time, with the highest peak.
func (l *lab) inTurn(commands ...func() (measurement, error)) ([]measurement, error) {
	runs := make([][]measurement, len(commands))
	for range l.repeat {
		for i, command := range commands {
			m, err := command()
			if err != nil {
				return nil, err
			}
			runs[i] = append(runs[i], m)
		}
	}
	medians := make([]measurement, len(commands))
	for i, all := range runs {
		slices.SortFunc(all, func(a, b measurement) int { return cmp.Compare(a.wall, b.wall) })
		medians[i] = all[len(all)/2]
		medians[i].peakMiB = slices.MaxFunc(all, func(a, b measurement) int { return a.peakMiB - b.peakMiB }).peakMiB
	}
	return medians, nil
}
