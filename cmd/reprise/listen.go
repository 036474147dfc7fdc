package main

import (
	"fmt"
	"net"
	"strconv"
)

const listenUsage = "`address` to listen on; a port alone is on 127.0.0.1, and :PORT on every interface"

// listenAddress checks the value of --listen, and completes a port that stands alone.
func listenAddress(address string) (string, error) {
	if _, err := strconv.Atoi(address); err == nil {
		address = "127.0.0.1:" + address
	}
	if _, port, err := net.SplitHostPort(address); err != nil || port == "" {
		return "", usagef("--listen takes an address such as 127.0.0.1:8377, not %q", address)
	}
	return address, nil
}

func listen(address string) (net.Listener, error) {
	listener, err := net.Listen("tcp", address)
	if err != nil {
		return nil, fmt.Errorf("%w; choose another address with --listen", err)
	}
	return listener, nil
}
