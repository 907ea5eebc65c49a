package steps

import (
	"fmt"
	"slices"
	"strings"

	"ibwizard/exec"
	"ibwizard/exec/state"
	"ibwizard/exec/text"
	"ibwizard/probe"
	"ibwizard/steps/engine/guard"
)

// review is what the engine finds out about a plan before it is shown.
type review struct {
	warnings []string
	// risky plans may cut an SSH connection.
	risky bool
}

func (e *Engine) review(env Env, a *action, plan exec.Plan) (review, error) {
	var r review
	for _, change := range plan {
		if note := text.Clean(change.Note); note != "" && !slices.Contains(r.warnings, note) {
			r.warnings = append(r.warnings, note)
		}
	}
	for _, host := range env.Hosts {
		if job, running := state.ExclusiveJob(host.Live()); running && plan.Alters() && !e.DryRun {
			return r, Refuse("busy", "%s%s is still running; `ibwizard status` shows when it has ended", hostPrefix(host.Name()), job.Job.Title)
		}
		if impact := describeCut(host, guard.CutLinks(host, plan)); impact != "" {
			r.warnings = append(r.warnings, impact)
		}
		// The consent is for the whole action, so that a refusal comes before its first change.
		link, endangered := guard.Endangered(env.Hosts, host, plan.WithLater())
		if !endangered {
			continue
		}
		danger := text.F("%sthis SSH connection runs over %s, which the change may cut", hostPrefix(host.Name()), link)
		if !env.Answers.Is(OptionDisconnect) && !e.DryRun {
			return r, Refuse("would-disconnect", "%s", danger).Unless(OptionDisconnect)
		}
		if a.journalled() {
			_, now := guard.Endangered(env.Hosts, host, plan)
			r.risky = r.risky || now
			danger += "; the change is taken back unless you keep it within a minute"
		}
		r.warnings = append(r.warnings, Sentence(danger))
	}
	return r, nil
}

func describeCut(host *probe.Host, cut []string) string {
	if len(cut) == 0 {
		return ""
	}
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
			parts = append(parts, text.F("port %s (%s)", ports[0].Label(), strings.Join(append([]string{name}, addresses...), ", ")))
		case len(ports) == 0 && link != nil && len(addresses) > 0:
			parts = append(parts, fmt.Sprintf("%s %s (%s)", link.Kind, name, strings.Join(addresses, ", ")))
		case len(ports) == 0 && link != nil:
			parts = append(parts, link.Kind+" "+name)
		}
	}
	for _, mount := range host.MountsThrough(cut) {
		parts = append(parts, text.F("the mount %s", mount))
	}
	if len(parts) == 0 {
		return ""
	}
	return text.Clean(Sentence(text.F("%sthis interrupts %s", hostPrefix(host.Name()), text.List(parts))))
}
