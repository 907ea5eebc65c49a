package ip_test

import (
	"fmt"
	"net/netip"
	"strings"
	"testing"

	"ibwizard/exec"
	"ibwizard/fixtures"
	"ibwizard/steps/steptest"
)

// linkedPair has 10.9.0.1 here and 10.9.0.2 on the peer.
func linkedPair(t *testing.T, mode string) (here, peer *fixtures.Host, rig steptest.Rig) {
	here, peer = steptest.AddressedPair(t, mode)
	return here, peer, steptest.On(t, here, peer)
}

func typeOn(t *testing.T, h *fixtures.Host, lines ...string) {
	t.Helper()
	for _, line := range lines {
		if err := h.Apply(t.Context(), exec.Run(strings.Fields(line)...), exec.Discard).Failed(); err != nil {
			t.Fatalf("%s: %v", line, err)
		}
	}
}

func trafficOf(o steptest.Outcome) string {
	rungs := o.Ladders()[0].Rungs
	return string(rungs[len(rungs)-1].Status) + " " + rungs[len(rungs)-1].Text
}

func TestAHealthyLinkIsProvedByPacketsAndStatusSendsNone(t *testing.T) {
	steptest.Each(t, map[string]string{"InfiniBand": "ib", "Ethernet": "eth"}, func(t *testing.T, mode string) {
		here, peer, rig := linkedPair(t, mode)
		here.Started, peer.Started = nil, nil
		o := rig.Status().Blames()
		o.Want(len(steptest.Started(here, "ping"))+len(steptest.Started(peer, "ping")) == 0, "no ping from status")

		o = rig.Doctor().Blames().ChangesNothing()
		want := fmt.Sprintf("ok pings of %d bytes to 10.9.0.2; an RDMA connection to peer:62:00.0/1", steptest.Near(here).MTU)
		o.Want(trafficOf(o) == want && len(o.Untried()) == 0, "%q, not %q and %q", want, trafficOf(o), o.Untried())
	})
}

func TestWhatCouldNotBeTriedIsSaid(t *testing.T) {
	here, peer, rig := linkedPair(t, "ib")
	untried := func(o steptest.Outcome, part string) {
		t.Helper()
		o.Blames().Want(strings.Contains(strings.Join(o.Untried(), " "), part), "%q among %q", part, o.Untried())
	}
	o := steptest.On(t, here).Doctor()
	untried(o, "takes a program at the other end")
	o.Want(strings.HasPrefix(trafficOf(o), "ok pings") && o.SawOneEnd() != "", "a neighbour's answer, not %q", trafficOf(o))

	peer.Deaf = true
	untried(steptest.On(t, here).Doctor(), "Nobody answers")

	delete(here.Files, "/usr/bin/ping")
	untried(rig.Doctor(), "No ping could be sent")
}

func TestAPingThatFailsIsAnErrorWithWhatIsKnownOfItsCause(t *testing.T) {
	type fault struct {
		file, content, code, says string
	}
	steptest.Each(t, map[string]fault{
		"no cause":      {"/tmp/nothing", "", "ping-failed", "to 10.9.0.2 gets no answer"},
		"pings ignored": {"/proc/sys/net/ipv4/icmp_echo_ignore_all", "1", "pings-dropped", "peer is set to ignore pings"},
		"no ARP":        {"/proc/sys/net/ipv4/conf/all/arp_ignore", "8", "arp-broken", "On peer, run"},
	}, func(t *testing.T, f fault) {
		_, peer, rig := linkedPair(t, "ib")
		peer.Deaf = true
		peer.Write(f.file, f.content)
		rig.Doctor().Blames(f.code).Says(f.says)
	})
}

func TestAnAddressInAnotherVLANOrPartitionIsNamed(t *testing.T) {
	type layer struct{ mode, port, add, says string }
	steptest.Each(t, map[string]layer{
		"VLAN":      {"eth", "enp98s0", "type vlan id 100", "far on peer is in VLAN 100"},
		"partition": {"ib", "ibp98s0", "type ipoib pkey 0x8002", "far on peer is in partition 0x0002"},
	}, func(t *testing.T, l layer) {
		here, peer, rig := linkedPair(t, l.mode)
		here.Write("/etc/opensm/partitions.conf", "Default=0x7fff,ipoib : ALL=full;\nStorage=0x2,ipoib : ALL=full;\n")
		if l.mode == "ib" {
			typeOn(t, here, "systemctl restart opensm.service")
		}
		peer.IP("address del 10.9.0.2/24 dev "+l.port, "link add link "+l.port+" name far "+l.add, "link set dev far up",
			"address add 10.9.0.2/24 dev far")
		rig.Doctor().Blames("vlan-mismatch", "ip-not-persistent").Says(l.says, "on this host is in no VLAN")
	})
}

