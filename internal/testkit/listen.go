package testkit

import (
	"net"
	"testing"
)

// Listen accepts connections on a port of loopback until the listener is closed, or the test ends.
// It calls serve for each one, in a goroutine of its own.
func Listen(t testing.TB, serve func(client net.Conn)) net.Listener {
	t.Helper()
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = listener.Close() })
	go func() {
		for {
			client, err := listener.Accept()
			if err != nil {
				return
			}
			go serve(client)
		}
	}()
	return listener
}
