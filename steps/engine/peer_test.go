package engine_test

import (
	"net/netip"
	"strings"
	"testing"

	"ibwizard/exec/state"
	"ibwizard/fixtures"
	"ibwizard/steps/steptest"
)

func TestApplySetsUpBothEndsWithOneSubnetManager(t *testing.T) {
	t.Parallel()
	here, peer := fixtures.Pair("ib", "eth")
	both := steptest.On(t, here, peer)
	both.Doctor().Says("error link-type-mismatch")
	answers := []string{"link-type=ib", "port=" + steptest.FirstPort, "address=10.9.0.1/24", "ipoib-mode=connected"}
	both.Apply(answers...).Exits(0).Blames().Says("10.9.0.1/24 and 10.9.0.2/24").
		Want(len(steptest.Started(peer, "opensm")) == 0, "no opensm on the peer")
	here.Reboot()
	peer.Reboot()
	both.Apply(answers...).Exits(0).ChangesNothing().
		Want(steptest.Near(peer).Active() && steptest.Near(peer).MTU == 65520, "the peer's end as this one")
}

func TestDoctorSeesWhatDiffersBetweenTheEnds(t *testing.T) {
	const roce = "/sys/kernel/config/rdma_cm/rocep98s0/ports/1/default_roce_mode"
	address := func(h *fixtures.Host, text string) {
		steptest.Near(h).Addresses = []netip.Prefix{netip.MustParsePrefix(text)}
		name := steptest.Near(h).Netdev()
		h.Write("/etc/network/interfaces.d/link", "auto "+name+"\niface "+name+" inet static\n\taddress "+text+"\n")
	}
	type difference struct {
		code string
		make func(peer *fixtures.Host)
	}
	steptest.Each(t, map[string]difference{
		"mode": {"link-type-mismatch", func(h *fixtures.Host) {
			steptest.Near(h).Mode, steptest.Near(h).Stored = "ib", "ib"
			steptest.Near(h).MTU = 2044
			address(h, "10.9.0.2/24")
		}},
		"speed":        {"speed-mismatch", func(h *fixtures.Host) { steptest.Near(h).ForcedMbps = 56000 }},
		"MTU":          {"mtu-mismatch", func(h *fixtures.Host) { steptest.Near(h).MTU = 9000 }},
		"subnet":       {"subnet-mismatch", func(h *fixtures.Host) { address(h, "10.8.0.2/24") }},
		"same address": {"subnet-mismatch", func(h *fixtures.Host) { address(h, "10.9.0.1/24") }},
		"RoCE":         {"roce-mismatch", func(h *fixtures.Host) { h.Write(roce, "IB/RoCE v1\n") }},
	}, func(t *testing.T, d difference) {
		here, peer := steptest.EquippedPair("eth", "eth")
		address(here, "10.9.0.1/24")
		address(peer, "10.9.0.2/24")
		steptest.On(t, here, peer).Doctor().Blames()
		d.make(peer)
		steptest.On(t, here, peer).Doctor().Blames(d.code).Says("peer:62:00.0/1")
	})
}

func TestUndoTakesBackBothEnds(t *testing.T) {
	here, peer := steptest.EquippedPair("eth", "eth")
	before, peerBefore := here.Configuration(), peer.Configuration()
	steptest.On(t, here, peer).Run("ip", "address=10.9.0.1/24", "mtu=9000").Exits(0)
	steptest.On(t, here, peer).Undo("")
	steptest.SameConfiguration(t, before, here)
	steptest.SameConfiguration(t, peerBefore, peer)
}

func TestUndoOfOneEndNamesTheOther(t *testing.T) {
	here, peer := steptest.EquippedPair("eth", "eth")
	before := peer.Configuration()
	steptest.On(t, here, peer).Run("ip", "address=10.9.0.1/24").Exits(0)
	steptest.On(t, here).Undo("").Says("also changed the other end", "ibwizard undo ip --peer peer")
	steptest.On(t, here, peer).Undo("ip").NeverSays("other end")
	steptest.SameConfiguration(t, before, peer)
}

func TestUndoGoesByTheOrderOfActionsWhateverTheClocksSay(t *testing.T) {
	here, peer := steptest.EquippedPair("eth", "eth")
	steptest.On(t, here, peer).Run("ip", "address=10.9.0.1/24").Exits(0)
	shared := state.Dir + "/journal/000001.json"
	for _, h := range []*fixtures.Host{here, peer} { // this host's clock was years ahead
		h.Write(shared, strings.Replace(h.Files[shared].Content, `"time": "20`, `"time": "29`, 1))
	}
	peer.Label = ""
	steptest.On(t, peer).Run("tune").Exits(0)
	peer.Label = "peer"
	steptest.On(t, here, peer).Undo("").Says("Plan for tune").NeverSays("Plan for ip")
	steptest.On(t, here, peer).Undo("").Want(len(steptest.Near(here).Addresses)+len(steptest.Near(peer).Addresses) == 0, "both addresses gone")
}
