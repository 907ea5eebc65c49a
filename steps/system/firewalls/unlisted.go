package firewalls

import (
	"net/netip"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"ibwizard/exec"
	"ibwizard/exec/text"
	"ibwizard/probe"
	"ibwizard/probe/netfilter"
)

var ufwEnabled = regexp.MustCompile(`^ENABLED="?yes`)

// unlisted guesses at firewalld and ufw where the kernel's rules cannot be listed. That takes root, and for firewalld
// the nft program, which its package does not always bring along.
func unlisted(host *probe.Host, packet Packet, limit time.Duration) []Barrier {
	tables, err := netfilter.Read(host, packet.family())
	if !packet.Incoming || packet.To.IsLoopback() || err == nil && host.Has("nft") {
		return nil
	}
	var barriers []Barrier
	if host.Has("firewall-cmd") && !slices.ContainsFunc(tables, holdsFirewalld) {
		if barrier, found := askFirewalld(host, packet, limit); found {
			barriers = append(barriers, barrier)
		}
	}
	if !host.Root() && host.Has("ufw") {
		for _, line := range host.Grep(ufwEnabled, "/etc/ufw/ufw.conf") {
			block := Block{Firewall: "ufw", Rule: text.Clean(line.String()), Allow: supposed(packet).ufwRule()}
			barriers = append(barriers, Barrier{Block: block})
		}
	}
	return barriers
}

// supposed is a stop at one port, by a rule that is not known.
func supposed(packet Packet) *stop { return &stop{frame: frame{Packet: packet}, onePort: true} }

func holdsFirewalld(table *netfilter.Table) bool {
	isZones := func(chain *netfilter.Chain) bool { return chain.Name == "INPUT_ZONES" }
	return table.Name == "firewalld" || slices.ContainsFunc(table.Chains, isZones)
}

// askFirewalld is never certain, since a service, a rich rule or a policy may let the packet pass.
func askFirewalld(host *probe.Host, packet Packet, limit time.Duration) (Barrier, bool) {
	zone := zoneOf(host, packet)
	if zone == "" || host.Root() && zoneAdmits(host, zone, packet.Port) {
		return Barrier{}, false
	}
	place, rule := "--zone="+zone, supposed(packet).richRule(true)
	barrier := Barrier{Block: Block{
		Firewall: "firewalld", Rule: text.F("%s reaches the zone %s", packet.From, zone),
		Allow: exec.Quote("firewall-cmd", place, "--add-rich-rule", rule),
	}}
	if host.Root() {
		barrier.Opening = openingInFirewalld(place, rule, limit)
	}
	return barrier, true
}

// zoneOf goes by the source first, then by the interface. It is empty where firewalld does not run.
func zoneOf(host *probe.Host, packet Packet) string {
	active := host.Query(exec.Run("firewall-cmd", "--get-active-zones"))
	if active.Failed() != nil {
		return ""
	}
	var zone, byInterface string
	for line := range strings.Lines(active.Text) {
		switch words := strings.Fields(line); {
		case len(words) == 0:
		case words[0] == "sources:":
			if slices.ContainsFunc(words[1:], func(source string) bool { return coversAddress(source, packet.From) }) {
				return zone
			}
		case words[0] == "interfaces:":
			if slices.ContainsFunc(words[1:], func(name string) bool { return coversLink(name, packet.Link) }) {
				byInterface = zone
			}
		default:
			zone = text.Clean(words[0])
		}
	}
	if byInterface != "" {
		return byInterface
	}
	fallback := host.Query(exec.Run("firewall-cmd", "--get-default-zone"))
	return choose(fallback.Failed() == nil, fallback.LastLine(), "")
}

func coversAddress(source string, address netip.Addr) bool {
	return holdsAddress(netfilter.Term{Words: []string{source}}, address) == yes
}

func coversLink(name, link string) bool {
	stem, wild := strings.CutSuffix(name, "+")
	return name == link || wild && strings.HasPrefix(link, stem)
}

var (
	zoneAccepts = regexp.MustCompile(`(?m)^  target: ACCEPT$`)
	zonePorts   = regexp.MustCompile(`(?m)^  ports: .*`)
	tcpPorts    = regexp.MustCompile(`(\d+)(?:-(\d+))?/tcp`)
)

func zoneAdmits(host *probe.Host, zone string, port int) bool {
	settings := host.Query(exec.Run("firewall-cmd", "--zone="+zone, "--list-all")).Text
	for _, ports := range tcpPorts.FindAllStringSubmatch(zonePorts.FindString(settings), -1) {
		first, _ := strconv.Atoi(ports[1])
		last, _ := strconv.Atoi(ports[2])
		if first <= port && port <= max(first, last) {
			return true
		}
	}
	return zoneAccepts.MatchString(settings)
}
