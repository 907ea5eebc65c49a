package probe

import (
	"net/netip"
	"testing"

	"ibwizard/exec/exectest/check"
	"ibwizard/probe/probetest"
)

func TestRoCEAddresses(t *testing.T) {
	m := probetest.NewMachine(t)
	_, device := m.ConnectX3()
	m.Set(device+"/ports/1", "link_layer=Ethernet", "gids/0=fe80:0000:0000:0000:0000:0000:0000:0000",
		"gids/1=0000:0000:0000:0000:0000:0000:0000:0000", "gids/3=0000:0000:0000:0000:0000:ffff:0a09:0001",
		"gid_attrs/types/3=RoCE v2", "gid_attrs/ndevs/3=eth2")
	check.Equal(t, "GIDs", NewHost(m.View()).Ports()[0].GIDs(), []GID{{3, netip.MustParseAddr("10.9.0.1"), 2, "eth2"}})
}
