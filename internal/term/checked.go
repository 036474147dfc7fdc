package term

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"sync"
)

// checkedWriter remembers the first write that failed, so that those who print need not check each line.
// It writes nothing after that: output that is cut short is easier to notice than output with a hole.
type checkedWriter struct {
	to io.Writer

	mutex sync.Mutex
	err   error
}

func (w *checkedWriter) Write(data []byte) (int, error) {
	w.mutex.Lock()
	defer w.mutex.Unlock()
	if w.err != nil {
		return 0, w.err
	}
	count, err := w.to.Write(data)
	w.err = err
	return count, err
}

// WriteError reports that part of the result could not be written, as on a full disk.
func (o *Out) WriteError() error {
	w, checked := o.Stdout.(*checkedWriter)
	if !checked {
		return nil
	}
	w.mutex.Lock()
	defer w.mutex.Unlock()
	if w.err == nil {
		return nil
	}
	cause := w.err
	if onFile, ok := errors.AsType[*fs.PathError](cause); ok {
		cause = onFile.Err
	}
	return fmt.Errorf(`the output is incomplete: %w; free some space or send it elsewhere ("reprise runs" shows `+
		`what was changed)`, cause)
}
