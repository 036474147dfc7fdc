package config

import (
	"fmt"
	"strconv"
	"strings"
)

func checkReplay(f *Flow, at Block) error {
	r := f.Replay
	switch r.Via {
	case ViaQueue, ViaCommand:
		if len(f.Queues) == 0 {
			return at.Errorf(`"via: %s" needs "queues"`, r.Via)
		}
		if r.Via == ViaCommand && (len(r.Command) == 0 || strings.ContainsAny(r.Command[0], "{}")) {
			return at.At("command").Errorf(`"via: command" needs "command": a program, then its arguments, ` +
				`as in [php, artisan, "queue:retry", "{uuid}"]`)
		}
	case ViaHTTP:
		if !isWebAddress(r.URL) {
			return at.At("url").Errorf(`"via: http" needs "url", such as https://shop.internal/payments`)
		}
	default:
		return at.At("via").Unknown(`"via"`, r.Via, []string{ViaQueue, ViaHTTP, ViaCommand})
	}
	if r.Approval == nil {
		return nil
	}
	return checkApproval(r.Approval, at.At("approval"))
}

func checkApproval(a *Approval, at Block) error {
	if a.AboveCount == "" && len(a.AboveAmount) == 0 {
		return at.Errorf(`"approval" needs "above_count", "above_amount" or both`)
	}
	if count, err := strconv.Atoi(a.AboveCount); a.AboveCount != "" && (err != nil || count < 0) {
		return at.At("above_count").Fault(fmt.Sprintf("%q is not a whole number", a.AboveCount), "write digits only")
	}
	return nil
}
