package local

import (
	"net/netip"
	"testing"

	"ibwizard/exec"
	"ibwizard/exec/exectest/check"
)

func TestLoopbackIsReadThroughNetlink(t *testing.T) {
	view := exec.NewView(t.Context(), new(Machine))
	network, err := view.Network()
	if err != nil {
		t.Skip("no netlink here:", err)
	}
	check.Equal(t, "owner", network.Owner(netip.MustParseAddr("127.0.0.1")), "lo")
}
