package bandwidth

import (
	"net/netip"
	"slices"
	"strings"

	"ibwizard/exec"
	"ibwizard/exec/text"
	"ibwizard/steps"
	"ibwizard/steps/system/firewalls"
)

// note tells the user before the test what will be opened, or what they have to open.
func (b barrier) note() string {
	host, port := b.host.Label(), b.packet.Port
	switch {
	case b.Opening != nil:
		return text.F("%s on %s is opened on TCP port %d for %s alone, and closed again when the test ends.",
			b.Firewall, host, port, b.farEnd())
	case b.Certain:
		return sentences([]string{text.F("%s on %s blocks TCP port %d.", b.Firewall, host, port), b.advice()})
	}
	return sentences([]string{text.F("%s on %s may block TCP port %d.", b.Firewall, host, port), b.advice()})
}

func (t trial) firewallNotes() []string {
	var notes []string
	for _, lane := range t.lanes() {
		for _, b := range lane.passage().barriers {
			notes = append(notes, b.note())
		}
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
		return text.F("On %s, `%s` lets it pass within ten seconds, and for good; so does the line `%s` first under [RULES] in %s.",
			b.host.Label(), b.Allow, b.Line, b.File)
	case b.AllowLasts():
		return text.F("On %s, `%s` lets it pass for good.", b.host.Label(), b.Allow)
	}
	return text.F("On %s, `%s` lets it pass until the firewall is reloaded.", b.host.Label(), b.Allow)
}

// blame names some barriers, each with the rule that opens it.
func blame(on findingMaker, barriers []barrier) steps.Finding {
	first := barriers[max(0, slices.IndexFunc(barriers, barrier.isCertain))]
	host, port := first.host.Label(), first.packet.Port
	finding := on(portBlocked, "%s on %s blocks TCP port %d, which the test needs", first.Firewall, host, port)
	if !first.Certain {
		finding = on(portBlocked, "%s on %s probably blocks TCP port %d, which the test needs", first.Firewall, host, port)
	}
	var advice []string
	for _, b := range barriers {
		advice = append(advice, b.advice())
		finding = finding.Saw("%s", b.Rule)
		if b.Lasting != "" {
			finding = finding.Saw("it comes from %s", b.Lasting)
		}
	}
	finding.Evidence = withoutRepeats(finding.Evidence)
	return finding.Do("%s", sentences(advice))
}

// withUnread adds why a firewall's rules are not known.
func (p passage) withUnread(finding steps.Finding) steps.Finding {
	finding.Evidence = append(finding.Evidence, withoutRepeats(p.unread)...)
	return finding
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
