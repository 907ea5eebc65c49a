package steps

import (
	"fmt"
	"slices"
	"strings"

	"ibwizard/exec"
	"ibwizard/probe"
)

// review is what the engine finds out about a plan before it is shown.
type review struct {
	warnings []string
	// risked names the hosts whose SSH connection the plan may cut.
	risked []string
}

func (e *Engine) review(env Env, a *action, plan exec.Plan) (review, error) {
	var r review
	for _, change := range plan {
		if note := exec.Clean(change.Note); note != "" && !slices.Contains(r.warnings, note) {
			r.warnings = append(r.warnings, note)
		}
	}
	for _, host := range env.Hosts {
		if job, running := exec.ExclusiveJob(host.Live()); running && plan.Alters() && !e.DryRun {
			return r, Refuse("busy", "%s%s is still running; `ibwizard status` shows when it has ended", hostPrefix(host.Name()), job.Job.Title)
		}
		cut := cutLinks(host, plan)
		if len(cut) == 0 {
			continue
		}
		if impact := describeCut(host, cut); impact != "" {
			r.warnings = append(r.warnings, impact)
		}
		carriers := Where(connectionLinks(env.Hosts, host), func(link string) bool { return slices.Contains(cut, link) })
		if len(carriers) == 0 {
			continue
		}
		danger := fmt.Sprintf("%sthis SSH connection runs over %s, which the change may cut", hostPrefix(host.Name()), carriers[0])
		if !env.Answers.Is(OptionDisconnect) && !e.DryRun {
			return r, Refuse("would-disconnect", "%s", danger).Unless(OptionDisconnect)
		}
		if a.applier.Journal {
			r.risked = append(r.risked, host.Name())
			danger += "; the change is taken back unless you keep it within a minute"
		}
		r.warnings = append(r.warnings, Sentence(danger))
	}
	return r, nil
}

// cutLinks lists what a plan takes down on a host, with all that is built on it.
func cutLinks(host *probe.Host, plan exec.Plan) []string {
	var named []string
	for _, change := range plan {
		for _, link := range change.Cuts {
			if change.Host == host.Name() && link != "" && !slices.Contains(named, link) {
				named = append(named, link)
			}
		}
	}
	network, _ := host.Network()
	return network.Above(named...)
}

func describeCut(host *probe.Host, cut []string) string {
	network, _ := host.Network()
	var parts []string
	for _, name := range cut {
		var addresses []string
		for _, prefix := range network.Link(name).Prefixes() {
			addresses = append(addresses, prefix.String())
		}
		ports := Where(host.Ports(), func(port *probe.Port) bool { return port.Netdev == name })
		switch link := network.Link(name); {
		case len(ports) > 0 && (ports[0].Linked() || len(addresses) > 0):
			parts = append(parts, fmt.Sprintf("port %s (%s)", ports[0].Label(), strings.Join(append([]string{name}, addresses...), ", ")))
		case len(ports) == 0 && link != nil && len(addresses) > 0:
			parts = append(parts, fmt.Sprintf("%s %s (%s)", link.Kind, name, strings.Join(addresses, ", ")))
		case len(ports) == 0 && link != nil:
			parts = append(parts, link.Kind+" "+name)
		}
	}
	for _, mount := range host.MountsThrough(cut) {
		parts = append(parts, "the mount "+mount)
	}
	if len(parts) == 0 {
		return ""
	}
	return exec.Clean(Sentence(hostPrefix(host.Name()) + "this interrupts " + List(parts)))
}

// connectionLinks lists a host's interfaces that this run's connections use: the user's to it, and ours to the peer.
func connectionLinks(hosts []*probe.Host, host *probe.Host) []string {
	var links []string
	for _, server := range hosts {
		for _, connection := range server.Connections() {
			local, remote := connection.Server.Addr(), connection.Client.Addr()
			if server != host {
				local, remote = remote, local
			}
			if server == host || server.Name() != "" {
				links = append(links, host.Carriers(local, remote)...)
			}
		}
	}
	return links
}
