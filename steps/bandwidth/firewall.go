package bandwidth

import (
	"net/netip"
	"slices"
	"strings"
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
		p.unread = append(p.unread, text.F("The firewall of %s could not be read, and is left as it is: %v.", host.Label(), err))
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

func (p passage) isShut() bool {
	return slices.ContainsFunc(p.standing(), func(b barrier) bool { return b.Certain })
}

// clear has a pair open what can be opened. Nothing is opened in vain, while something else is sure to stop the test.
func (p passage) clear(pair exec.Pair) exec.Pair {
	if p.isShut() {
		pair.Patience = shortPatience
		return pair
	}
	for _, b := range p.barriers {
		if b.Opening != nil {
			pair.Openings = append(pair.Openings, *b.Opening)
		}
	}
	return pair
}

// notes tell the user before the test what will be opened, and what they have to open.
func (p passage) notes() []string {
	notes := slices.Clone(p.unread)
	for _, b := range p.barriers {
		switch {
		case b.Opening == nil && b.Certain:
			notes = append(notes, text.F("%s on %s blocks TCP port %d.", b.Firewall, b.host.Label(), b.packet.Port), b.advice())
		case b.Opening == nil:
			notes = append(notes, text.F("%s on %s may block TCP port %d.", b.Firewall, b.host.Label(), b.packet.Port), b.advice())
		case !p.isShut():
			notes = append(notes, text.F("%s on %s blocks TCP port %d, so it is opened for %s alone, and closed when the test ends.",
				b.Firewall, b.host.Label(), b.packet.Port, b.farEnd()))
		}
	}
	return notes
}

func (t trial) firewallNotes() []string {
	var notes []string
	for _, lane := range t.lanes() {
		notes = append(notes, lane.passage().notes()...)
	}
	return notes
}

func (b barrier) farEnd() netip.Addr {
	if b.packet.Incoming {
		return b.packet.From
	}
	return b.packet.To
}

func (b barrier) advice() string {
	switch {
	case b.Allow == "":
		return text.F("On %s, let TCP port %d pass for %s.", b.host.Label(), b.packet.Port, b.farEnd())
	case b.Line != "":
		return text.F("On %s, `%s` lets it pass within ten seconds; so does the line `%s` first under [RULES] in %s.",
			b.host.Label(), b.Allow, b.Line, b.File)
	case b.AllowLasts():
		return text.F("On %s, `%s` lets it pass.", b.host.Label(), b.Allow)
	}
	return text.F("On %s, `%s` lets it pass until the firewall is reloaded.", b.host.Label(), b.Allow)
}

// blame names each barrier that was left standing, with the rule that opens it.
func (p passage) blame(on findingMaker) steps.Finding {
	first := p.standing()[0]
	finding := on(portBlocked, "%s on %s blocks TCP port %d, which the test needs", first.Firewall, first.host.Label(), first.packet.Port)
	var advice []string
	for _, b := range p.standing() {
		advice = append(advice, b.advice())
		finding = finding.Saw("%s", b.Rule)
		if b.Lasting != "" {
			finding = finding.Saw("it comes from %s", b.Lasting)
		}
		if !b.Certain {
			finding = finding.Saw("an earlier rule could not be followed, so this one is the likely cause")
		}
	}
	finding.Evidence = withoutRepeats(finding.Evidence)
	return finding.Do("%s", sentences(advice))
}

// byHand gives the rules for a host that --connect names, whose firewall cannot be seen.
func (p passage) byHand(pair exec.Pair) string {
	if !p.client.IsValid() {
		return text.F("A firewall on %s has to let TCP port %d in.", pair.Server.Host, pair.Port)
	}
	rules := firewalls.RulesByHand(p.client, pair.Port, exec.ManualServerLimit)
	return text.F("A firewall on %s has to let TCP port %d in: with firewalld `%s`, adding --zone where the interface is not in the "+
		"default one; with ufw `%s`, and afterwards `%s`.", pair.Server.Host, pair.Port, rules.Firewalld, rules.Ufw, rules.UfwUndo)
}

func withoutRepeats(lines []string) []string {
	var kept []string
	for _, line := range lines {
		if !slices.Contains(kept, line) {
			kept = append(kept, line)
		}
	}
	return kept
}

func sentences(each []string) string { return strings.Join(withoutRepeats(each), " ") }

// judgeClosing reports a rule that the firewall would not give up.
func (t trial) judgeClosing(env steps.Env, output exec.Output) {
	for part := &output; part != nil; part = part.Next {
		if part.StillOpen != "" {
			env.Notes.Findings = append(env.Notes.Findings, portLeftOpen.OnPort(t.from, "a port that was opened for %s is still open", t.title()).
				Also(t.ends()...).Do("`%s` closes it.", part.StillOpen))
		}
	}
}
