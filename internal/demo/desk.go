package demo

import (
	"context"
	"encoding/json"
	"fmt"
	"syscall"
)

// startDesk serves the incident's web desk until the incident is closed, and returns its address.
func (i *Incident) startDesk(ctx context.Context, c Console) (string, error) {
	ctx, stop := context.WithCancel(ctx)
	desk := i.command(ctx, Console{Err: c.Err}, i.program(), "desk", "--listen", "127.0.0.1:0", "--json")
	// A group of its own keeps a Ctrl-C in the shell from ending it.
	desk.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	lines, err := desk.StdoutPipe()
	if err == nil {
		err = desk.Start()
	}
	if err != nil {
		stop()
		return "", err
	}
	i.closers = append(i.closers, func() {
		stop()
		_ = desk.Wait()
	})
	var listening struct{ URL string }
	if err := json.NewDecoder(lines).Decode(&listening); err != nil {
		return "", fmt.Errorf("the desk did not start: %w", err)
	}
	return listening.URL, nil
}
