package networks_test

import (
	"fmt"
	"net/netip"
	"strings"
	"testing"

	"ibwizard/fixtures"
	"ibwizard/steps/steptest"
)

const (
	wanted      = "address=" + steptest.FirstPort + "=10.9.0.1/24"
	firstMAC    = "80:00:02:08:fe:80:00:00:00:00:00:00:00:02:c9:03:00:a1:00:01"
	netplanDir  = "/etc/netplan/"
	networkdDir = "/etc/systemd/network/"
	profileDir  = "/etc/NetworkManager/system-connections/"
	scriptDir   = "/etc/sysconfig/network-scripts/"

	byName  = "[Match]\nName=ibp17s0\n"
	storage = byName + "[Network]\nAddress=10.50.0.1/24\n"
	manual  = "[ipv4]\nmethod=manual\naddress1=10.50.0.1/24\n"
)

// written maps files to their content. Its host is the one whose manager reads them, just after a boot.
type written map[string]string

func (w written) host() *fixtures.Host {
	h := steptest.Managed("networkctl", "systemd-networkd.service", "")
	for file := range w {
		switch {
		case strings.HasPrefix(file, netplanDir):
			h.Provide("netplan")
		case strings.HasPrefix(file, profileDir):
			h = steptest.Managed("nmcli", "NetworkManager.service", "")
		}
	}
	w.addTo(h)
	h.Reboot()
	return h
}

func (w written) addTo(h *fixtures.Host) {
	for file, content := range w {
		h.Files[file] = fixtures.File{Content: content, Mode: 0o600}
	}
}

// ethernets starts its definitions at line 3.
func ethernets(lines ...string) string {
	return "network:\n  ethernets:\n    " + strings.Join(lines, "\n    ") + "\n"
}

// profile starts its further lines at line 6.
func profile(id, rest string) string {
	return "[connection]\nid=" + id + "\nuuid=uuid-" + id + "\ntype=infiniband\ninterface-name=ibp17s0\n" + rest
}

func leaves(t *testing.T, h *fixtures.Host, addresses ...string) {
	t.Helper()
	port := steptest.Near(h)
	o := steptest.On(t, h).Status().NeverSays("after a reboot", "a reboot will not")
	o.Want(len(port.Addresses) == len(addresses), "%v, not %v", addresses, port.Addresses)
	for _, address := range addresses {
		o.Want(strings.Contains(fmt.Sprint(port.Addresses), address), "%s among %v", address, port.Addresses)
	}
}

// personsPorts give the first port 10.50.0.1/24.
var personsPorts = map[string]written{
	"netplan by name": {netplanDir + "10-storage.yaml": ethernets("ibp17s0:", "  addresses: [10.50.0.1/24]", "  mtu: 2000")},
	"cloud-init": {netplanDir + "50-cloud-init.yaml": ethernets(
		"fast:", `  match: {macaddress: "`+firstMAC+`"}`, "  addresses: [10.50.0.1/24]", "  dhcp4: true")},
	"netplan's last file": {netplanDir + "99-storage.yaml": ethernets(
		"fast:", `  match: {macaddress: "`+firstMAC+`"}`, "  addresses: [10.50.0.1/24]", "  mtu: 2000")},
	"networkd":              {networkdDir + "20-storage.network": storage + "[Link]\nMTUBytes=2000\n"},
	"networkd's first file": {networkdDir + "00-storage.network": storage},
	"networkd's drop-in": {networkdDir + "20-storage.network": byName + "[Network]\nAddress=10.40.0.1/24\n",
		networkdDir + "20-storage.network.d/10-new.conf": "[Network]\nAddress=\nAddress=10.50.0.1/24\n"},
	"networkmanager": {profileDir + "storage.nmconnection": profile("storage", "[infiniband]\nmtu=2000\n"+manual)},
	"the best profile": {profileDir + "storage": profile("storage", "autoconnect-priority=200\n"+manual),
		profileDir + "old": profile("old", "[ipv4]\nmethod=manual\naddress1=10.40.0.1/24\n")},
}

