package checklist_test

import (
	"net/netip"
	"strings"
	"testing"

	"ibwizard/exec"
	"ibwizard/fixtures"
)

// managed gives a healthy host one network manager, by the marks that it leaves.
func managed(programs, unit, file string) *fixtures.Host {
	h := fixtures.Healthy()
	delete(h.Files, "/usr/bin/ifup")
	h.Provide(strings.Fields(programs)...)
	h.Units[unit] = true
	h.Write(file, "")
	h.Reply("^nmcli -g", 0, "30 (disconnected)\n")
	return h
}

func TestEachManagerGetsItsOwnFiles(t *testing.T) {
	type manager struct {
		host         *fixtures.Host
		plain, child []string
	}
	each(t, map[string]manager{
		"ifupdown": {managed("ifup", "", ""),
			[]string{"interfaces.d/ibwizard-ibp17s0", "allow-hotplug ibp17s0", "pre-up echo connected", "mtu 65520"}, []string{"iface ibp17s0.8002", "create_child"}},
		"ifupdown2": {managed("ifup ifreload", "", ""),
			[]string{"auto ibp17s0", "address 10.9.0.1/24", "mtu 65520"}, []string{"iface ibp17s0p8002", "type ipoib pkey 0x8002"}},
		"networkmanager": {managed("nmcli", "NetworkManager.service", ""),
			[]string{"ibwizard-ibp17s0.nmconnection", "transport-mode=connected", "never-default=true", "connection up"}, []string{"p-key=32770", "parent=ibp17s0"}},
		"networkd": {managed("networkctl", "systemd-networkd.service", ""),
			[]string{"05-ibwizard-ibp17s0.network", "MTUBytes=65520", "echo connected", "networkctl reload"}, []string{"Kind=ipoib", "PartitionKey=0x8002"}},
		"netplan": {managed("netplan", "", "/etc/netplan/50-mgmt.yaml"),
			[]string{"90-ibwizard-ibp17s0.yaml", `addresses: ["10.9.0.1/24"]`, "mtu: 65520", "netplan generate"}, []string{"cannot make a P_Key child"}},
		"ifcfg": {managed("", "", "/etc/sysconfig/network-scripts/ifup-ib"),
			[]string{"network-scripts/ifcfg-ibp17s0", "TYPE=InfiniBand", "CONNECTED_MODE=yes", "PREFIX=24", "MTU=65520"}, []string{"PKEY_ID=2", "PHYSDEV=ibp17s0"}},
		"wicked": {managed("", "wickedd.service", ""),
			[]string{"sysconfig/network/ifcfg-ibp17s0", "IPADDR=10.9.0.1/24", "IPOIB_MODE=connected"}, []string{"IPOIB_DEVICE=ibp17s0", "IPOIB_PKEY=0x8002"}},
	}, func(t *testing.T, m manager) {
		address := "address=" + firstPort + "=10.9.0.1/24"
		on(t, m.host).run("ip", address, "ipoib-mode=connected", "dry-run").says(m.plain...).neverSays("mgmt0", "ateway", "GATEWAY", "netplan apply")
		on(t, m.host).run("ip", address, "pkey=0x8002", "dry-run").says(m.child...)
	})
}

func TestPartitionIsDefinedInOurOpenSM(t *testing.T) {
	on(t, fixtures.Healthy()).run("ip", "address=auto", "pkey=2", "dry-run").
		says("Default=0x7fff,ipoib : ALL=full ;", "P0002=0x0002,ipoib : ALL=full ;", "kill -HUP")
}

func TestPortOutsideItsPartition(t *testing.T) {
	h := addressed(t)
	h.Write(firstCard+"/infiniband/ibp17s0/ports/1/pkeys/0", "0x8005\n")
	on(t, h).doctor().blames("pkey-not-member")
}

func TestUsersIfcfgFileKeepsItsOtherLines(t *testing.T) {
	const file = "/etc/sysconfig/network-scripts/ifcfg-ibp17s0"
	h := managed("", "", "/etc/sysconfig/network-scripts/ifup-ib")
	h.Write(file, "# storage\nZONE=trusted\nBOOTPROTO=dhcp\n")
	before := h.Configuration()
	on(t, h).run("ip", "address="+firstPort+"=10.9.0.1/24").exits(0).
		want(strings.HasPrefix(h.Files[file].Content, "# storage\nZONE=trusted\nBOOTPROTO=none\n"), "the user's lines kept")
	on(t, h).undo("ip")
	sameConfiguration(t, before, h)
}

func TestAddressModeAndMTUSurviveAReboot(t *testing.T) {
	h := fixtures.Healthy()
	answers := []string{"address=" + firstPort + "=１０．９．０．１ 255.255.255.0", "ipoib-mode= Connected "}
	on(t, h).apply(answers...).exits(0)
	h.Reboot()
	on(t, h).apply(answers...).exits(0).says("10.9.0.1/24 on ibp17s0, connected mode, MTU 65520").changesNothing()
}

func TestImpossibleAnswersAreRefusedBeforeAnyStepRuns(t *testing.T) {
	const address = "address=" + firstPort + "=10.9.0.1/24"
	each(t, map[string][]string{
		"no prefix length":         {"has no prefix length", "address=10.9.0.1"},
		"network address":          {"network address", "address=10.9.0.0/24"},
		"one address, two ports":   {"exactly one port", "address=10.9.0.1/24"},
		"management subnet":        {"overlaps 10.0.2.15/24 on mgmt0", "address=" + firstPort + "=10.0.2.77/24"},
		"same address twice":       {"given to both", address, "address=62:00.0/1=10.9.0.1/24"},
		"65520 in datagram mode":   {"impossible in datagram mode", address, "mtu=65520", "ipoib-mode=datagram"},
		"65520 on Ethernet":        {"too large for Ethernet", address, "mtu=65520", "link-type=eth"},
		"MTU in words":             {"jumbo", address, "mtu=jumbo"},
		"P_Key on Ethernet":        {"for InfiniBand", address, "pkey=0x8002", "link-type=eth"},
		"speed on InfiniBand":      {"for Ethernet", "speed=56G"},
		"port that is not there":   {"there is no port", "port=12:00.0"},
		"read over datagrams":      {"does not run over UD", "test=read_bw", "transport=ud"},
		"size beyond one datagram": {"at most 4096", "test=send_bw", "transport=UD", "size=1M"},
	}, func(t *testing.T, c []string) {
		on(t, fixtures.Stuck()).apply(c[1:]...).refuses("bad-input").says(c[0])
	})
}

func TestSuggestedAddressesAvoidTheHostsSubnets(t *testing.T) {
	h := fixtures.Healthy()
	h.Other = append(h.Other, exec.Link{Name: "wg0", Index: 9, Up: true, Addresses: []exec.Address{{Prefix: netip.MustParsePrefix("10.200.0.1/8")}}})
	on(t, h).apply("address=auto").exits(0).blames().says("172.29.1.1/24")
}

func TestForcedSpeedAndRoCEVersionAreKeptForBoot(t *testing.T) {
	h := ethernet()
	on(t, h).run("linktype", "speed=56G", "roce=v1").exits(0).says("ethtool -s enp17s0 speed 56000", "IB/RoCE v1", "/etc/systemd/system/")
	on(t, h).run("linktype", "speed=56G", "roce=v1").exits(0).changesNothing()

	on(t, h).run("linktype", "link-type=ib").exits(0)
	for name := range h.Files {
		if strings.Contains(name, "ibwizard-speed") || strings.Contains(name, "ibwizard-roce") {
			t.Errorf("%s is left on an InfiniBand port", name)
		}
	}
}
