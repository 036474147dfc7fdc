package cases

import (
	"net/http"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/reprise/reprise/internal/demo/shop"
)

func TestShowDoesNotKeepTheOperatorWaitingInSilence(t *testing.T) {
	i := stageWith(t, shop.Options{}, shop.Settings{})
	i.Failed(1, 1)
	answer := make(chan struct{})
	release := sync.OnceFunc(func() { close(answer) })
	defer release()
	i.Sim.Watch(func(r *http.Request) {
		if strings.HasSuffix(r.URL.Path, "/payment_intents") {
			<-answer
		}
	})
	i.Sim.SetLatency(300 * time.Millisecond)
	screen := i.cli.Terminal("show", "pay-1").Expect("waiting for the provider", "CMD-1", "unknown")
	release()
	screen.Expect("Asking stripe: ", "requests made", "effect-absent").Exit(0)
}