func TestAPersonsConfigurationIsAddedToAndRestored(t *testing.T) {
	steptest.Each(t, personsPorts, func(t *testing.T, files written) {
		h := files.host()
		before, run := h.Configuration(), []string{wanted, "ipoib-mode=connected", "mtu=60000"}
		leaves(t, h, "10.50.0.1/24")
		steptest.On(t, h).Run("ip", "address="+steptest.FirstPort+"=10.50.0.1/24").ChangesNothing()
		steptest.On(t, h).Run("ip", run...).Exits(0).NeverSays("may end")
		h.Reboot()
		leaves(t, h, "10.50.0.1/24", "10.9.0.1/24")
		port := steptest.Near(h)
		steptest.On(t, h).Run("ip", run...).Exits(0).ChangesNothing().
			Want(port.MTU == 60000 && port.IPoIBMode == "connected", "connected mode and MTU 60000, not %+v", port.Interface)

		h = files.host()
		steptest.On(t, h).Run("ip", run...).Exits(0)
		steptest.On(t, h).Undo("ip").Succeeds("in the undo")
		steptest.SameConfiguration(t, before, h)
	})
}

func TestASecondAddressReplacesOnlyOurs(t *testing.T) {
	steptest.Each(t, personsPorts, func(t *testing.T, files written) {
		h := files.host()
		steptest.On(t, h).Run("ip", wanted).Exits(0)
		steptest.On(t, h).Run("ip", "address="+steptest.FirstPort+"=10.8.0.1/24").Exits(0)
		leaves(t, h, "10.50.0.1/24", "10.8.0.1/24")
		h.Reboot()
		leaves(t, h, "10.50.0.1/24", "10.8.0.1/24")
	})
}

func partitionFlags(h *fixtures.Host) []string {
	flags := []string{wanted, "pkey=0x8002"}
	if _, installed := h.Files["/usr/bin/netplan"]; installed {
		return append(flags, "network-manager=networkd")
	}
	return flags
}

func hasChild(t *testing.T, h *fixtures.Host) {
	t.Helper()
	if children := steptest.Near(h).Children; len(children) != 1 || fmt.Sprint(children[0].Addresses) != "[10.9.0.1/24]" {
		t.Errorf("want one child with the address, and got %d", len(children))
	}
}

func TestAPKeyChildLeavesItsParentToThePerson(t *testing.T) {
	steptest.Each(t, personsPorts, func(t *testing.T, files written) {
		h := files.host()
		steptest.On(t, h).Run("ip", partitionFlags(h)...).Exits(0)
		h.Reboot()
		leaves(t, h, "10.50.0.1/24")
		hasChild(t, h)
	})
}

func TestAnAddresslessParentGivesWayToALaterFile(t *testing.T) {
	const ownProfile = profileDir + "ibwizard-ibp17s0.nmconnection"
	steptest.Each(t, map[string]written{
		"networkd":       {networkdDir + "20-storage.network": storage},
		"networkmanager": {profileDir + "storage": profile("storage", "autoconnect-priority=-200\n"+manual)},
	}, func(t *testing.T, files written) {
		h := files.host()
		for file := range files {
			delete(h.Files, file)
		}
		h.Reboot()
		steptest.On(t, h).Run("ip", partitionFlags(h)...).Exits(0)
		files.addTo(h)
		steptest.AddByHand(h, "10.50.0.1/24")
		steptest.On(t, h).Status().Says("10.50.0.1/24 on ibp17s0 will be gone", "does not count")
		steptest.On(t, h).Run("ip", "address="+steptest.FirstPort+"=10.50.0.1/24").Exits(0).
			Want(h.Files[ownProfile].Content+h.Files[networkdDir+"05-ibwizard-ibp17s0.network"].Content == "", "no parent of ours")
		h.Reboot()
		leaves(t, h, "10.50.0.1/24")
		hasChild(t, h)
	})
}

