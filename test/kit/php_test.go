//go:build stacks

package kit_test

import (
	"os/exec"
	"testing"
)

// The PHP example must pass what the Go example does.
func TestThePHPExample(t *testing.T) {
	if exec.Command("php", "-r", `exit(extension_loaded("pdo_pgsql") ? 0 : 1);`).Run() != nil {
		t.Skip("needs the packages php-cli and php-pgsql")
	}
	for name, test := range map[string]func(*shop){
		"a killed worker":     killedWorkerTakesStockDownOnce,
		"events out of order": deliveredBeforeShippedStaysDelivered,
		"one key at once":     simultaneousSubmissionsOfOneKeyProduceOneEffect,
		"status codes":        statusCodesOfTheIdempotencyKeyDraft,
		"a timeout":           paymentAcceptedAfterATimeoutIsAttachedByReconcile,
		"a stored command":    storedCommandIsReplayedOverHTTPWithNoQueue,
	} {
		t.Run(name, func(t *testing.T) { test(newShop(t, "php")) })
	}
}
