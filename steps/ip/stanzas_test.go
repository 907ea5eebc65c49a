package ip_test

import (
	"fmt"
	"strings"
	"testing"

	"ibwizard/fixtures"
	"ibwizard/steps/steptest"
)

const (
	mainFile   = "/etc/network/interfaces"
	management = "auto lo\niface lo inet loopback\n\nauto mgmt0\niface mgmt0 inet static\n\taddress 10.0.2.15/24\n\tgateway 10.0.2.2\n\n"
	sourceAll  = "source /etc/network/interfaces.d/*\n"
	theirs     = "auto ibp17s0\niface ibp17s0 inet static\n\taddress 10.9.0.1/24\n"
	theirRoute = "\tpost-up ip route add 10.60.0.0/16 via 10.9.0.2\n"
	connected  = "\tpre-up echo connected > /sys/class/net/ibp17s0/mode\n"
)

var bothPrograms = map[string]bool{"ifupdown": false, "ifupdown2": true}

func underBoth[C any](t *testing.T, cases map[string]C, test func(t *testing.T, two bool, c C)) {
	steptest.Each(t, cases, func(t *testing.T, c C) {
		for program, two := range bothPrograms {
			t.Run(program, func(t *testing.T) { test(t, two, c) })
		}
	})
}

// bootedWith is a host that has booted with a person's own stanzas.
func bootedWith(two bool, stanzas string) *fixtures.Host {
	h := fixtures.Healthy()
	if two {
		h = steptest.Managed("ifup ifquery ifreload", "", mainFile)
	}
	h.Write(mainFile, management+stanzas)
	h.Reboot()
	return h
}

func TestAPersonsStanzaIsChangedInPlace(t *testing.T) {
	type change struct {
		stanzas, after string
		flags          []string
	}
	cases := map[string]change{
		"a mode": {theirs + theirRoute, "connected mode, MTU 65520", []string{"ipoib-mode=connected"}},
		"back to datagram": {theirs + connected + "\tmtu 65520\n" + theirRoute, "datagram mode, MTU 2044",
			[]string{"ipoib-mode=datagram"}},
		"an MTU": {theirs + "\tmtu 1500\n" + theirRoute, "MTU 2000", []string{"mtu=2000"}},
		"an MTU in a hook": {theirs + "\tpost-up ip link set dev $IFACE mtu 1500\n" + theirRoute, "MTU 2000",
			[]string{"mtu=2000"}},
		"a netmask line": {"auto ibp17s0\niface ibp17s0 inet static\n    address 10.9.0.1\n    netmask 255.255.255.0\n" + theirRoute,
			"MTU 2000", []string{"mtu=2000"}},
		"a continued line":      {theirs + "\tmtu \\\n\t1500\n" + theirRoute, "MTU 2000", []string{"mtu=2000"}},
		"an installer's stanza": {"iface ibp17s0 inet manual\n" + theirRoute, "10.9.0.1/24 on ibp17s0", nil},
	}
	underBoth(t, cases, func(t *testing.T, two bool, c change) {
		h := bootedWith(two, c.stanzas+sourceAll)
		before, flags := h.Files[mainFile].Content, append([]string{oldAddress}, c.flags...)
		rig := steptest.On(t, h)
		rig.Run("ip", flags...).Exits(0).Keeps(h, mainFile, management, theirRoute, "iface ibp17s0", "10.9.0.1").
			Want(h.Files[ourStanza].Content == "", "no file beside the person's stanza")
		h.Reboot()
		rig.Status().Blames().Says(c.after).Leaves(h, "[10.9.0.1/24]")
		rig.Run("ip", flags...).Exits(0).ChangesNothing()
		rig.Undo("ip").Want(h.Files[mainFile].Content == before, "the file as it was")
	})
}

func TestAStanzaThatDoesItAlreadyIsLeftAlone(t *testing.T) {
	steptest.Each(t, bothPrograms, func(t *testing.T, two bool) {
		h := bootedWith(two, theirs+connected+"\tmtu 65520\n")
		steptest.On(t, h).Run("ip", oldAddress, "ipoib-mode=connected").Exits(0).Blames().ChangesNothing()
	})
}

