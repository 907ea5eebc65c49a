package links_test

import (
	"context"
	"net/netip"
	"slices"
	"strings"
	"testing"

	"ibwizard/exec"
	"ibwizard/fixtures"
	"ibwizard/probe"
	"ibwizard/steps"
	"ibwizard/steps/steptest"
	"ibwizard/steps/system/links"
	"ibwizard/steps/system/services"
)

// builtOnInfiniBand has by hand on its first port all that can be put back.
func builtOnInfiniBand() *fixtures.Host {
	h := fixtures.Healthy()
	h.IP("link set dev ibp17s0 up")
	h.Apply(context.Background(), exec.SetAttribute{Path: "/sys/class/net/ibp17s0/create_child", Value: "0x8002"}, exec.Discard)
	h.IP("link set dev ibp17s0.8002 mtu 1500", "link set dev ibp17s0.8002 up",
		"link add link ibp17s0 name storage type ipoib pkey 0x8003 mode connected", "link set dev storage mtu 2044",
		"address add 10.77.0.1/24 dev ibp17s0", "address add fd00:77::1/64 dev ibp17s0", "address add fe80::1/64 dev ibp17s0",
		"address add 10.78.0.1/24 dev ibp17s0.8002", "address add 10.79.0.1/24 dev storage",
		"route add 10.80.0.0/16 dev ibp17s0", "route add 10.81.0.0/16 via 10.77.0.2 dev ibp17s0 metric 50 src 10.78.0.1 mtu 1400",
		"route add 10.81.0.0/16 via 10.77.0.2 dev ibp17s0 metric 60", "route add 10.82.0.0/16 via 10.80.0.9 dev ibp17s0 proto static",
		"route add default via 192.0.2.1 dev ibp17s0 onlink table 100", "route add 10.83.0.0/16 via 10.78.0.2 dev ibp17s0.8002",
		"route add fd00:80::/48 via fd00:77::2 dev ibp17s0 src fd00:77::1")
	return h
}

func builtOnEthernet() *fixtures.Host {
	h := steptest.Ethernet()
	h.IP("link add bond0 type bond", "link add br0 type bridge", "link set dev enp17s0 down", "link set dev enp17s0 master bond0",
		"link set dev enp17s0 mtu 9000", "link add link enp17s0 name tagged type vlan id 7", "link set dev tagged up",
		"link add link tagged name inner type vlan id 9", "link set dev inner mtu 1400", "link set dev inner master br0",
		"address add fd00:77::1/64 dev tagged", "route add fd00:80::/48 via fd00:77::2 dev tagged metric 5")
	return h
}

func addressedWhileDown() *fixtures.Host {
	h := fixtures.Healthy()
	h.IP("address add 10.77.0.1/24 dev ibp17s0", "address add fd00:77::1/64 dev ibp17s0", "link set dev ibp17s0 type ipoib mode connected")
	return h
}

var builtUpHosts = map[string]func() *fixtures.Host{"InfiniBand": builtOnInfiniBand, "Ethernet": builtOnEthernet,
	"down": addressedWhileDown}

func probedFirstPort(h *fixtures.Host) *probe.Port {
	return probe.NewHost(exec.NewView(context.Background(), h)).Ports()[0]
}

func carryOut(h *fixtures.Host, plan exec.Plan) error {
	applier := exec.Applier{Machines: []exec.Machine{h}, Output: func(int, exec.Line) {}}
	for _, change := range plan {
		if err := applier.Apply(context.Background(), change); err != nil {
			return err
		}
	}
	return nil
}

func mustCarryOut(t *testing.T, h *fixtures.Host, plan exec.Plan) {
	t.Helper()
	if err := carryOut(h, plan); err != nil {
		t.Fatalf("%v, in:\n%s", err, strings.Join(plan.Shell(), "\n"))
	}
}

func resetFirstCard(t *testing.T, h *fixtures.Host) {
	t.Helper()
	mustCarryOut(t, h, exec.Plan{{Op: exec.SetAttribute{Path: probedFirstPort(h).ModeFile(), Value: steptest.Near(h).Mode}}})
}

func oppositeMode(h *fixtures.Host) string {
	return "link-type=" + map[string]string{"ib": "eth", "eth": "ib"}[steptest.Near(h).Mode]
}