func TestAnAddressLeftOnABridgesPortIsNamed(t *testing.T) {
	_, peer, rig := linkedPair(t, "eth")
	peer.IP("link add name br0 type bridge", "link set dev enp98s0 master br0")
	peer.Deaf = true
	rig.Doctor().Blames("address-on-member").Says("`ip address add 10.9.0.2/24 dev br0`")
	steptest.On(t, peer).Doctor().Blames("address-on-member")
}

func TestAShaperIsNamedAndTheUsualQueuesAreNot(t *testing.T) {
	_, peer, rig := linkedPair(t, "ib")
	peer.Provide("tc")
	peer.Reply("^tc qdisc show dev ibp98s0$", 0, "qdisc mq 0: root \nqdisc fq_codel 0: parent :1 limit 10240p flows 1024\n")
	rig.Doctor().Blames().NeverSays("traffic-shaped")
	peer.Reply("^tc qdisc show dev ibp98s0$", 0, "qdisc tbf 8001: root refcnt 2 rate 1Mbit burst 4Kb lat 400ms \n")
	rig.Doctor().Blames("traffic-shaped").Says("rate 1Mbit", "`tc qdisc del dev ibp98s0 root` on peer")
}

func TestAnMTUThatWasSetByHandIsKeptAtBothEnds(t *testing.T) {
	here, peer, rig := linkedPair(t, "eth")
	here.IP("link set dev enp17s0 mtu 9000")
	rig.Fix().Exits(0).Blames().
		Keeps(here, "/etc/network/interfaces.d/ibwizard-enp17s0", "mtu 9000").Keeps(peer, "/etc/network/interfaces.d/ibwizard-enp98s0", "mtu 9000")
}

func TestNoFixIsPromisedThatWouldBeRefused(t *testing.T) {
	_, peer, rig := linkedPair(t, "ib")
	peer.IP("address del 10.9.0.2/24 dev ibp98s0", "address add 10.9.0.1/24 dev ibp98s0")
	steptest.EditByHand(peer, "/etc/network/interfaces.d/ibwizard-ibp98s0", "10.9.0.2", "10.9.0.1")
	rig.Doctor().Blames("subnet-mismatch").Says("both have 10.9.0.1", "edited by hand").NeverSays("doctor --fix")
}

func TestALinkLocalPingIsNoProofOfASubnet(t *testing.T) {
	here, peer, _ := linkedPair(t, "ib")
	peer.IP("address del 10.9.0.2/24 dev ibp98s0")
	o := steptest.On(t, here).Doctor()
	o.Want(strings.Contains(strings.Join(o.Untried(), " "), "No neighbour is known in 10.9.0.0/24"), "the subnet among %q", o.Untried())
}

func TestASwitchThatDropsLargePacketsIsFound(t *testing.T) {
	here, _, rig := linkedPair(t, "eth")
	rig.Run("ip", "address=10.9.0.1/24", "mtu=9000").Exits(0)
	steptest.Near(here).PathMTU = 1500
	rig.Doctor().Blames("large-packets-lost").Says("those of 9000 bytes do not")
}

func TestARouteThatLeadsAwayIsNamedOnEitherHostAndRemoved(t *testing.T) {
	steptest.Each(t, map[string]bool{"there": false, "back": true}, func(t *testing.T, back bool) {
		here, peer, rig := linkedPair(t, "ib")
		host, route := here, "10.9.0.2/32 dev ibp17s0d1"
		if back {
			host, route = peer, "10.9.0.1/32 dev ibp98s0d1"
		}
		typeOn(t, host, "ip link set dev "+strings.Fields(route)[2]+" up", "ip route add "+route)
		before := host.Configuration()
		rig.Doctor().Blames("route-elsewhere").Says("error route-elsewhere", route)
		rig.Apply().ChangesNothing()
		rig.Fix().Blames().Says("ip route del " + route)
		rig.Undo("").Succeeds("in the undo")
		steptest.SameConfiguration(t, before, host)
	})
}

func TestARouteWithinTheSubnetIsSeenFromOneEnd(t *testing.T) {
	here, _, _ := linkedPair(t, "ib")
	typeOn(t, here, "ip link set dev ibp17s0d1 up", "ip route add 10.9.0.2/32 dev ibp17s0d1")
	steptest.On(t, here).Fix().Blames("route-elsewhere").Says("warning route-elsewhere", "10.9.0.2/32").ChangesNothing()
}

