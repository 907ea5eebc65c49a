package guard_test

import (
	"fmt"
	"io/fs"
	"testing"

	"ibwizard/fixtures"
	"ibwizard/steps/steptest"
)

const corosyncConf = "/etc/corosync/corosync.conf"

// joinCluster starts corosync. Each node has an address or a name for each link.
func joinCluster(h *fixtures.Host, file string, nodes ...[]string) *fixtures.Host {
	conf := "totem {\n  key: SECRET\n}\nnodelist {\n"
	for _, node := range nodes {
		conf += "  node {\n    # ring5_addr: 10.9.0.1\n"
		for number, address := range node {
			conf += fmt.Sprintf("    ring%d_addr: %s\n", number, address)
		}
		conf += "  }\n"
	}
	h.Write(file, conf+"}\n")
	h.Launch("corosync", 800, 31)
	h.Provide("getent")
	h.Reply("^getent", 2, "")
	return h
}

func clustered(t *testing.T) *fixtures.Host {
	return joinCluster(steptest.Addressed(t), corosyncConf, []string{"10.9.0.1"}, []string{"10.9.0.2"})
}

func TestAClusterLinkNeedsAConsentOfItsOwn(t *testing.T) {
	h := clustered(t)
	rig := steptest.On(t, h)
	rig.Run("linktype", toEthernet, "allow-disconnect").Refuses("would-cut-cluster").Says("link 0 runs over ibp17s0", "--allow-cluster-cut")
	rig.Undo("ip", "allow-disconnect").Refuses("would-cut-cluster")
	rig.Run("linktype", toEthernet, "dry-run").ChangesNothing().Says("corosync's link 0")
	openWebShell(h)
	rig.Run("linktype", toEthernet, "allow-cluster-cut").Refuses("would-disconnect")
	rig.Run("linktype", toEthernet, "allow-cluster-cut", "allow-disconnect").Exits(0)
}

func TestTheScreenAsksForEachConsent(t *testing.T) {
	h := clustered(t)
	openWebShell(h)
	rig := steptest.On(t, h)
	rig.AtKeyboard("n\n").Undo("ip", "allow-disconnect").Refuses("would-cut-cluster").Says("Go on all the same?")
	rig.AtKeyboard("y\nn\n").Undo("ip").Refuses("would-disconnect")
	rig.AtKeyboard("y\ny\ny\ny\ny\ny\n").Undo("ip").Succeeds("with both consents").Leaves(h, "[]")
}

func TestTheDoctorsFixSparesAClusterLink(t *testing.T) {
	here, peer := steptest.AddressedPair(t, "eth")
	steptest.Near(peer).MTU = 9000
	for _, h := range []*fixtures.Host{here, peer} {
		joinCluster(h, corosyncConf, []string{"10.9.0.1"}, []string{"10.9.0.2"})
	}
	steptest.On(t, here, peer).Fix("allow-disconnect").Refuses("would-cut-cluster")
	steptest.On(t, here, peer).Fix("allow-cluster-cut").Blames()
}

func TestTheDoctorMendsAClusterLinkThatIsDead(t *testing.T) {
	h := clustered(t)
	steptest.Near(h).Disabled = true
	o := steptest.On(t, h).Fix().Succeeds("in the fix")
	o.Want(!steptest.Near(h).Disabled, "the port enabled")
}

func TestThePeersClusterIsGuarded(t *testing.T) {
	here, peer := steptest.AddressedPair(t, "ib")
	joinCluster(peer, corosyncConf, []string{"10.9.0.2"}, []string{"10.9.0.3"})
	steptest.On(t, here, peer).Run("linktype", toEthernet).Refuses("would-cut-cluster").Says("on " + peer.Label + ": corosync's")
}

