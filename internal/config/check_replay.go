package config

import (
	"fmt"
	"strconv"
)

func checkReplay(f *Flow, at Block) error {
	r := f.Replay
	switch r.Via {
	case ViaQueue:
		if len(f.Queues) == 0 {
			return at.Errorf(`"via: queue" needs "queues"`)
		}
	case ViaCommand, ViaHTTP:
		if err := checkCall(&r.Call, at, `[php, artisan, "queue:retry", "{uuid}"]`); err != nil {
			return err
		}
		if r.Via == ViaCommand && len(f.Queues) == 0 && len(r.Placeholders()) == 0 {
			return at.At("command").Fault("the command names no dossier", `add an argument such as "{key}" or "{reference}"`)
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
