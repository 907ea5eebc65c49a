package checklist_test

import (
	"net/netip"
	"testing"

	"ibwizard/fixtures"
)

func TestApplySetsUpBothEndsWithOneSubnetManager(t *testing.T) {
	t.Parallel()
	here, peer := fixtures.Pair("ib", "eth")
	both := on(t, here, peer)
	both.doctor().says("error link-type-mismatch")
	answers := []string{"link-type=ib", "port=" + firstPort, "address=10.9.0.1/24", "ipoib-mode=connected"}
	both.apply(answers...).exits(0).blames().says("10.9.0.1/24 and 10.9.0.2/24").want(len(started(peer, "opensm")) == 0, "no opensm on the peer")
	here.Reboot()
	peer.Reboot()
	both.apply(answers...).exits(0).changesNothing().want(near(peer).Active() && near(peer).MTU == 65520, "the peer's end as this one")
}

func TestDoctorSeesWhatDiffersBetweenTheEnds(t *testing.T) {
	const roce = "/sys/kernel/config/rdma_cm/rocep98s0/ports/1/default_roce_mode"
	address := func(h *fixtures.Host, text string) {
		near(h).Addresses = []netip.Prefix{netip.MustParsePrefix(text)}
		h.Write("/etc/network/interfaces.d/link", "\taddress "+text+"\n")
	}
	type difference struct {
		code string
		make func(peer *fixtures.Host)
	}
	each(t, map[string]difference{
		"mode":         {"link-type-mismatch", func(h *fixtures.Host) { near(h).Mode, near(h).Stored = "ib", "ib" }},
		"speed":        {"speed-mismatch", func(h *fixtures.Host) { near(h).ForcedMbps = 56000 }},
		"MTU":          {"mtu-mismatch", func(h *fixtures.Host) { near(h).MTU = 9000 }},
		"subnet":       {"subnet-mismatch", func(h *fixtures.Host) { address(h, "10.8.0.2/24") }},
		"same address": {"subnet-mismatch", func(h *fixtures.Host) { address(h, "10.9.0.1/24") }},
		"RoCE":         {"roce-mismatch", func(h *fixtures.Host) { h.Write(roce, "IB/RoCE v1\n") }},
	}, func(t *testing.T, d difference) {
		here, peer := equippedPair("eth", "eth")
		address(here, "10.9.0.1/24")
		address(peer, "10.9.0.2/24")
		on(t, here, peer).doctor().blames()
		d.make(peer)
		on(t, here, peer).doctor().blames(d.code).says("peer:62:00.0/1")
	})
}

func TestSubnetManagerOnNeitherEndIsOneFinding(t *testing.T) {
	here, peer := equippedPair("ib", "ib")
	here.Purge("opensm")
	o := on(t, here, peer).doctor().blames("sm-stopped")
	o.want(o.Findings()[1].Severity == "info", "one finding for the cable")
	on(t, here, peer).fix().blames().want(len(here.Ran) == 0, "the opensm that is there used")
}

func TestUndoTakesBackBothEnds(t *testing.T) {
	here, peer := equippedPair("eth", "eth")
	before, peerBefore := here.Configuration(), peer.Configuration()
	on(t, here, peer).run("ip", "address=10.9.0.1/24", "mtu=9000").exits(0)
	on(t, here, peer).undo("")
	sameConfiguration(t, before, here)
	sameConfiguration(t, peerBefore, peer)
}