func TestSwitchingOnePortKeepsAllThatIsOnTheOther(t *testing.T) {
	steptest.Each(t, builtUpHosts, func(t *testing.T, build func() *fixtures.Host) {
		h := build()
		before := h.Configuration()
		switched := steptest.On(t, h).Run("linktype", "port=11:00.0/2", oppositeMode(h)).NeverSays("brings back", "loses")
		for name, now := range h.Configuration() {
			switched.Want(!strings.HasPrefix(name, "0000:11:00.0/1") || now == before[name], "%s as %q, not %q", name, before[name], now)
		}
		undone := steptest.On(t, h).Undo("")
		undone.Want(undone.Err == nil, "an undo")
		steptest.SameConfiguration(t, before, h)
	})
}

func TestASwitchedPortNamesWhatItLosesAndUndoBringsItBack(t *testing.T) {
	steptest.Each(t, builtUpHosts, func(t *testing.T, build func() *fixtures.Host) {
		h := build()
		before := h.Configuration()
		steptest.On(t, h).Run("linktype", "port="+steptest.FirstPort, oppositeMode(h), "dry-run").Says("loses", "fd00:77::1/64")
		steptest.On(t, h).Run("linktype", "port="+steptest.FirstPort, oppositeMode(h))
		undone := steptest.On(t, h).Undo("")
		undone.Want(undone.Err == nil, "an undo")
		steptest.SameConfiguration(t, before, h)
	})
}

func TestRestoreFinishesFromEveryHalfRestoredState(t *testing.T) {
	steptest.Each(t, builtUpHosts, func(t *testing.T, build func() *fixtures.Host) {
		port := probedFirstPort(build())
		entry := exec.Entry{Values: []exec.Value{links.Capture(port).Save(port)}}
		state, _ := links.Saved(entry, port)
		rebuild := state.Rebuild(port.Netdev)
		for done := range len(rebuild) + 1 {
			h := build()
			before := h.Configuration()
			resetFirstCard(t, h)
			mustCarryOut(t, h, rebuild[:done])
			mustCarryOut(t, h, state.Restore(probedFirstPort(h)))
			steptest.SameConfiguration(t, before, h)
			if again := state.Restore(probedFirstPort(h)); len(again) > 0 {
				t.Errorf("after %d changes and a restore, there is still %q", done, again.Shell())
			}
		}
	})
}

func TestRejoiningABondCostsNothingThatCameSince(t *testing.T) {
	h := builtOnEthernet()
	state := links.Capture(probedFirstPort(h))
	h.IP("address add fd00:99::1/64 dev enp17s0", "link add link enp17s0 name later type vlan id 8", "link set dev later up",
		"route add 10.99.0.0/16 dev later")
	before := h.Configuration()
	h.IP("link set dev enp17s0 nomaster")
	mustCarryOut(t, h, state.Restore(probedFirstPort(h)))
	steptest.SameConfiguration(t, before, h)
}

func TestWhatCannotComeBackIsNamedAndNotMadePermanent(t *testing.T) {
	h := steptest.Ethernet()
	steptest.Near(h).Leased = []netip.Prefix{netip.MustParsePrefix("10.5.0.9/24")}
	h.IP("link add link enp17s0 name guest0 type macvlan", "route add 10.6.0.0/16 via 10.5.0.1 dev enp17s0",
		"route add 10.7.0.0/16 dev enp17s0 proto 186")
	steptest.On(t, h).Run("linktype", "port=11:00.0/2", "link-type=ib").
		Says("the lease of 10.5.0.9/24", "the macvlan interface guest0", "the route to 10.6.0.0/16", "proto 186").
		Want(steptest.Near(h).Up && len(steptest.Near(h).Addresses)+len(steptest.Near(h).Routes) == 0,
			"an interface that is up, with nothing permanent")
}

func TestARouteWhoseSourceGoesWithTheOtherPortIsNamed(t *testing.T) {
	h := builtOnInfiniBand()
	h.IP("address add 10.70.0.1/24 dev ibp17s0d1", "route add 10.71.0.0/16 dev ibp17s0 src 10.70.0.1")
	before := h.Configuration()
	switched := steptest.On(t, h).Run("linktype", "port=11:00.0/2", "link-type=eth").Says("loses", "the route to 10.71.0.0/16")
	switched.Want(switched.Err == nil, "a switch")
	steptest.On(t, h).Undo("")
	steptest.SameConfiguration(t, before, h)
}

func TestARouteThatCannotBeRestoredIsAFailure(t *testing.T) {
	h := builtOnInfiniBand()
	rebuild := links.Capture(probedFirstPort(h)).Rebuild("ibp17s0")
	mustCarryOut(t, h, rebuild) // all is there already
	h.Reply(`^ip route append`, 2, "Error: Nexthop has invalid gateway.\n")
	if err := carryOut(h, rebuild); err == nil || !strings.Contains(err.Error(), "invalid gateway") {
		t.Errorf("want the kernel's refusal, got %v", err)
	}
}

