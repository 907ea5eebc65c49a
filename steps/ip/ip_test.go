package ip_test

import (
	"net/netip"
	"slices"
	"testing"

	"ibwizard/exec"
	"ibwizard/fixtures"
	"ibwizard/probe"
	"ibwizard/steps/steptest"
)

func TestConnectedModeIsRefusedOnMlx5(t *testing.T) {
	steptest.On(t, steptest.Modern(fixtures.Healthy())).Run("ip", "address=auto", "ipoib-mode=connected").Refuses("bad-input").
		Says("no connected mode")
}

func TestBroadcastGroupCapsTheMTU(t *testing.T) {
	steptest.On(t, fixtures.Healthy()).Run("ip", "address=auto", "mtu=4092").Exits(0).Says("info mtu-capped", "mtu=5")
}

func TestAddressSetByHandIsMadeToLast(t *testing.T) {
	h := fixtures.Healthy()
	steptest.Near(h).Up, steptest.Near(h).Addresses = true, []netip.Prefix{netip.MustParsePrefix("10.9.0.1/24")}
	steptest.On(t, h).Doctor().Blames("ip-not-persistent")
	steptest.On(t, h).Fix().Blames()
	h.Reboot()
	steptest.On(t, h).Doctor().Blames().Says("10.9.0.1/24")
}

func TestIPoIBListedAsABridgePort(t *testing.T) {
	h := fixtures.Healthy()
	h.Other = append(h.Other, exec.Link{Name: "vmbr1", Index: 9, Kind: "bridge", Up: true, MTU: 1500})
	h.Write("/etc/network/interfaces.d/bridge", "auto vmbr1\niface vmbr1 inet manual\n\tbridge-ports ibp17s0\n")
	steptest.On(t, h).Doctor().Blames("ipoib-bridged").Says("interfaces.d/bridge:3", "--link-type eth")
}

func TestAPartitionLastsOverARebootAndIsUndone(t *testing.T) {
	h := fixtures.Healthy()
	before := h.Configuration()
	steptest.On(t, h).Run("ip", "port="+steptest.FirstPort, "pkey=0x8002", "ipoib-mode=connected").Exits(0)
	configured := h.Configuration()
	h.Reboot()
	steptest.SameConfiguration(t, configured, h)
	if keys := probe.NewHost(exec.NewView(t.Context(), h)).Ports()[0].PKeys(); !slices.Contains(keys, 0x8002) {
		t.Errorf("the port's P_Keys are %#x", keys)
	}
	steptest.On(t, h).Undo("ip")
	steptest.SameConfiguration(t, before, h)
}

func TestPartitionIsDefinedInOurOpenSM(t *testing.T) {
	steptest.On(t, fixtures.Healthy()).Run("ip", "address=auto", "pkey=2", "dry-run").
		Says("Default=0x7fff,ipoib : ALL=full ;", "P0002=0x0002,ipoib : ALL=full ;", "kill -HUP")
}

func TestPortOutsideItsPartition(t *testing.T) {
	h := steptest.Addressed(t)
	h.Write(steptest.FirstCard+"/infiniband/ibp17s0/ports/1/pkeys/0", "0x8005\n")
	steptest.On(t, h).Doctor().Blames("pkey-not-member")
}

func TestAddressModeAndMTUSurviveAReboot(t *testing.T) {
	h := fixtures.Healthy()
	answers := []string{"address=" + steptest.FirstPort + "=１０．９．０．１ 255.255.255.0", "ipoib-mode= Connected "}
	steptest.On(t, h).Apply(answers...).Exits(0)
	h.Reboot()
	steptest.On(t, h).Apply(answers...).Exits(0).Says("10.9.0.1/24 on ibp17s0, connected mode, MTU 65520").ChangesNothing()
}

func TestSuggestedAddressesAvoidTheHostsSubnets(t *testing.T) {
	h := fixtures.Healthy()
	h.Other = append(h.Other, exec.Link{Name: "wg0", Index: 9, Up: true,
		Addresses: []exec.Address{{Prefix: netip.MustParsePrefix("10.200.0.1/8")}}})
	steptest.On(t, h).Apply("address=auto").Exits(0).Blames().Says("172.29.1.1/24")
}

func TestAddressOnAnInterfaceThatIsDown(t *testing.T) {
	h := steptest.Addressed(t)
	h.IP("link set dev ibp17s0 down")
	steptest.On(t, h).Doctor().Blames("ipoib-down")
	steptest.On(t, h).Fix().Blames().Want(steptest.Near(h).Up, "the interface up")
}

func TestSubnetThatAnotherInterfaceHasToo(t *testing.T) {
	h := steptest.Addressed(t)
	h.Other = append(h.Other, exec.Link{Name: "wg0", Index: 9, Up: true,
		Addresses: []exec.Address{{Prefix: netip.MustParsePrefix("10.9.0.7/16")}}})
	steptest.On(t, h).Doctor().Blames("ip-subnet-overlap").Says("on wg0")
}
