package call

import (
	"os"
	"os/exec"
	"sync"
	"syscall"
	"time"
)

// trimEvery is how often the output's size is checked.
const trimEvery = 10 * time.Millisecond

// output collects the start of what a command prints, in a file that has no name.
//
// A pipe would be simpler. But if reprise were killed, the command's next write to it would end the
// command too, perhaps in the middle of a payment.
type output struct {
	file    *os.File // nil where no temporary file can be made; the output is then dropped
	onFlood func()
	done    chan struct{}
	trimmer sync.WaitGroup
}

// captureOutput must be called before the process starts. onFlood is called when the output passes MaxOutputBytes.
func captureOutput(process *exec.Cmd, onFlood func()) *output {
	o := &output{file: unnamedFile(), onFlood: onFlood, done: make(chan struct{})}
	if o.file == nil {
		return o
	}
	process.Stdout = o.file
	process.Stderr = o.file
	o.trimmer.Go(func() {
		ticks := time.Tick(trimEvery)
		for {
			select {
			case <-ticks:
				o.trim()
			case <-o.done:
				return
			}
		}
	})
	return o
}

// unnamedFile is open for appending, so that the command's writes follow its end when it is trimmed.
func unnamedFile() *os.File {
	created, err := os.CreateTemp("", "reprise-output-")
	if err != nil {
		return nil
	}
	defer os.Remove(created.Name())
	defer created.Close()
	file, err := os.OpenFile(created.Name(), os.O_RDWR|syscall.O_APPEND, 0)
	if err != nil {
		return nil
	}
	return file
}

func (o *output) trim() {
	info, err := o.file.Stat()
	if err == nil && info.Size() > MaxOutputBytes {
		o.onFlood()
		_ = o.file.Truncate(maxAnswerBytes)
	}
}

// close returns the start of the output.
func (o *output) close() string {
	if o.file == nil {
		return ""
	}
	close(o.done)
	o.trimmer.Wait()
	defer o.file.Close()
	o.trim()
	start := make([]byte, maxAnswerBytes)
	length, _ := o.file.ReadAt(start, 0)
	return string(start[:length])
}
