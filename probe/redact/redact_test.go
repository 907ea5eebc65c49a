package redact

import (
	"bytes"
	"encoding/json"
	"fmt"
	"net/netip"
	"regexp"
	"strings"
	"testing"

	"ibwizard/exec"
	"ibwizard/exec/bundle"
	"ibwizard/exec/exectest/check"
	"ibwizard/probe"
	"ibwizard/probe/probetest"
	"ibwizard/probe/replay"
)

// tellingMachine shows its names and numbers in every place that a probe reads.
func tellingMachine(t *testing.T) *probetest.Machine {
	m := probetest.NewMachine(t)
	function, device := m.ConnectX3()
	m.UnderSudo("TMUX=1\x00TOKEN=hunter2\x00")
	m.Set(function+"/net/ib0", "type=32", "address=80:00:00:48:fe:80:00:00:00:00:00:00:00:02:c9:03:00:ab:cd:e1")
	m.Set(device+"/ports/2", "link_layer=Ethernet", "gids/1=0000:0000:0000:0000:0000:ffff:0a09:0001")
	m.Write(probe.HostnameFile, "pve\n")
	m.Write("/etc/pve/version", "")
	m.Write("/etc/os-release", "ID=pve\n")
	m.Write("/proc/sys/kernel/osrelease", "6.8.12-1-pve\n")
	m.Write("/proc/mounts", "filer.corp.test:/x /mnt nfs rw,addr=10.9.0.2 0 0\n")
	m.Write("/etc/network/interfaces", "iface ib0 inet static\n\taddress 10.9.0.1/24\n")
	m.Write("/var/log/opensm.0x0002c90300abcde1.log", "-> ERR 1: 0x2c90300abcde1 on pve lost node42.corp.test\n")
	m.Write("/home/alice/fw/notes", "Vendor Serial Number : MT1234X56789\n")
	m.Other[exec.ReadSelf].Self.Home, m.Other[exec.ReadSelf].Self.Dir = "/home/alice", "/home/alice/fw"
	m.Other[exec.ReadRoute] = exec.Response{Data: exec.Blob("ib0")}
	m.Other[exec.ReadProcesses] = exec.Response{Processes: []exec.Process{{Argv: []string{"opensm", "-g", "0x0002C90300ABCDE1"}}}}
	m.Other[exec.ReadNetwork] = exec.Response{Network: &exec.Network{
		Links: []exec.Link{{Name: "ib0", Addresses: []exec.Address{
			{Prefix: netip.MustParsePrefix("10.9.0.1/24")}, {Prefix: netip.MustParsePrefix("fe80::202:c903:ab:cde1/64")},
		}}},
		Routes: []exec.Route{{To: netip.MustParsePrefix("10.9.0.0/16"), Link: "ib0", Via: netip.MustParseAddr("10.9.0.2")}},
	}}
	m.Commands["systemctl is-active opensm@0x0002c90300abcde1.service"] = exec.Output{Text: "active"}
	us := probetest.OurNode()
	probetest.Cable(us, 1, &probetest.Node{GUID: 0x0002c90300fedcb1, Description: "node42 HCA-1", Manager: probetest.MasterManager}, 1)
	m.Umad = us.Umad(t)
	return m
}

// conclusions are what steps go by: how the names and numbers relate, not what they are.
func conclusions(host *probe.Host) string {
	ib, ethernet := host.Ports()[0], host.Ports()[1]
	self, _ := host.Self()
	network, _ := host.Network()
	sms, _ := host.OpenSMs()
	own, route, fabric := ib.Addresses()[0], network.Routes[0], ib.Fabric()
	configured := host.Grep(regexp.MustCompile("address"), "/etc/network/interfaces")
	notes, _ := host.Text(self.Dir + "/notes")
	return fmt.Sprintln(host.Cards()[0].Model.Name, ib.Label(), ib.Cage, ib.Netdev, ethernet.Label(), ethernet.Cage, ethernet.Netdev,
		len(host.Ports()), ib.Card.Firmware, host.Kernel(), host.OS(), host.Hostname() != "", len(notes) > 0,
		sms[0].GUID == ib.GUID, fabric.Manager.GUID == ib.FarEnd().PortGUID, fabric.Manager.Master, len(fabric.Members),
		strings.Contains(host.OpenSMLog(ib.GUID).Error, fmt.Sprintf("%#x on %s ", uint64(ib.GUID), host.Hostname())),
		host.Query(exec.Run("systemctl", "is-active", "opensm@"+ib.GUID.String()+".service")).Text,
		len(ib.Addresses()), probe.ParseGUID(ib.Link().Addresses[1].Prefix.Addr().String())^1<<57 == ib.GUID,
		ethernet.GIDs()[1].Address == own.Addr(), configured[0].Text == "address "+own.String(), configured[0].Number,
		route.To.Contains(own.Addr()), route.To == route.To.Masked(), own.Contains(route.Via),
		host.Connections()[1].Server.Addr() == own.Addr(), host.MountsThrough([]string{"ib0"}))
}

