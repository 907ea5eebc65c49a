package bandwidth

import (
	"net/netip"
	"slices"
	"time"

	"ibwizard/exec"
	"ibwizard/exec/text"
	"ibwizard/probe"
	"ibwizard/steps"
	"ibwizard/steps/system/firewalls"
)

// shortPatience is for a client that a firewall is known to stop. It still runs, since the user may have added the rule.
const shortPatience = 5 * time.Second

// barrier is a firewall between a trial's client and one TCP port of its server.
type barrier struct {
	firewalls.Barrier
	host   *probe.Host
	packet firewalls.Packet
}

// passage is what the firewalls of both ends do to a trial's connections.
type passage struct {
	barriers []barrier
	// client is the address that the connections come from.
	client netip.Addr
	// unread says why a firewall's rules are not known.
	unread []string
}

// passageTo follows a connection to each of some ports out of the client's host, and into the server's.
func (t trial) passageTo(server string, ports []int) passage {
	to, _ := netip.ParseAddr(server)
	if !to.IsValid() || len(ports) == 0 {
		return passage{}
	}
	var p passage
	if p.client, _ = t.from.Host().SourceFor(to); !p.client.IsValid() {
		return p
	}
	for _, port := range ports {
		packet := firewalls.Packet{Link: to.Zone(), From: p.client, To: to.WithZone(""), Protocol: firewalls.TCP, Port: port}
		if packet.Link == "" {
			packet.Link, _ = t.from.Host().RouteTo(server)
		}
		if to.IsLoopback() {
			packet.Link = loopback
		}
		p.follow(t.from.Host(), packet, t.serverLimit())
		if t.to != nil {
			packet.Incoming, packet.Link = true, t.arrivesOn(p.client, to)
			p.follow(t.to.Host(), packet, t.serverLimit())
		}
	}
	return p
}

const loopback = "lo"

// arrivesOn names the interface on which the server's host gets the client's packets.
func (t trial) arrivesOn(client, server netip.Addr) string {
	switch {
	case server.IsLoopback():
		return loopback
	case server.Zone() != "":
		return t.to.Netdev
	}
	network, _ := t.to.Host().Network()
	if owner := network.Owner(server); owner != "" && owner != loopback {
		return owner
	}
	back, _ := t.to.Host().RouteTo(client.String())
	return back
}

func (p *passage) follow(host *probe.Host, packet firewalls.Packet, limit time.Duration) {
	found, err := firewalls.Barriers(host, packet, limit)
	for _, each := range found {
		p.barriers = append(p.barriers, barrier{each, host, packet})
	}
	if err != nil {
		p.unread = append(p.unread, text.F("the firewall of %s could not be read: %v", host.Label(), err))
	}
}

// passage is empty for a tool that makes no TCP connection.
func (t trial) passage() passage {
	if tool, connects := t.tool.(tcpTool); connects {
		return t.passageTo(tool.connections(t))
	}
	return passage{}
}

// standing lists the barriers that only the user can open.
func (p passage) standing() []barrier {
	return steps.Where(p.barriers, func(b barrier) bool { return b.Opening == nil })
}

func (p passage) isShut() bool { return slices.ContainsFunc(p.standing(), barrier.isCertain) }

func (b barrier) isCertain() bool { return b.Certain }

// clear has a pair open what can be opened.
func (p passage) clear(pair exec.Pair) exec.Pair {
	if p.isShut() {
		pair.Patience = shortPatience
	}
	for _, b := range p.barriers {
		if b.Opening != nil {
			pair.Openings = append(pair.Openings, *b.Opening)
		}
	}
	return pair
}