func TestWhatCannotBeAddedToIsRefusedByItsLine(t *testing.T) {
	type obstacle struct {
		written
		line string
	}
	steptest.Each(t, map[string]obstacle{
		"netplan's pattern": {written{netplanDir + "10-all.yaml": ethernets("all:", `  match: {name: "ib*"}`, "  dhcp4: true")},
			"10-all.yaml:4"},
		"a pattern that fits one so far": {written{netplanDir + "10-all.yaml": ethernets("all:", `  match: {name: "ibp17*0"}`)},
			"10-all.yaml:4"},
		"netplan's other length": {written{netplanDir + "10-a.yaml": ethernets("ibp17s0:", "  addresses:", "  - 10.9.0.1/16")},
			"10-a.yaml:5"},
		"netplan's manual start": {written{netplanDir + "10-a.yaml": ethernets("ibp17s0:", "  activation-mode: manual")}, "10-a.yaml:4"},
		"netplan's error":        {written{netplanDir + "10-a.yaml": "network: ["}, "10-a.yaml:1"},
		"networkd's type":        {written{networkdDir + "80-all.network": "[Match]\nType=infiniband\n"}, "80-all.network:2"},
		"unmanaged":              {written{networkdDir + "20-a.network": byName + "[Link]\nUnmanaged=yes\n"}, "20-a.network:4"},
		"a later drop-in": {written{networkdDir + "20-a.network": storage, networkdDir + "20-a.network.d/mtu.conf": "[Link]\nMTUBytes=1500\n"},
			"mtu.conf:2"},
		"a condition":          {written{networkdDir + "20-a.network": byName + "Host=other\n"}, "20-a.network:3"},
		"a bond's member":      {written{profileDir + "a": profile("a", "master=bond0\n")}, profileDir + "a:6"},
		"a shared connection":  {written{profileDir + "a": profile("a", "[ipv4]\nmethod=shared\n")}, profileDir + "a:7"},
		"a profile for anyone": {written{profileDir + "a": "[connection]\nuuid=a\ntype=infiniband\n"}, profileDir + "a:3"},
	}, func(t *testing.T, o obstacle) {
		steptest.On(t, o.host()).Run("ip", wanted, "mtu=2000").Refuses("cannot-configure").Says(o.line)
	})
}

func TestStatusSaysWhatABootWillNotGive(t *testing.T) {
	type loss struct {
		written
		cause string
	}
	ownPort := ethernets("ibp17s0:", "  addresses: [10.50.0.1/24]")
	steptest.Each(t, map[string]loss{
		"an earlier match": {written{netplanDir + "50-a.yaml": ownPort, netplanDir + "60-all.yaml": ethernets("all:", `  match: {name: "ib*"}`)},
			"60-all.yaml:3 matches ibp17s0 first"},
		"a file before netplan's": {written{netplanDir + "50-a.yaml": ownPort, networkdDir + "01-a.network": byName},
			"01-a.network matches ibp17s0 first"},
		"an error elsewhere": {written{netplanDir + "50-a.yaml": ownPort, netplanDir + "60-b.yaml": "network: ["}, "error in /etc/netplan/60-b.yaml"},
		"another interface":  {written{networkdDir + "20-a.network": strings.Replace(storage, "ibp17s0", "ib0", 1)}, "a boot does not give"},
		"an emptied list": {written{networkdDir + "20-a.network": storage, networkdDir + "20-a.network.d/b.conf": "[Network]\nAddress=\n"},
			"a boot does not give"},
		"no autoconnect": {written{profileDir + "a": profile("a", "autoconnect=false\n"+manual)}, profileDir + "a:6 keeps"},
		"a higher priority": {written{profileDir + "a": profile("a", manual),
			profileDir + "b": profile("b", "autoconnect-priority=1\n[ipv4]\nmethod=disabled\n")}, "prefers " + profileDir + "b"},
	}, func(t *testing.T, l loss) {
		h := l.host()
		lost := len(steptest.Near(h).Addresses) == 0
		steptest.AddByHand(h, "10.50.0.1/24")
		steptest.On(t, h).Status().Says("10.50.0.1/24 on ibp17s0 will be gone", l.cause).Want(lost, "a boot without the address")
	})
}