func TestRedactedBundleLeadsToTheSameConclusionsAndTellsNothing(t *testing.T) {
	recorder := &bundle.Recorder{Machine: tellingMachine(t)}
	want := conclusions(probe.NewHost(exec.NewView(t.Context(), recorder)))
	if strings.Contains(want, "false") {
		t.Fatal("the machine is not as the test means it:", want)
	}
	original := bundle.Bundle{Ports: []string{"peer.corp.test:0000:11:00.0/1"},
		Hosts: []bundle.Recording{recorder.Recording(), {Host: "peer.corp.test"}}}
	before, _ := json.Marshal(original)
	redacted := Bundle(original)

	check.Equal(t, "conclusions", conclusions(probe.NewHost(exec.NewView(t.Context(), replay.New(redacted.Hosts[0])))), want)
	check.Equal(t, "ports", redacted.Ports, []string{redacted.Hosts[1].Host + ":0000:11:00.0/1"})
	after, _ := json.Marshal(original)
	check.Equal(t, "the original is untouched", bytes.Equal(before, after), true)

	all, _ := json.Marshal(redacted)
	for _, reading := range redacted.Hosts[0].Reads {
		all = append(all, reading.Response.Data...)
	}
	for _, secret := range []string{
		"abcde1", "ABCDE1", "ab:cde1", "ab:cde0", "ab:cd:e1", "\xab\xcd\xe1", "\xfe\xdc\xb1", "10.9.0.1", "10.9.0.2",
		"0a09:0001", "0100090A", "192.168.7.",
		"alice", "node42", "corp.test", "filer", "peer", "on pve", "MT1234X56789", "hunter2", "secret",
	} {
		if bytes.Contains(all, []byte(secret)) {
			t.Errorf("%q is still there", secret)
		}
	}
}

// redactOutput passes text through as the output of a command on a host called "lab".
func redactOutput(text string) string {
	self := &exec.Self{Home: "/home/al", Dir: "/etc/default"}
	return Bundle(bundle.Bundle{Hosts: []bundle.Recording{{Reads: []bundle.Reading{
		{Response: exec.Response{Output: &exec.Output{Text: text}}},
		{Response: exec.Response{Self: self}},
		{Request: exec.Request{Kind: exec.ReadFile, Subject: probe.HostnameFile}, Response: exec.Response{Data: exec.Blob("lab\n")}},
	}}}}).Hosts[0].Reads[0].Response.Output.Text
}

func TestRedactLeavesWhatNamesNobody(t *testing.T) {
	for _, text := range []string{
		"2.42.5000", "MLNX_OFED_LINUX-5.8-1.0.1.1:", "4.9-4.1.7.0", "5.15.167.4-microsoft", "Version: 1.2.3.4", "4.18.0-348.7.1.2",
		"0000:11:00.0/1", "/sys/devices/pci0000:00/0000:00:1c.0/0000:03:00.0", "mlx4_core 0000:11:00.0: at 12:34:56", "MT_1090120019",
		"0xffffffffffffffff", "ffffffffffff", "0000:0000:0000:0000", "00:00:00:00:00:00", "0xfe80000000000000", "1234567890123456",
		"fe80:0000:0000:0000:ffff:ffff:ffff:ffff", "00:ff:ff:ff:ff:12:40:1b:ff:ff:00:00:00:00:00:00:ff:ff:ff:ff",
		"127.0.0.1", "0.0.0.0/0", "255.255.255.0", "::1", "fe80::/64", "Serial Number: N/A", exec.Blob("image").SHA256(),
		"available label /opt/lab/bin lab-fault lab.conf", "/home/alice /etc/default/opensm",
	} {
		check.Equal(t, "text", redactOutput(text), text)
	}
}

func TestRedactReplacesEverySpelling(t *testing.T) {
	for _, text := range []string{
		"on lab.", "LAB: down", "root@lab", "https://lab/x", "/home/al", "x=/home/al/fw", "enx0002c9abcde1", "MACs: 0002c9abcde1",
		"00:02:C9:AB:CD:E1: up", "00:02:c9:03:00:ab:cd:e1", "opensm_0x2c90300abcde1.log", "0200000000001120",
		"2001:db8::1/64", "[fd00::5]:22",
		"to 10.0.0.1.", "10.0.0.1-10.0.0.9", "addr=192.168.1.1,rw", "::ffff:10.0.0.1", "169.254.3.4",
		"10.0.0.1/255.255.255.0", "SN: AB1234",
	} {
		if redactOutput(text) == text {
			t.Errorf("%q was not changed", text)
		}
	}
}

func FuzzRedact(f *testing.F) {
	probetest.FuzzText(f,
		"lab 10.0.0.1/24 fe80::202:c9ff:feab:cde1/64 00:02:c9:ab:cd:e1 0x2c90300abcde1 /home/al\nSN: 1234", func(text string) bool {
			return strings.Count(redactOutput(text), "\n") == strings.Count(text, "\n")
		})
}