func TestALineInTheWayIsNamed(t *testing.T) {
	cases := map[string][]string{
		"DHCP":              {"auto ibp17s0\niface ibp17s0 inet dhcp\n", "line 10 of " + mainFile, "inet dhcp"},
		"a dormant gateway": {"iface ibp17s0 inet static\n\taddress 10.9.0.1/24\n\tgateway 10.9.0.2\n", "line 11", "default route"},
		"a dormant address": {"iface ibp17s0 inet static\n\taddress 10.50.0.1/24\n", "line 10", "10.50.0.1"},
	}
	underBoth(t, cases, func(t *testing.T, two bool, c []string) {
		steptest.On(t, bootedWith(two, c[0])).Run("ip", oldAddress).Refuses("edited-by-hand").Says(c[1:]...)
	})
}

func TestOnlyWhatABootGivesIsSaidToLast(t *testing.T) {
	cases := map[string]string{
		"another interface's stanza": "auto ib0\niface ib0 inet static\n\taddress 10.9.0.1/24\n",
		"no auto line":               "iface ibp17s0 inet static\n\taddress 10.9.0.1/24\n",
		"another length":             strings.Replace(theirs, "/24", "/16", 1),
		"a comment":                  "#auto ibp17s0\n#iface ibp17s0 inet static\n#\taddress 10.9.0.1/24\n",
	}
	underBoth(t, cases, func(t *testing.T, two bool, stanzas string) {
		h := bootedWith(two, "")
		h.Write(mainFile, management+stanzas)
		steptest.Near(h).Up = true
		steptest.AddByHand(h, "10.9.0.1/24")
		rig := steptest.On(t, h)
		rig.Status().Blames("ip-not-persistent")
		rig.Run("ip", oldAddress).Exits(0).Blames()
		h.Reboot()
		rig.Status().Blames().Leaves(h, "[10.9.0.1/24]")
	})
}

func TestAModeOrMTUThatABootTakesBackIsNamed(t *testing.T) {
	steptest.Each(t, bothPrograms, func(t *testing.T, two bool) {
		h := bootedWith(two, theirs+"\tmtu 1500\n")
		h.IP("link set dev ibp17s0 mtu 2000")
		steptest.On(t, h).Status().Blames("ip-differs-at-boot").Says("MTU 2000, and will have 1500", mainFile+":10", "--mtu 2000")
	})
}

func TestOurSourceLineSwitchesOnNoOtherFile(t *testing.T) {
	steptest.Each(t, bothPrograms, func(t *testing.T, two bool) {
		h := bootedWith(two, "")
		h.Write("/etc/network/interfaces.d/old.bak", "auto ibp98s0\niface ibp98s0 inet static\n\taddress 10.50.0.1/24\n")
		steptest.On(t, h).Run("ip", oldAddress).Exits(0)
		h.Reboot()
		steptest.On(t, h).Status().Blames().Says("10.9.0.1/24").NeverSays("10.50.0.1")
	})
}

func TestTwoPortsInOneFileAreBothChanged(t *testing.T) {
	h := bootedWith(true, "iface ibp17s0 inet manual\n\niface ibp98s0 inet manual\n#storage\n\n"+sourceAll)
	before, rig := h.Files[mainFile].Content, steptest.On(t, h)
	rig.Run("ip", "address=auto").Exits(0).Keeps(h, mainFile, "auto ibp17s0\n", "auto ibp98s0\n", "#storage")
	configured := h.Configuration()
	h.Reboot()
	steptest.SameConfiguration(t, configured, h)
	rig.Undo("ip").Want(h.Files[mainFile].Content == before, "the file as it was")
}

func TestProxmoxsPendingChangesAreNotOverwritten(t *testing.T) {
	h := bootedWith(true, "iface ibp17s0 inet manual\n")
	h.Write("/etc/pve/storage.cfg", "")
	h.Write(mainFile+".new", h.Files[mainFile].Content+"#pending\n")
	steptest.On(t, h).Run("ip", oldAddress).Refuses("cannot-configure").Says("interfaces.new")
}

