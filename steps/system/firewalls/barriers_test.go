package firewalls_test

import (
	"net/netip"
	"strings"
	"testing"
	"time"

	"ibwizard/exec"
	"ibwizard/exec/exectest/check"
	"ibwizard/probe"
	"ibwizard/probe/probetest"
	"ibwizard/steps/system/firewalls"
)

func (a attempt) barriers(m *probetest.Machine) []firewalls.Barrier {
	packet := firewalls.Packet{
		Incoming: !a.outward, Link: "ib0", From: netip.MustParseAddr(a.far), To: netip.MustParseAddr(a.near()),
		Protocol: firewalls.TCP, Port: a.port,
	}
	if a.outward {
		packet.From, packet.To = packet.To, packet.From
	}
	barriers, _ := firewalls.Barriers(probe.NewHost(m.View()), packet, 105*time.Second)
	return barriers
}

// ways gives a line for each barrier: how ibwizard opens it, or else how the user does.
func ways(barriers []firewalls.Barrier) string {
	var lines []string
	for _, b := range barriers {
		if b.Opening != nil {
			lines = append(lines, b.Firewall+" opens: "+b.Opening.Open.Shell())
		} else {
			lines = append(lines, b.Firewall+" by hand: "+b.Allow)
		}
	}
	return strings.Join(lines, "\n")
}

func TestEachFirewallIsPassedForOneAddressAndOnePort(t *testing.T) {
	outward := attempt{far: "10.77.1.2", port: 18515, outward: true}
	for _, c := range []struct {
		scene   string
		attempt attempt
		want    string
	}{
		{"firewalld-public", tcp4, "firewalld opens: firewall-cmd --zone=public --add-rich-rule " +
			"'rule family=ipv4 source address=10.77.1.2 port port=18515 protocol=tcp accept' --timeout=105"},
		{"firewalld-drop", tcp6, "firewalld opens: firewall-cmd --zone=drop --add-rich-rule " +
			"'rule family=ipv6 source address=fd77::2 port port=18515 protocol=tcp accept' --timeout=105"},
		{"firewalld-public", attempt{far: "10.77.1.2", port: 22}, ""},
		{"ufw-default", tcp4, "ufw opens: iptables -w -I ufw-user-input -i ib0 -s 10.77.1.2 -p tcp --dport 18515 " +
			"-m comment --comment ibwizard -j ACCEPT"},
		{"ufw-rules", tcp6, "ufw opens: ip6tables -w -I ufw6-user-input -i ib0 -s fd77::2 -p tcp --dport 18515 " +
			"-m comment --comment ibwizard -j ACCEPT"},
		{"ufw-rules", outward, "ufw opens: iptables -w -I ufw-user-output -o ib0 -d 10.77.1.2 -p tcp --dport 18515 " +
			"-m comment --comment ibwizard -j ACCEPT"},
		{"ufw-rules", tcp4, ""},
		{"nft-interface", tcp4, `nftables by hand: nft insert rule inet filter input 'iifname "ib0" ip saddr 10.77.1.2 tcp dport 18515 accept'`},
		{"nft-arp", tcp4, `nftables by hand: nft insert rule arp t input 'iifname "ib0" arp saddr ip 10.77.1.2 accept'`},
		{"nft-policy", tcp4, ""},
		{"iptables-policy", tcp4, "iptables by hand: iptables -I INPUT -i ib0 -s 10.77.1.2 -p tcp --dport 18515 -j ACCEPT"},
	} {
		check.Equal(t, c.scene, ways(c.attempt.barriers(load(t, c.scene).machine(t))), c.want)
	}
}

func TestFirewalldInPanicIsNotOpened(t *testing.T) {
	barriers := tcp4.barriers(load(t, "firewalld-panic").machine(t))
	check.Equal(t, "the first barrier", ways(barriers[:1]), "firewalld by hand: firewall-cmd --panic-off")
}

