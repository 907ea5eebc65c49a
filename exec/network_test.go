package exec

import (
	"net"
	"net/netip"
	"testing"

	"ibwizard/exec/local"
)

func TestOwnListenerIsSeenInTheSocketTable(t *testing.T) {
	listener, err := net.Listen("tcp4", "127.0.0.1:0")
	must(t, err)
	defer listener.Close()
	address := netip.MustParseAddrPort(listener.Addr().String())
	for _, socket := range NewView(t.Context(), new(local.Machine)).Sockets() {
		if socket.Local == address && socket.Listening {
			return
		}
	}
	t.Errorf("%s is not in the table", address)
}

func TestLoopbackIsReadThroughNetlink(t *testing.T) {
	view := NewView(t.Context(), new(local.Machine))
	network, err := view.Network()
	if err != nil {
		t.Skip("no netlink here:", err)
	}
	equal(t, "owner", network.Owner(netip.MustParseAddr("127.0.0.1")), "lo")
}

func TestAboveFindsAllThatIsBuiltOnAnInterface(t *testing.T) {
	network := Network{Links: []Link{
		{Name: "vmbr0"}, {Name: "bond0.5", Parent: "bond0", Master: "vmbr0"}, {Name: "bond0"},
		{Name: "eth0", Master: "bond0"}, {Name: "eth1", Master: "bond0"},
	}}
	equal(t, "above eth0", network.Above("eth0"), []string{"eth0", "bond0", "bond0.5", "vmbr0"})
}