func TestAClusterLinkIsFoundHoweverItIsWritten(t *testing.T) {
	byName := func(h *fixtures.Host) {
		joinCluster(h, corosyncConf, []string{"10.0.2.15", "one"}, []string{"10.0.2.16", "two"})
	}
	steptest.Each(t, map[string]func(*fixtures.Host){
		"in Proxmox's file": func(h *fixtures.Host) {
			joinCluster(h, "/etc/pve/corosync.conf", []string{"10.0.2.15", "10.9.0.1"}, []string{"10.0.2.16", "10.9.0.2"})
		},
		"routed": func(h *fixtures.Host) {
			joinCluster(h, corosyncConf, []string{"10.0.2.15", "10.5.0.1"}, []string{"10.0.2.16", "10.5.0.2"})
			h.IP("route add 10.5.0.2/32 dev ibp17s0")
		},
		"by name": func(h *fixtures.Host) {
			byName(h)
			h.Reply("^getent ahosts -- one$", 0, "10.9.0.1        STREAM one\n10.9.0.1        DGRAM  \n")
		},
		"by a name that no longer resolves": func(h *fixtures.Host) {
			byName(h)
			h.Write("/proc/net/udp", socket("0100090A:151E", "00000000:0000", "07", 31))
		},
	}, func(t *testing.T, join func(*fixtures.Host)) {
		h := steptest.Addressed(t)
		join(h)
		steptest.On(t, h).Run("linktype", toEthernet).Refuses("would-cut-cluster").Says("link 1 runs over ibp17s0", "another link")
	})
}

func TestAClusterThatWasStartedFromAnotherFileIsFound(t *testing.T) {
	h := joinCluster(steptest.Addressed(t), corosyncConf, []string{"127.0.0.1"}) // as Debian ships it
	h.Write("/proc/net/udp", socket("0100090A:151D", "00000000:0000", "07", 31))
	steptest.On(t, h).Run("linktype", toEthernet).Refuses("would-cut-cluster").Says("link 0 runs over ibp17s0")
}

func TestTheRefusalSaysWhoGetsFenced(t *testing.T) {
	for said, arm := range map[string]func(*fixtures.Host){
		"may lose its quorum":       func(*fixtures.Host) {},
		"reboots itself 60 seconds": func(h *fixtures.Host) { h.Files["/run/watchdog-mux.active"] = fixtures.File{Mode: fs.ModeDir} },
		"any node with HA services": func(h *fixtures.Host) { h.Write("/etc/pve/ha/resources.cfg", "vm: 100\n\tstate started\n") },
		"Pacemaker may fence":       func(h *fixtures.Host) { h.Launch("pacemakerd", 801) },
	} {
		h := clustered(t)
		arm(h)
		steptest.On(t, h).Run("linktype", toEthernet).Refuses("would-cut-cluster").Says(said).NeverSays("another link")
	}
}

func TestAClusterThatLosesNothingIsNoObstacle(t *testing.T) {
	steptest.Each(t, map[string]func(*fixtures.Host){
		"on another network": func(h *fixtures.Host) { joinCluster(h, corosyncConf, []string{"10.0.2.15"}, []string{"10.0.2.16"}) },
		"of one node": func(h *fixtures.Host) {
			joinCluster(h, corosyncConf, []string{"10.9.0.1"})
			h.Write("/proc/net/udp", socket("0100090A:151D", "00000000:0000", "07", 31))
		},
		"stopped": func(h *fixtures.Host) {
			joinCluster(h, corosyncConf, []string{"10.9.0.1"}, []string{"10.9.0.2"})
			delete(h.Files, "/proc/800/comm")
		},
	}, func(t *testing.T, join func(*fixtures.Host)) {
		h := steptest.Addressed(t)
		join(h)
		steptest.On(t, h).Run("linktype", toEthernet).Exits(0).NeverSays("corosync")
	})
}

func TestATimedRevertIsNotHeldUpByTheCluster(t *testing.T) {
	h := clustered(t)
	openWebShell(h)
	before := h.Configuration()
	steptest.On(t, h).Run("ip", "address="+steptest.FirstPort+"=10.9.0.1/24", "mtu=1400", "allow-cluster-cut", "allow-disconnect").Succeeds("in the run")
	steptest.On(t, h).Revert().Succeeds("in the revert")
	steptest.SameConfiguration(t, before, h)
}