func TestAnAddressFollowsItsPortThroughAModeChange(t *testing.T) {
	for name, stanzas := range map[string]string{"ours": "", "an installer's": "iface ibp17s0 inet manual\n", "a person's": theirs} {
		t.Run(name, func(t *testing.T) {
			h := bootedWith(false, stanzas+sourceAll)
			rig := steptest.On(t, h)
			rig.Run("ip", oldAddress).Exits(0)
			rig.Run("linktype", "link-type=eth").Says("10.9.0.1/24")
			rig.Status().Says("ip-left-behind", "10.9.0.1/24 is set up for ibp17s0")
			rig.Run("ip").Exits(0)
			h.Reboot()
			rig.Status().Blames().Says("10.9.0.1/24 on enp17s0")
		})
	}
}

func TestALineThatOthersShareOrThatRenamesIsRefused(t *testing.T) {
	const template = "iface shared inet static\n\tmtu 1500\n"
	steptest.Each(t, map[string][]string{
		"a template":          {template + strings.Replace(theirs, "static", "static inherits shared", 1), "mtu 1500", "inherits it"},
		"an heir":             {theirs + "iface ibp17s0d1 inet static inherits ibp17s0\n", "line 12", "takes over"},
		"a logical interface": {"auto ibp17s0=stor\niface stor inet static\n\taddress 10.5.0.1/24\n", "auto ibp17s0=stor", "another name"},
		"a mapping":           {"mapping ib*\n\tscript /usr/local/bin/choose\n", "mapping ib*", "another name"},
	}, func(t *testing.T, c []string) {
		h := bootedWith(false, "")
		h.Reply("^ifquery", 0, "")
		h.Write(mainFile, management+c[0])
		steptest.On(t, h).Run("ip", oldAddress, "mtu=2000").Refuses("edited-by-hand").Says(c[1:]...)
	})
}

func TestAnAliasAloneGetsNoLineForAStanzaThatIsNotThere(t *testing.T) {
	const alias = "auto ibp17s0:1\niface ibp17s0:1 inet static\n\taddress 10.9.0.1/24\n"
	h := bootedWith(false, "")
	h.Write(mainFile, management+alias)
	steptest.On(t, h).Run("ip", oldAddress, "mtu=2000").Exits(0).Want(h.Files[mainFile].Content == management+alias+"\tmtu 2000\n", "one new line")
}

func TestASmallerMTULastsBesideAnIPv6Address(t *testing.T) {
	const six = "auto ibp17s0\niface ibp17s0 inet6 static\n\taddress fd00::1/64\n"
	steptest.Each(t, map[string]string{"ours": sourceAll, "a person's": six, "with an MTU": six + "\tmtu 1500\n"}, func(t *testing.T, stanzas string) {
		h := bootedWith(false, stanzas)
		steptest.On(t, h).Run("ip", "address="+steptest.FirstPort+"=fd00::1/64", "mtu=2000").Exits(0)
		h.Reboot()
		steptest.On(t, h).Status().Blames().Says("MTU 2000")
	})
}

func TestRoutesOutliveANewPrefixLengthOrAreNamed(t *testing.T) {
	h := bootedWith(false, theirs+theirRoute)
	h.IP("route add 10.61.0.0/16 via 10.9.0.200 dev ibp17s0", "route add 10.62.0.0/16 via 10.9.0.2 dev ibp17s0")
	steptest.On(t, h).Run("ip", "address="+steptest.FirstPort+"=10.9.0.1/25").Exits(0).Says("is lost: 10.61.0.0/16")
	if routes := fmt.Sprint(steptest.Near(h).Routes); !strings.Contains(routes, "10.62.0.0/16") {
		t.Errorf("the routes are %s", routes)
	}
}

func TestThePeersNewEndTakesAPersonsMTUForGood(t *testing.T) {
	here, peer := steptest.EquippedPair("eth", "eth")
	here.Write(mainFile, management+"auto enp17s0\niface enp17s0 inet static\n\taddress 192.168.50.1/24\n\tmtu 4000\n")
	here.Reboot()
	rig := steptest.On(t, here, peer)
	rig.Run("ip", "address=auto").Exits(0).Blames()
	peer.Reboot()
	rig.Status().Blames().Says("192.168.50.2/24 on enp98s0, MTU 4000")
	rig.Run("ip", "address=auto").Exits(0).ChangesNothing()
}
