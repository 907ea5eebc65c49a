package exec_test

import (
	"net"
	"net/netip"
	"testing"

	"ibwizard/exec"
	"ibwizard/exec/exectest/check"
	"ibwizard/exec/local"
)

func TestOwnListenerIsSeenInTheSocketTable(t *testing.T) {
	listener, err := net.Listen("tcp4", "127.0.0.1:0")
	check.Must(t, err)
	defer listener.Close()
	address := netip.MustParseAddrPort(listener.Addr().String())
	for _, socket := range exec.NewView(t.Context(), new(local.Machine)).Sockets() {
		if socket.Local == address && socket.Listening {
			return
		}
	}
	t.Errorf("%s is not in the table", address)
}

func FuzzParseSockets(f *testing.F) {
	f.Add(listenerRow)
	f.Fuzz(func(t *testing.T, table string) {
		for _, socket := range exec.ParseSockets(table) {
			check.Equal(t, "valid", socket.Local.IsValid() && socket.Remote.IsValid(), true)
		}
	})
}