func TestEndsThatDisagreeAreNamedAndMended(t *testing.T) {
	type mistake struct {
		mode       string
		onPeer     []string
		code, says string
	}
	const (
		ib  = " dev ibp98s0"
		del = "ip address del 10.9.0.2/24" + ib
	)
	steptest.Each(t, map[string]mistake{
		"modes":            {"ib", []string{"ip link set" + ib + " type ipoib mode connected"}, "mtu-mismatch", "11:00.0/1 is in datagram mode, and peer:62:00.0/1 is in connected mode"},
		"MTUs":             {"eth", []string{"ip link set dev enp98s0 mtu 9000"}, "mtu-mismatch", "gives 11:00.0/1 MTU 9000"},
		"subnets":          {"ib", []string{del, "ip address add 10.8.0.2/24" + ib}, "subnet-mismatch", "the address 10.9.0.2/24"},
		"prefix lengths":   {"ib", []string{del, "ip address add 10.9.0.130/25" + ib}, "subnet-mismatch", "the address 10.9.0.130/24"},
		"the same address": {"ib", []string{del, "ip address add 10.9.0.1/24" + ib}, "subnet-mismatch", "both have 10.9.0.1"},
		"no address":       {"ib", []string{del}, "subnet-mismatch", "has no address"},
	}, func(t *testing.T, m mistake) {
		_, peer, rig := linkedPair(t, m.mode)
		typeOn(t, peer, m.onPeer...)
		o := rig.Doctor().Says(m.code, m.says)
		o.Want(o.Findings()[0].Kind.Code == m.code, "%s first", m.code)
		rig.Fix().Succeeds("in the fix").NeverSays(m.code + ":")
		o = rig.Doctor()
		o.Want(strings.HasPrefix(trafficOf(o), "ok pings"), "traffic afterwards")
	})
}

func TestAGuessedCableChangesNothingAndExcusesNothing(t *testing.T) {
	here, peer, rig := linkedPair(t, "eth")
	typeOn(t, peer, "ip link set dev enp98s0 mtu 9000")
	here.Deaf, peer.Deaf = true, true
	rig.Fix().Says("that the two share a cable is a guess", "--port 11:00.0/1 --port peer:62:00.0/1").ChangesNothing()
	rig.Fix("port=11:00.0/1", "port=peer:62:00.0/1").Says("mtu 9000").NeverSays("mtu-mismatch:")

	h := steptest.Ethernet()
	steptest.On(t, h).Apply("address=11:00.0/1=10.9.0.1/24", "address=62:00.0/1=10.9.0.2/24").Exits(0)
	steptest.On(t, h).Doctor().Blames().Says("info ip-subnet-overlap")
	for _, port := range []*fixtures.Port{steptest.Near(h), steptest.Near(h).Far} {
		port.OthersOnLink = []netip.Addr{netip.MustParseAddr("fe80::7")}
	}
	steptest.On(t, h).Doctor().Blames("ip-subnet-overlap")
}

func TestOurFileThatIsNotReadIsNamedBeforeAndAfterAReboot(t *testing.T) {
	steptest.Each(t, map[string]bool{"before": false, "after": true}, func(t *testing.T, rebooted bool) {
		h := steptest.Addressed(t)
		steptest.EditByHand(h, "/etc/network/interfaces", "source /etc/network/interfaces.d/*\n", "")
		if rebooted {
			typeOn(t, h, "ip address del 10.9.0.1/24 dev ibp17s0")
		}
		steptest.On(t, h).Doctor().Blames("ip-file-not-read").Says("ibwizard-ibp17s0, which is not read at boot")
		steptest.On(t, h).Fix().Blames().Leaves(h, "[10.9.0.1/24]")
	})
}

func TestTheLastPeerIsRememberedByActionsAndNeverDialledUnasked(t *testing.T) {
	here, peer := steptest.EquippedPair("ib", "ib")
	alone := steptest.On(t, here).Dialling(peer)
	alone.Doctor("peer=root@node2")
	if said := alone.Status().SawOneEnd(); said != "" {
		t.Errorf("the doctor stored its peer: %s", said)
	}
	alone.Apply("peer=root@node2").Exits(0)
	o := alone.Doctor()
	o.Want(len(o.Env.Hosts) == 1 && strings.Contains(o.SawOneEnd(), "`ibwizard doctor --peer root@node2`"), "the offer, not %q", o.SawOneEnd())
	alone.Run("bandwidth").Refuses("no-far-end")
	alone.Typing("\n\ny\n").Run("bandwidth").Says("[root@node2", "to peer:62:00.0/1")
}
