package testenv

import (
	"errors"
	"math/rand/v2"
	"net"
	"strconv"
	"sync"
)

// Ports come from below the range that kernels hand out by themselves. Otherwise any outgoing
// connection could take a server's port while it restarts.
const firstPort, portCount = 12000, 20000

var givenPorts sync.Map

// FreePort returns a loopback port that nothing listens on and that it has not returned before.
func FreePort() (string, error) {
	for range 100 {
		port := strconv.Itoa(firstPort + rand.IntN(portCount))
		if _, given := givenPorts.LoadOrStore(port, true); given {
			continue
		}
		if listener, err := net.Listen("tcp", "127.0.0.1:"+port); err == nil {
			return port, listener.Close()
		}
	}
	return "", errors.New("found no free loopback port")
}
