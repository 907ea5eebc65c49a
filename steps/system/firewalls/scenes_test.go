package firewalls_test

import (
	"net/netip"
	"strings"

	"ibwizard/probe"
	"ibwizard/steps/system/firewalls"
)

// attempt is a ping or a connection from the far end to this host, or the other way if it is outward.
type attempt struct {
	far        string
	outward    bool
	port, size int
}

var (
	ping4     = attempt{far: "10.77.1.2"}
	ping6     = attempt{far: "fd77::2"}
	pingLocal = attempt{far: "fe80::2%ib0"}
	big4      = attempt{far: "10.77.1.2", size: 1500}
	big6      = attempt{far: "fd77::2", size: 1500}
	out4      = attempt{far: "10.77.1.2", outward: true}
	out6      = attempt{far: "fd77::2", outward: true}
	tcp4      = attempt{far: "10.77.1.2", port: 18515}
	tcp6      = attempt{far: "fd77::2", port: 18515}
	attempts  = map[string]attempt{
		"ping4": ping4, "ping6": ping6, "local": pingLocal, "big4": big4, "big6": big6,
		"out4": out4, "out6": out6, "tcp4": tcp4, "tcp6": tcp6,
	}
)

func (a attempt) near() string { return strings.Replace(a.far, "2", "1", 1) }

// find follows the request, and then a ping's reply.
func (a attempt) find(host *probe.Host) (firewalls.Block, bool, error) {
	packet := firewalls.Packet{
		Incoming: !a.outward, Link: "ib0", From: netip.MustParseAddr(a.far), To: netip.MustParseAddr(a.near()), Port: a.port, Size: a.size,
	}
	if a.outward {
		packet.From, packet.To = packet.To, packet.From
	}
	if a.port != 0 {
		packet.Protocol = firewalls.TCP
	}
	if block, blocked, err := firewalls.Find(host, packet); blocked || err != nil {
		return block, blocked, err
	}
	packet.From, packet.To, packet.Incoming, packet.Reply, packet.Port = packet.To, packet.From, !packet.Incoming, true, 40000
	return firewalls.Find(host, packet)
}

// recording is what the tools printed in a scene, and which attempts the kernel stopped.
type recording struct {
	Commands, Files map[string]string
	// Stopped has an entry for each attempt that failed, and that passed once the Allow lines had run.
	Stopped map[string]firewalls.Block
}

// legacyTool is the file in which a recording keeps what iptables-save links to, if that is the legacy tool.
const legacyTool = "/legacy-tool"

func nft(script string) string {
	return "cat >/etc/nftables.conf <<'END'\n" + script + "\nEND\nnft -f /etc/nftables.conf\n"
}

func input(policy string, rules ...string) string {
	return nft("table inet filter {\nchain input {\ntype filter hook input priority 0; policy " + policy + ";\n" +
		strings.Join(rules, "\n") + "\n}\n}")
}

const (
	saveIptables = "\nmkdir -p /etc/iptables; iptables-save >/etc/iptables/rules.v4; ip6tables-save >/etc/iptables/rules.v6"
	startUfw     = "sed -i 's|^IPT_SYSCTL=.*|IPT_SYSCTL=/dev/null|' /etc/default/ufw; ufw --force enable\n"
	firewalld    = `dbus-daemon --system --fork --nopidfile; setsid firewalld --nofork --nopid >/dev/null 2>&1 &
for try in $(seq 100); do firewall-cmd --state && break; sleep 0.2; done
`
)

