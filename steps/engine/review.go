package engine

import (
	"slices"

	"ibwizard/exec"
	"ibwizard/exec/state"
	"ibwizard/exec/text"
	"ibwizard/probe"
	"ibwizard/steps"
	"ibwizard/steps/engine/guard"
)

// review is what the engine finds out about a plan before it is shown.
type review struct {
	warnings []string
	// risky plans may cut a way in.
	risky bool
	// interrupts is true where it cuts something that is in use.
	interrupts bool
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
			r.warnings, r.interrupts = append(r.warnings, impact), r.interrupts || guard.Disturbs(host, plan)
		}
		if err := r.guardCluster(env, host, plan, e.config.DryRun); err != nil {
			return r, err
		}
		if err := r.guardWaysIn(env, host, plan, e.config.DryRun, a.journalled()); err != nil {
			return r, err
		}
	}
	return r, nil
}

// guardCluster has a consent of its own, since no timed revert is quick enough for a node that gets fenced.
func (r *review) guardCluster(env steps.Env, host *probe.Host, plan exec.Plan, dryRun bool) error {
	danger := text.Clean(guard.EndangersCluster(host, plan.WithLater()))
	if danger == "" {
		return nil
	}
	if !steps.MayCutCluster.Get(env) && !dryRun {
		return steps.Refuse("would-cut-cluster", "%s", text.OnHost(host.Name(), danger)).Unless(steps.OptionCutCluster)
	}
	r.warnings = append(r.warnings, text.F("On %s, %s.", host.Label(), danger))
	return nil
}

func (r *review) guardWaysIn(env steps.Env, host *probe.Host, plan exec.Plan, dryRun, reverts bool) error {
	// The consent is for the whole action, so that a refusal comes before its first change.
	danger := text.Clean(guard.Endangered(env.Hosts, host, plan.WithLater()))
	if danger == "" {
		return nil
	}
	if !steps.MayDisconnect.Get(env) && !dryRun {
		return steps.Refuse("would-disconnect", "%s", text.OnHost(host.Name(), danger)).Unless(steps.OptionDisconnect)
	}
	warning := text.F("On %s, %s.", host.Label(), danger)
	if reverts {
		r.risky = r.risky || guard.Endangered(env.Hosts, host, plan) != ""
		warning = text.F("On %s, %s; the change is taken back unless you keep it within a minute.", host.Label(), danger)
	}
	r.warnings = append(r.warnings, warning)
	return nil
}
