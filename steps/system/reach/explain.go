package reach

import (
	"slices"

	"ibwizard/exec/text"
	"ibwizard/probe"
	"ibwizard/steps"
	"ibwizard/steps/system/firewalls"
)

// Explain looks on both hosts for what stops a path's pings of some size, or with 0 its small ones.
func Explain(path Path, size int) (steps.Finding, bool) {
	for _, way := range []Path{path, path.Back()} {
		if detour, found := FindDetour(way); found {
			return detour.Finding().Also(path.Ports()...), true
		}
	}
	if finding, found := blameFirewall(path, size); found {
		return finding.Also(path.Ports()...), true
	}
	if finding, found := blameLayers(path); found && size == 0 {
		return finding.Also(path.Ports()...), true
	}
	for _, way := range []Path{path, path.Back()} {
		if finding, found := blameSetting(way, way == path); found && size == 0 {
			return finding.Also(path.Ports()...), true
		}
	}
	return steps.Finding{}, false
}

// ExplainSilence is Explain for a port that nobody answers. It finds what would lose any neighbour's answer here.
func ExplainSilence(port *probe.Port) (steps.Finding, bool) {
	if port.Link() == nil || len(port.Link().Prefixes()) == 0 {
		return steps.Finding{}, false
	}
	own := port.Link().Prefixes()[0]
	other := own.Addr().Next()
	if !own.Contains(other) {
		other = own.Addr().Prev()
	}
	path := Path{End{port, port.Link(), own.Addr()}, End{Address: other}}
	if finding, found := blameLayers(path); found {
		return finding, true
	}
	return blameFirewall(path, 0)
}

// hop is a packet at one of the four places where a firewall sees a ping.
type hop struct {
	at     End
	packet firewalls.Packet
}

func hopsOf(path Path, size int) []hop {
	var hops []hop
	for _, way := range []Path{path, path.Back()} {
		packet := firewalls.Packet{From: way.Near.Address, To: way.Far.Address, Protocol: firewalls.Ping, Reply: way != path, Size: size}
		for _, end := range []End{way.Near, way.Far} {
			if end.Port != nil {
				packet.Link, packet.Incoming = end.Link.Name, end == way.Far
				hops = append(hops, hop{end, packet})
			}
		}
	}
	return hops
}

// somePort stands for any service that two hosts may run over their link.
const somePort = 18515

func blameFirewall(path Path, size int) (steps.Finding, bool) {
	var onlyPings []steps.Finding
	for _, hop := range hopsOf(path, size) {
		host := hop.at.Port.Host()
		block, blocked, _ := firewalls.Find(host, hop.packet) // Unread tells what could not be read
		if !blocked {
			continue
		}
		tcp := hop.packet
		tcp.Protocol, tcp.Port = firewalls.TCP, somePort
		if tcpBlock, blocksTCP, _ := firewalls.Find(host, tcp); blocksTCP {
			finding := FirewallBlocks.OnPort(hop.at.Port, "%s on %s drops the traffic on %s", tcpBlock.Firewall, host.Label(), hop.packet.Link)
			return withRule(finding, host, tcpBlock), true
		}
		finding := PingsDropped.OnPort(hop.at.Port, "%s on %s drops pings on %s, and lets TCP pass", block.Firewall, host.Label(), hop.packet.Link)
		onlyPings = append(onlyPings, withRule(finding, host, block))
	}
	if len(onlyPings) == 0 {
		return steps.Finding{}, false
	}
	return onlyPings[0], true
}

func withRule(finding steps.Finding, host *probe.Host, block firewalls.Block) steps.Finding {
	finding = finding.Saw("%s", block.Rule)
	switch {
	case block.Allow == "":
	case block.AllowLasts():
		finding = finding.Do("On %s, `%s` lets it pass.", host.Label(), block.Allow)
	default:
		finding = finding.Do("On %s, `%s` lets it pass until the firewall is reloaded.", host.Label(), block.Allow)
	}
	if block.Lasting != "" {
		finding = finding.Saw("it comes from %s", block.Lasting)
	}
	if !block.Certain {
		finding = finding.Saw("an earlier rule could not be followed, so this one is the likely cause")
	}
	return finding
}

// Unread says why a host's firewall could not be searched; it is empty where it could.
func Unread(path Path) []string {
	var reasons []string
	for _, hop := range hopsOf(path, 0) {
		host := hop.at.Port.Host()
		if _, _, err := firewalls.Find(host, hop.packet); err != nil {
			reasons = append(reasons, text.F("the firewall of %s could not be read: %v", host.Label(), err))
		}
	}
	slices.Sort(reasons)
	return slices.Compact(reasons)
}