func TestAManagerThatDoesNotStartKeepsNothing(t *testing.T) {
	for unit, files := range map[string]written{
		"systemd-networkd.service": personsPorts["networkd"], "NetworkManager.service": personsPorts["networkmanager"],
	} {
		h := files.host()
		delete(h.Files, "/etc/systemd/system/multi-user.target.wants/"+unit)
		steptest.On(t, h).Status().Says(unit + " is not enabled")
		steptest.On(t, h).Run("ip", wanted).Refuses("cannot-configure").Says("systemctl enable " + unit)
	}
}

func TestNetworkdBefore250MakesNoChild(t *testing.T) {
	h := personsPorts["networkd"].host()
	h.Reply("^networkctl --version", 0, "systemd 249 (249.11-0ubuntu3.12)\n")
	steptest.On(t, h).Run("ip", wanted, "pkey=0x8002").Refuses("no-pkey-child").Says("250", "249")
}

func TestASecondManagerIsNoRival(t *testing.T) {
	h := personsPorts["networkd"].host()
	h.Provide("nmcli")
	h.Enable("NetworkManager.service")
	steptest.On(t, h).Run("ip", wanted, "network-manager=networkmanager").Refuses("cannot-configure").Says("20-storage.network")
}

func TestTheWarningNamesOnlyWhatEnds(t *testing.T) {
	const dhcp = byName + "[Network]\nDHCP=yes\n"
	steptest.Each(t, map[string]written{
		"kept by netplan":        {netplanDir + "50-cloud-init.yaml": ethernets("ibp17s0:", "  dhcp4: true")},
		"kept by networkd":       {networkdDir + "20-a.network": dhcp},
		"kept by networkmanager": {profileDir + "a": profile("a", "[ipv4]\nmethod=auto\n")},
		"lost with a default":    {"/usr/lib/systemd/network/80-a.network": dhcp},
	}, func(t *testing.T, files written) {
		h := files.host()
		port := steptest.Near(h)
		port.Up, port.Leased = true, []netip.Prefix{netip.MustParsePrefix("10.70.0.9/24")}
		steptest.AddByHand(h, "10.50.0.1/24")
		h.IP("route add 10.20.0.0/16 dev ibp17s0")
		o := steptest.On(t, h).Run("ip", wanted).Says("the route to 10.20.0.0/16").NeverSays("may end 10.50.0.1")
		kept := strings.Contains(t.Name(), "kept")
		o.Want(kept == (len(port.Leased) > 0) && kept != strings.Contains(o.Text, "the lease of 10.70.0.9/24"), "a warning only of a lost lease")
	})
}

func TestAnInstallersEmptyProfileIsFilledIn(t *testing.T) {
	const file = profileDir + "ibp17s0.nmconnection"
	h := written{file: profile("ibp17s0", "autoconnect=false\n\n[ipv4]\ndns=10.0.0.1;\nmethod=auto\n")}.host()
	before := h.Configuration()[file]
	steptest.On(t, h).Run("ip", wanted).Exits(0).Keeps(h, file, "dns=10.0.0.1;", "# Before ibwizard: method=auto")
	h.Reboot()
	leaves(t, h, "10.9.0.1/24")
	steptest.On(t, h).Undo("ip").Succeeds("in the undo").Leaves(h, "[]").Want(h.Files[file].Content == before, "the installer's file")
}

func TestAScriptCountsByItsDeviceAndItsStart(t *testing.T) {
	const file, own = scriptDir + "ifcfg-storage", "DEVICE=ibp17s0\nIPADDR=10.50.0.1\nNETMASK=255.255.255.0\n"
	h := steptest.Managed("", "", scriptDir+"ifup-ib")
	steptest.AddByHand(h, "10.50.0.1/24")
	h.Write(file+".bak", own)
	steptest.On(t, h).Status().Says("will be gone")
	h.Write(file, own+"ONBOOT=no\n")
	steptest.On(t, h).Status().Says(file + ":4 does not have ibp17s0 brought up")
	steptest.On(t, h).Run("ip", wanted).Exits(0).Keeps(h, file, own, "IPADDR1=10.9.0.1", "\nONBOOT=yes").
		Want(h.Files[scriptDir+"ifcfg-ibp17s0"].Content == "", "no second file")
	leaves(t, h, "10.50.0.1/24", "10.9.0.1/24")
}