func TestProxmoxGetsItsCommandAndItsLine(t *testing.T) {
	m := recording{Commands: map[string]string{"iptables-legacy-save": filter(":PVEFW-HOST-IN - [0:0]",
		"-A INPUT -j PVEFW-HOST-IN", "-A PVEFW-HOST-IN -j DROP")}}.machine(t)
	m.Write("/proc/net/ip_tables_names", "filter\n")
	m.Write("/proc/sys/kernel/hostname", "pve1.example\n")
	barriers := tcp4.barriers(m)
	check.Equal(t, "command", ways(barriers), "pve-firewall by hand: pvesh create /nodes/pve1/firewall/rules "+
		"--type in --action ACCEPT --iface ib0 --source 10.77.1.2 --proto tcp --dport 18515 --enable 1")
	check.Equal(t, "file", barriers[0].File, "/etc/pve/nodes/pve1/host.fw")
	check.Equal(t, "line", barriers[0].Line, "IN ACCEPT -i ib0 -source 10.77.1.2 -p tcp -dport 18515")
}

func firewalldWithoutNft(t *testing.T, activeZones string) *probetest.Machine {
	return recording{Commands: map[string]string{
		"firewall-cmd --get-active-zones":        activeZones,
		"firewall-cmd --get-default-zone":        "public\n",
		"firewall-cmd --zone=public --list-all":  "public\n  target: default\n  ports: 80/tcp 18515/udp\n  source-ports: 18515/tcp\n",
		"firewall-cmd --zone=work --list-all":    "work (active)\n  target: default\n  ports: \n",
		"firewall-cmd --zone=dmz --list-all":     "dmz (active)\n  target: default\n  ports: 80/tcp 18000-19000/tcp\n",
		"firewall-cmd --zone=trusted --list-all": "trusted (active)\n  target: ACCEPT\n  ports: \n",
	}}.machine(t)
}

const firstRichRule = " --add-rich-rule 'rule priority=-32768 family=ipv4 source address=10.77.1.2 port port=18515 protocol=tcp accept'"

func TestFirewalldIsAskedWhereItsRulesCannotBeListed(t *testing.T) {
	for active, zone := range map[string]string{
		"":                                "public",
		"work\n  interfaces: eth0\n":      "public",
		"work\n  interfaces: eth0 ib0\n":  "work",
		"work\n  interfaces: ib+\n":       "work",
		"dmz\n  interfaces: ib0\n":        "",
		"trusted\n  sources: 10.77.1.2\n": "",
		"trusted\n  interfaces: ib0\nwork\n  sources: ipset:few 10.77.0.0/16\n": "work",
	} {
		want := ""
		if zone != "" {
			want = "firewalld opens: firewall-cmd --zone=" + zone + firstRichRule + " --timeout=105"
		}
		check.Equal(t, active, ways(tcp4.barriers(firewalldWithoutNft(t, active))), want)
	}
	stopped := firewalldWithoutNft(t, "")
	stopped.Commands["firewall-cmd --get-active-zones"] = exec.Output{Exit: 252, Text: "FirewallD is not running\n"}
	check.Equal(t, "a firewalld that does not run", ways(tcp4.barriers(stopped)), "")
}

func TestWithoutRootTheRulesAreGivenAndNothingIsOpened(t *testing.T) {
	m := firewalldWithoutNft(t, "work\n  interfaces: ib0\n")
	m.Other[exec.ReadSelf] = exec.Response{Self: &exec.Self{UID: 1000}}
	m.Commands[listRuleset] = exec.Output{Exit: 1, Text: "Operation not permitted (you must be root)"}
	m.Commands["ufw --version"] = exec.Output{}
	m.Write("/etc/ufw/ufw.conf", "ENABLED=yes\n")
	check.Equal(t, "rules", ways(tcp4.barriers(m)), "firewalld by hand: firewall-cmd --zone=work"+firstRichRule+
		"\nufw by hand: ufw prepend allow in on ib0 from 10.77.1.2 to any port 18515 proto tcp")
}
