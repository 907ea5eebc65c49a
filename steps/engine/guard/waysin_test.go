package guard_test

import (
	"fmt"
	"net/netip"
	"strings"
	"testing"

	"ibwizard/exec"
	"ibwizard/fixtures"
	"ibwizard/steps/steptest"
)

const (
	toEthernet = "link-type=eth"
	// These are 10.9.0.1:8006, any address with that port, and 10.9.0.2:50000, as the kernel prints them.
	webShell, anyWebShell, browser = "0100090A:1F46", "00000000:1F46", "0200090A:C350"
	established, listening         = "01", "0A"
)

func socket(local, remote, state string, inode int) string {
	return fmt.Sprintf("0: %s %s %s 00000000:00000000 00:00000000 00000000 0 0 %d\n", local, remote, state, inode)
}

func listener(local string) string { return socket(local, "00000000:0000", listening, 1) }

func openWebShell(h *fixtures.Host) {
	h.Write("/proc/net/tcp", listener(anyWebShell)+socket(webShell, browser, established, 2))
}

func TestEveryWayInNeedsConsentAndReverts(t *testing.T) {
	type way struct {
		open func(*fixtures.Host)
		said string
	}
	const byBrowser = "a connection from 10.9.0.2 to 10.9.0.1:8006 runs over ibp17s0"
	steptest.Each(t, map[string]way{
		"a web shell": {openWebShell, byBrowser},
		"a server for both families": {func(h *fixtures.Host) {
			const mapped = "0000000000000000FFFF0000"
			h.Write("/proc/net/tcp6", socket(strings.Repeat("0", 24)+anyWebShell, strings.Repeat("0", 32)+":0000", listening, 1)+
				socket(mapped+webShell, mapped+browser, established, 2))
		}, byBrowser},
		"a console that has stopped listening": {func(h *fixtures.Host) {
			h.Write("/proc/net/tcp", socket(webShell, browser, established, 2))
		}, byBrowser},
		"a client behind NAT, with a low port": {func(h *fixtures.Host) {
			h.Write("/proc/net/tcp", listener(webShell)+socket(webShell, "0200090A:0401", established, 2))
		}, byBrowser},
		"the spare default route, while the first has no link": {func(h *fixtures.Host) {
			h.Write("/sys/class/net/mgmt0/carrier", "0\n")
			h.IP("route add default via 10.9.0.2 dev ibp17s0 metric 200")
		}, "default route"},
		"mosh": {func(h *fixtures.Host) {
			h.Launch("mosh-server", 700)
			h.Write("/proc/700/environ", steptest.Login)
		}, "a connection from 10.9.0.2"},
		"the default route": {func(h *fixtures.Host) { h.IP("route append default via 10.9.0.2 dev ibp17s0") }, "default route"},
		"that of IPv6":      {func(h *fixtures.Host) { h.IP("route add default via fe80::1 dev ibp17s0") }, "default route"},
	}, func(t *testing.T, w way) {
		h := steptest.Addressed(t)
		w.open(h)
		rig := steptest.On(t, h)
		rig.Run("linktype", toEthernet).Refuses("would-disconnect").Says(w.said)
		rig.Undo("ip").Refuses("would-disconnect")
		rig.Run("linktype", toEthernet, "dry-run").ChangesNothing().Says(w.said)
		o := rig.Run("linktype", toEthernet, "allow-disconnect")
		o.Want(o.RevertIn > 0, "a timed revert")
	})
}

