package engine

import (
	"slices"

	"ibwizard/exec"
	"ibwizard/exec/state"
	"ibwizard/exec/text"
	"ibwizard/steps"
	"ibwizard/steps/engine/guard"
)

// review is what the engine finds out about a plan before it is shown.
type review struct {
	warnings []string
	// risky plans may cut an SSH connection.
	risky bool
}

func (e *Engine) review(env steps.Env, a *action, plan exec.Plan) (review, error) {
	var r review
	for _, change := range plan {
		if note := text.Clean(change.Note); note != "" && !slices.Contains(r.warnings, note) {
			r.warnings = append(r.warnings, note)
		}
	}
	for _, host := range env.Hosts {
		if job, running := state.ExclusiveJob(host.Live()); running && plan.Alters() && !e.config.DryRun {
			return r, text.ErrorOn(host.Name(), steps.Refuse("busy", "%s is still running; `ibwizard status` shows when it has ended", job.Job.Label()))
		}
		if impact := guard.Interrupts(host, plan); impact != "" {
			r.warnings = append(r.warnings, impact)
		}
		// The consent is for the whole action, so that a refusal comes before its first change.
		link, endangered := guard.Endangered(env.Hosts, host, plan.WithLater())
		if !endangered {
			continue
		}
		if !steps.MayDisconnect.Get(env) && !e.config.DryRun {
			danger := text.OnHost(host.Name(), text.F("this SSH connection runs over %s, which the change may cut", link))
			return r, steps.Refuse("would-disconnect", "%s", danger).Unless(steps.OptionDisconnect)
		}
		warning := text.F("On %s, this SSH connection runs over %s, which the change may cut.", host.Label(), link)
		if a.journalled() {
			_, now := guard.Endangered(env.Hosts, host, plan)
			r.risky = r.risky || now
			warning = text.F("On %s, this SSH connection runs over %s, which the change may cut; "+
				"the change is taken back unless you keep it within a minute.", host.Label(), link)
		}
		r.warnings = append(r.warnings, warning)
	}
	return r, nil
}