// scenes are shell scripts that set up a firewall.
var scenes = map[string]string{
	"nft-interface": input("accept", `iifname "ib*" counter drop`),
	"nft-policy":    input("drop", "ct state established,related accept", "iif lo accept", "tcp dport { 22, 18000-19000 } accept"),
	"nft-healthy": input("drop", "ct state vmap { established : accept, invalid : drop }",
		"tcp flags & (fin|syn|rst|ack) != syn ct state new drop",
		"icmp type echo-request limit rate over 500/second drop", "meta l4proto { icmp, ipv6-icmp } limit rate 500/second accept",
		"fib daddr type local tcp dport > 1024 accept"),
	"nft-length":       input("accept", "ip length > 1499 drop", "ip6 length 1460 reject", "reject with tcp reset"),
	"nft-solicitation": input("accept", "icmpv6 type echo-request accept", "ip6 nexthdr icmpv6 drop"),
	"nft-undecided":    input("drop", "ip ttl 7 drop", "ip ttl 9 accept", "meta nfproto ipv6 accept"),
	"nft-maps": nft(`table inet t {
set friends { type ipv4_addr; flags interval; elements = { 10.9.0.0/16, 10.77.1.3-10.77.1.9 }; }
set doors { type ipv6_addr . inet_service; elements = { fd77::2 . 18515 }; }
chain last {
ip6 saddr fe80::/10 icmpv6 type echo-request drop
}
chain fabric {
ip saddr != @friends ip protocol icmp drop
ip6 saddr . tcp dport @doors reject
ip saddr & 255.0.0.255 == 10.0.0.2 return
goto last
drop
}
map links { type ifname : verdict; elements = { "eth0" : drop, "ib0" : jump fabric }; }
chain early { type filter hook input priority -5; accept; }
chain late { type filter hook input priority 5; iifname vmap @links; }
}`),
	"nft-output": "mkdir /etc/nftables.d; echo 'add rule inet t out oifname ib0 ct state new,untracked drop' >/etc/nftables.d/a.nft\n" +
		nft("table inet t { chain out { type filter hook output priority 0; }; }\ninclude \"/etc/nftables.d/*.nft\""),
	"nft-ingress": nft(`table netdev t {
chain other { type filter hook ingress device lo priority -9; policy drop; }
chain edge { type filter hook ingress device ib0 priority 0; ip protocol icmp drop; }
}`),
	"nft-arp":     nft("table arp t { chain input { type filter hook input priority 0; arp operation request drop; }; }"),
	"nft-dormant": nft("table inet t { flags dormant; chain input { type filter hook input priority 0; policy drop; }; }"),
	"nft-notrack": nft(`table ip t {
chain raw { type filter hook prerouting priority raw; ip protocol icmp notrack meta mark set 7; }
chain input { type filter hook input priority 0; ct state new,established accept; meta mark 7 drop; }
}`),
	"iptables-rules": `iptables -N fabric; iptables -A INPUT -i ib+ -j fabric
iptables -A fabric -p tcp --syn -m multiport ! --dports 22,100:200 -m comment --comment "no -j ACCEPT" -j REJECT
iptables -A fabric -m iprange --src-range 10.77.1.2-10.77.1.5 -p icmp --icmp-type echo-request -m length --length 1000:9000 -j DROP
ip6tables -t raw -A PREROUTING ! -s fd77::/64 -p icmpv6 --icmpv6-type echo-request -j DROP` + saveIptables,
	"iptables-policy": "iptables -P INPUT DROP; iptables -A INPUT -m conntrack --ctstate ESTABLISHED -j ACCEPT\n" +
		"ip6tables -P OUTPUT DROP" + saveIptables,
	"iptables-legacy": "iptables-legacy -A INPUT -s 10.77.1.0/24 -p icmp -j DROP; iptables -A INPUT -j ACCEPT",
	"iptables-alternative": "for tool in \"\" -save; do ln -sf /usr/sbin/iptables-legacy$tool /etc/alternatives/iptables$tool; done\n" +
		"iptables -A INPUT -p icmp -j DROP; iptables-nft -A INPUT -p tcp -j DROP",
	"iptables-mixed": "iptables -A INPUT -i lo -j ACCEPT; nft add rule ip filter INPUT ct state vmap { new : drop }",
	"ufw-default":    startUfw,
	"ufw-rules": "sed -i '/ufw-before-input.*echo-request/s/ACCEPT/DROP/' /etc/ufw/before.rules\n" +
		"ufw default allow incoming; ufw default reject outgoing; ufw deny from fd77::2\n" + startUfw,
	"firewalld-public": firewalld + "firewall-cmd --add-icmp-block=echo-request",
	"firewalld-drop":   firewalld + "firewall-cmd --zone=drop --add-interface=ib0",
	"firewalld-panic":  firewalld + "firewall-cmd --panic-on",
}