func TestWhatIsNoWayInRaisesNoAlarm(t *testing.T) {
	steptest.Each(t, map[string]func(*fixtures.Host){
		"a listener alone": func(h *fixtures.Host) { h.Write("/proc/net/tcp", listener(anyWebShell)) },
		"an outgoing one": func(h *fixtures.Host) {
			h.Write("/proc/net/tcp", socket("0100090A:C350", "0200090A:1F46", established, 2))
		},
		"an outgoing one from a reserved port": func(h *fixtures.Host) {
			h.Write("/proc/net/tcp", socket("0100090A:02BC", "0200090A:0801", established, 2))
		},
		"a spare default route": func(h *fixtures.Host) { h.IP("route add default via 10.9.0.2 dev ibp17s0 metric 200") },
		"another table":         func(h *fixtures.Host) { h.IP("route add default via 10.9.0.2 dev ibp17s0 table 7") },
		"one from the host itself": func(h *fixtures.Host) {
			h.Write("/proc/net/tcp", listener(anyWebShell)+socket(webShell, "0100090A:C350", established, 2))
		},
		"one over another interface": func(h *fixtures.Host) {
			h.Write("/proc/net/tcp", listener(anyWebShell)+socket("0F02000A:1F46", "0202000A:C350", established, 2))
		},
		"one whose cable is gone": func(h *fixtures.Host) { openWebShell(h); steptest.Unplug(h) },
	}, func(t *testing.T, prepare func(*fixtures.Host)) {
		h := steptest.Addressed(t)
		prepare(h)
		o := steptest.On(t, h).Run("linktype", toEthernet, "port="+steptest.FirstPort).Succeeds("in the switch")
		o.Want(o.RevertIn == 0 && steptest.Near(h).Mode == "eth", "the switch, with no timed revert")
	})
}

func TestThePeersWaysInAreGuardedAtBothEnds(t *testing.T) {
	here, peer := steptest.AddressedPair(t, "ib")
	peer.IP("route append default via 10.9.0.1 dev " + steptest.Near(peer).Netdev())
	steptest.On(t, here, peer).Run("linktype", toEthernet, "dry-run").
		Says("On this host, the default route of "+peer.Label, "On "+peer.Label+", the default route of "+peer.Label)
	steptest.On(t, here, peer).Run("linktype", toEthernet).Refuses("would-disconnect")
}

func addressed(name, kind, prefix string) exec.Link {
	return exec.Link{Name: name, Kind: kind, Up: true, Addresses: []exec.Address{{Prefix: netip.MustParsePrefix(prefix)}}}
}

// underOpenVSwitch has its first port in a bond of vmbr0. The bridge patched is joined to that, and vmbr1 is not.
func underOpenVSwitch() *fixtures.Host {
	h := steptest.Ethernet()
	steptest.Near(h).Master = "ovs-system"
	h.Other = append(h.Other, exec.Link{Name: "ovs-system", Kind: "openvswitch"},
		addressed("vmbr0", "openvswitch", "10.9.0.1/24"), addressed("vlan50", "openvswitch", "10.50.0.1/24"),
		addressed("fake7", "openvswitch", "10.7.0.1/24"), addressed("patched", "openvswitch", "10.6.0.1/24"),
		addressed("vmbr1", "openvswitch", "10.1.0.1/24"), addressed("vmbr0.8", "vlan", "10.8.0.1/24"),
		exec.Link{Name: "tap100i0", Kind: "tuntap", Master: "ovs-system"}, exec.Link{Name: "tap200i0", Kind: "tuntap", Master: "ovs-system"},
		exec.Link{Name: "fwln101o0", Kind: "openvswitch", Master: "fwbr101i0"}, exec.Link{Name: "fwbr101i0", Kind: "bridge"},
		exec.Link{Name: "veth101i0", Kind: "veth", Master: "fwbr101i0"})
	exec.Network{Links: h.Other}.Link("vmbr0.8").Parent = "vmbr0"
	h.Provide("ovs-vsctl")
	for question, answer := range map[string]string{
		"list-br": "fake7\npatched\nvmbr0\nvmbr1", "list-ifaces fake7": "", "list-ifaces patched": "p1", "list-ifaces vmbr1": "tap200i0",
		"list-ifaces vmbr0": "eno2\nenp17s0\nfwln101o0\np0\ntap100i0\nvlan50", "br-to-parent (fake7|vmbr0)": "vmbr0",
		"br-to-parent patched": "patched", "br-to-parent vmbr1": "vmbr1", "find Interface type=patch": "p0\n\np1",
		"find Interface type=internal":  "fake7\n\nfwln101o0\n\npatched\n\nvlan50\n\nvmbr0\n\nvmbr1",
		"get Interface p0 options:peer": "p1", "get Interface p1 options:peer": "p0",
	} {
		h.Reply("^ovs-vsctl .*"+question+"$", 0, answer+"\n")
	}
	return h
}

