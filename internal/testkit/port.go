package testkit

import (
	"math/rand/v2"
	"net"
	"strconv"
	"sync"
	"testing"
)

// These ports are below those that the kernel hands out, so nothing takes one by chance while its server starts.
const (
	firstPort = 10_000
	portCount = 20_000
)

var givenPorts sync.Map

// FreePort is a port of loopback for a server that cannot choose its own. It never gives the same one twice.
func FreePort(t testing.TB) int {
	t.Helper()
	var err error
	for range 100 {
		port := firstPort + rand.IntN(portCount)
		if _, given := givenPorts.LoadOrStore(port, true); given {
			continue
		}
		var listener net.Listener
		listener, err = net.Listen("tcp", "127.0.0.1:"+strconv.Itoa(port))
		if err == nil {
			_ = listener.Close()
			return port
		}
	}
	t.Fatalf("no port is free: %v", err)
	return 0
}