func restoreLinksOf(h *fixtures.Host, values ...exec.Value) exec.Plan {
	undoing := steps.Undoing{Host: probedFirstPort(h).Host(), Entry: exec.Entry{Values: values}}
	return links.RestoreSparing(steps.Env{Notes: &steps.Notes{}}, undoing, undoing.Host.Ports()[0].Addresses())
}

func TestAReleasedLinkStateStillRestores(t *testing.T) {
	h := fixtures.Healthy()
	released := exec.Value{Subject: probedFirstPort(h).ID.String(), Key: "link", Old: `{"up":true,"mtu":2044,"ipoib_mode":"datagram",` +
		`"addresses":["10.77.0.1/24"],"routes":[{"to":"10.81.0.0/16","link":"ibp17s0","via":"10.77.0.2"},` +
		`{"to":"10.82.0.0/16","link":"ibp17s0","via":"10.80.0.9"}]}`}
	mustCarryOut(t, h, restoreLinksOf(h, released))
	if port := steptest.Near(h); !port.Up || len(port.Addresses) != 1 || len(port.Routes) != 2 {
		t.Errorf("want an address and two routes, got %+v", port.Interface)
	}
	h.IP("route del 10.81.0.0/16 dev ibp17s0", "route add 10.81.0.0/16 via 10.77.0.2 dev ibp17s0 metric 50")
	if plan := restoreLinksOf(h, released); len(plan) > 0 {
		t.Errorf("a route whose metric was never stored is made again: %q", plan.Shell())
	}
}

func TestAnInterfaceThatWasGivenAddressesSinceStaysUp(t *testing.T) {
	port, h := probedFirstPort(fixtures.Healthy()), builtOnInfiniBand()
	undoing := steps.Undoing{Host: probedFirstPort(h).Host(), Entry: exec.Entry{Values: []exec.Value{links.Capture(port).Save(port)}}}
	if mustCarryOut(t, h, links.Restore(steps.Env{}, undoing)); !steptest.Near(h).Up {
		t.Error("the interface is down")
	}
}

func TestRestoringLinksCanBeTakenBackInItsTurn(t *testing.T) {
	port := probedFirstPort(fixtures.Healthy())
	h := builtOnInfiniBand()
	before := h.Configuration()
	undoing := steps.Undoing{Host: probedFirstPort(h).Host(), Entry: exec.Entry{Values: []exec.Value{links.Capture(port).Save(port)}}}
	undo := links.RestoreSparing(steps.Env{Notes: &steps.Notes{}}, undoing, probedFirstPort(h).Addresses())
	if mustCarryOut(t, h, undo); steptest.Near(h).Up || len(steptest.Near(h).Routes) > 0 {
		t.Fatalf("want the interface down, got %+v", steptest.Near(h).Interface)
	}
	mustCarryOut(t, h, restoreLinksOf(h, undo[0].Saves...))
	steptest.SameConfiguration(t, before, h)
}

func TestSimulatedDaemonsKnowOnlyWhatTheyHaveRead(t *testing.T) {
	h := fixtures.Healthy()
	for _, file := range []string{"/etc/udev/rules.d/99-x.rules", "/etc/systemd/system/x.service"} {
		mustCarryOut(t, h, exec.Plan{{Op: exec.WriteFile{Path: file, Content: exec.Blob("x")}}})
	}
	h.Write("/etc/opensm/partitions.conf", "Storage=0x0002,ipoib : ALL=full ;\n")
	expect := func(udev, systemd, member bool) {
		t.Helper()
		state, keys := h.Configuration(), probedFirstPort(h).PKeys()
		if (state["stale: udev"] != "") != udev || (state["stale: systemd"] != "") != systemd || slices.Contains(keys, 0x8002) != member {
			t.Errorf("udev %q, systemd %q, P_Keys %#x", state["stale: udev"], state["stale: systemd"], keys)
		}
	}
	expect(true, true, false)
	mustCarryOut(t, h, services.ReloadUdev())
	expect(false, true, false)
	mustCarryOut(t, h, slices.Concat(services.ReloadSystemd(), services.Systemctl("restart", "opensm.service")))
	expect(false, false, true)
}

func BenchmarkSwitchAndUndo(b *testing.B) {
	for b.Loop() {
		h := fixtures.Healthy()
		before := h.Configuration()
		steptest.On(b, h).Run("linktype", "port=11:00.0/2", "link-type=eth")
		steptest.On(b, h).Undo("")
		steptest.SameConfiguration(b, before, h)
	}
}