func TestThePathThroughOpenVSwitchIsSeen(t *testing.T) {
	for own, guarded := range map[string]bool{
		"10.9.0.1": true, "10.50.0.1": true, "10.7.0.1": true, "10.6.0.1": true, "10.8.0.1": true, "10.1.0.1": false,
	} {
		h := underOpenVSwitch()
		h.Write("/proc/100/environ", "SSH_CONNECTION="+own+"0 50000 "+own+" 22\x00")
		o := steptest.On(t, h).Run("linktype", "link-type=ib")
		o.Want((o.Err != nil) == guarded, "a refusal (%t) for a login to %s", guarded, own)
		if guarded {
			o.Refuses("would-disconnect")
		}
	}
	steptest.On(t, underOpenVSwitch()).Run("linktype", "link-type=ib", "dry-run").
		Says("vmbr0 (10.9.0.1/24)", "VM 100", "container 101", "loses the place of enp17s0 in Open vSwitch").
		NeverSays("ovs-system", "vmbr1", "VM 200", "fwbr", "fwln")
}

func TestWithoutItsDatabaseEveryBridgeOfOpenVSwitchCounts(t *testing.T) {
	h := underOpenVSwitch()
	h.Reply("^ovs-vsctl", 1, "ovs-vsctl: unix:/var/run/openvswitch/db.sock: database connection failed (No such file or directory)\n")
	openWebShell(h)
	steptest.On(t, h).Run("linktype", "link-type=ib").Refuses("would-disconnect").Says("runs over vmbr0")
}

// addVethPair puts each end into a bridge, or into none. Only sysfs says that they belong together.
func addVethPair(h *fixtures.Host, one, other exec.Link) {
	one.Kind, other.Kind = "veth", "veth"
	one.Index, other.Index = 100+len(h.Other), 101+len(h.Other)
	h.Other = append(h.Other, one, other)
	h.Write("/sys/class/net/"+one.Name+"/iflink", fmt.Sprintln(other.Index))
	h.Write("/sys/class/net/"+other.Name+"/iflink", fmt.Sprintln(one.Index))
}

func TestThePathThroughAVethPairIsSeen(t *testing.T) {
	h := hypervisor()
	h.Other = append(h.Other, addressed("vnet", "bridge", "10.4.0.1/24"), exec.Link{Name: "tap300i0", Kind: "tuntap", Master: "vnet"})
	h.Write("/proc/100/environ", "SSH_CONNECTION=10.4.0.2 50000 10.4.0.1 22\x00")
	steptest.On(t, h).Run("linktype", "link-type=ib", "dry-run").NeverSays("SSH connection", "VM 300")
	addVethPair(h, exec.Link{Name: "pr_vnet", Master: "vmbr0"}, exec.Link{Name: "ln_vnet", Master: "vnet"})
	steptest.On(t, h).Run("linktype", "link-type=ib", "dry-run").Says("VM 300").NeverSays("the guest behind pr_vnet")
	steptest.On(t, h).Run("linktype", "link-type=ib").Refuses("would-disconnect").Says("runs over vnet")
}

func TestAnInternalPortOfTheUserspaceDatapathIsNoGuest(t *testing.T) {
	h := underOpenVSwitch()
	network := exec.Network{Links: h.Other}
	network.Link("ovs-system").Name, steptest.Near(h).Master = "ovs-netdev", ""
	network.Link("vlan50").Kind = "tuntap"
	h.Write("/proc/100/environ", "SSH_CONNECTION=10.50.0.2 50000 10.50.0.1 22\x00")
	steptest.On(t, h).Run("linktype", "link-type=ib", "dry-run").Says("runs over vlan50").NeverSays("the guest behind")
}
