package networks_test

import (
	"strings"
	"testing"

	"ibwizard/fixtures"
	"ibwizard/steps/steptest"
)

func TestEachManagerGetsItsOwnFiles(t *testing.T) {
	type manager struct {
		host         *fixtures.Host
		plain, child []string
	}
	steptest.Each(t, map[string]manager{
		"ifupdown": {steptest.Managed("ifup", "", ""),
			[]string{"interfaces.d/ibwizard-ibp17s0", "allow-hotplug ibp17s0", "pre-up echo connected", "mtu 65520"},
			[]string{"iface ibp17s0.8002", "create_child"}},
		"ifupdown2": {steptest.Managed("ifup ifreload", "", ""),
			[]string{"auto ibp17s0", "address 10.9.0.1/24", "mtu 65520"}, []string{"iface ibp17s0p8002", "type ipoib pkey 0x8002"}},
		"networkmanager": {steptest.Managed("nmcli", "NetworkManager.service", ""),
			[]string{"ibwizard-ibp17s0.nmconnection", "transport-mode=connected", "never-default=true", "connection up"},
			[]string{"p-key=32770", "parent=ibp17s0"}},
		"networkd": {steptest.Managed("networkctl", "systemd-networkd.service", ""),
			[]string{"05-ibwizard-ibp17s0.network", "MTUBytes=65520", "echo connected", "networkctl reload"},
			[]string{"Kind=ipoib", "PartitionKey=0x8002"}},
		"netplan": {steptest.Managed("netplan", "", "/etc/netplan/50-mgmt.yaml"),
			[]string{"90-ibwizard-ibp17s0.yaml", `addresses: ["10.9.0.1/24"]`, "mtu: 65520", "netplan generate"},
			[]string{"cannot make a P_Key child"}},
		"ifcfg": {steptest.Managed("", "", "/etc/sysconfig/network-scripts/ifup-ib"),
			[]string{"network-scripts/ifcfg-ibp17s0", "TYPE=InfiniBand", "CONNECTED_MODE=yes", "PREFIX=24", "MTU=65520"},
			[]string{"PKEY_ID=2", "PHYSDEV=ibp17s0"}},
		"wicked": {steptest.Managed("", "wickedd.service", ""),
			[]string{"sysconfig/network/ifcfg-ibp17s0", "IPADDR=10.9.0.1/24", "IPOIB_MODE=connected"},
			[]string{"IPOIB_DEVICE=ibp17s0", "IPOIB_PKEY=0x8002"}},
	}, func(t *testing.T, m manager) {
		address := "address=" + steptest.FirstPort + "=10.9.0.1/24"
		steptest.On(t, m.host).Run("ip", address, "ipoib-mode=connected", "dry-run").Says(m.plain...).
			NeverSays("mgmt0", "ateway", "GATEWAY", "netplan apply")
		steptest.On(t, m.host).Run("ip", address, "pkey=0x8002", "dry-run").Says(m.child...)
	})
}

func TestUsersIfcfgFileKeepsItsOtherLines(t *testing.T) {
	const file = "/etc/sysconfig/network-scripts/ifcfg-ibp17s0"
	h := steptest.Managed("", "", "/etc/sysconfig/network-scripts/ifup-ib")
	h.Write(file, "# storage\nZONE=trusted\nBOOTPROTO=dhcp\n")
	before := h.Configuration()
	steptest.On(t, h).Run("ip", "address="+steptest.FirstPort+"=10.9.0.1/24").Exits(0).
		Want(strings.HasPrefix(h.Files[file].Content, "# storage\nZONE=trusted\nBOOTPROTO=none\n"), "the user's lines kept")
	steptest.On(t, h).Undo("ip")
	steptest.SameConfiguration(t, before, h)
}