func TestWickedNeedsAStartMode(t *testing.T) {
	const file = "/etc/sysconfig/network/ifcfg-ibp17s0"
	h := steptest.Managed("", "wickedd.service", "")
	steptest.AddByHand(h, "10.50.0.1/24")
	h.Write(file, "STARTMODE='manual'\nIPADDR='10.50.0.1/24'\n")
	steptest.On(t, h).Status().Says(file + ":1 does not have ibp17s0 brought up")
	steptest.On(t, h).Run("ip", wanted).Exits(0).Keeps(h, file, "IPADDR='10.50.0.1/24'", "STARTMODE=auto")
	leaves(t, h, "10.50.0.1/24", "10.9.0.1/24")
}

func TestAnEarlierPatternForEthernetIsInTheWay(t *testing.T) {
	h := steptest.Ethernet()
	delete(h.Files, "/usr/bin/ifup")
	h.Provide("netplan", "networkctl")
	written{netplanDir + "00-installer.yaml": ethernets("all-en:", "  match:", `    name: "en*"`, "  dhcp4: true")}.addTo(h)
	h.Reboot()
	steptest.On(t, h).Run("ip", wanted).Refuses("cannot-configure").Says("00-installer.yaml:", "enp17s0")
}

func TestNetworkdMatchesByWhatUdevKnows(t *testing.T) {
	for match, fits := range map[string]bool{
		"Name=ibs3": true, "Driver=ib_ipoib\nPath=pci-0000:11:*": true, "Path=pci-0000:62:*": false, "Name=ib*\nDriver=!ib_ipoib": false,
	} {
		h := written{networkdDir + "20-a.network": "[Match]\n" + match + "\n[Network]\nAddress=10.50.0.1/24\n"}.host()
		h.Write("/run/udev/data/n69", "E:ID_NET_NAME_SLOT=ibs3\nE:ID_NET_DRIVER=ib_ipoib\nE:ID_PATH=pci-0000:11:00.0\n")
		steptest.Near(h).Addresses = nil
		steptest.AddByHand(h, "10.50.0.1/24")
		o := steptest.On(t, h).Status()
		o.Want(fits != strings.Contains(o.Text, "on ibp17s0 will be gone"), "%q to fit: %t", match, fits)
	}
}

func TestAnAddressOfTheOtherModeIsNamedUnder(t *testing.T) {
	steptest.Each(t, map[string]written{
		"netplan": personsPorts["netplan by name"], "networkd": personsPorts["networkd"], "networkmanager": personsPorts["networkmanager"],
	}, func(t *testing.T, files written) {
		h := files.host()
		for _, port := range []*fixtures.Port{steptest.Near(h), steptest.Near(h).Far} {
			port.Stored = "eth"
		}
		h.Reboot()
		steptest.On(t, h).Status().Says("10.50.0.1/24 is set up for ibp17s0")
	})
}

func TestAProfileInAnIfcfgFileIsChangedThere(t *testing.T) {
	const file = scriptDir + "ifcfg-storage"
	h := steptest.Managed("nmcli", "NetworkManager.service", "")
	h.Write(file, "DEVICE=ibp17s0\nIPADDR=10.50.0.1\nPREFIX=24\n")
	h.Reply("FILENAME connection show$", 0, "u1:infiniband:7:ibp17s0:"+file+"\n")
	h.Reply("connection show u1$", 0, "connection.uuid:u1\nconnection.type:infiniband\nconnection.interface-name:ibp17s0\n"+
		"connection.autoconnect:yes\ninfiniband.mtu:auto\ninfiniband.p-key:default\nipv4.method:manual\nipv4.addresses:10.50.0.1/24\n")
	steptest.AddByHand(h, "10.50.0.1/24")
	leaves(t, h, "10.50.0.1/24")
	steptest.On(t, h).Run("ip", wanted, "dry-run").Says("ifcfg-storage", "IPADDR1=10.9.0.1", "connection up uuid u1").
		NeverSays("nmconnection", "DEFROUTE")
}
