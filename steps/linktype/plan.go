package linktype

import (
	"context"
	"slices"
	"time"

	"ibwizard/exec"
	"ibwizard/exec/text"
	"ibwizard/probe"
	"ibwizard/steps"
	"ibwizard/steps/system"
)

// The journal's keys.
const (
	keyMode   = "mode"
	keyStored = "stored-mode"
	keySpeed  = "speed"
	keyFEC    = "fec"
	keyRoCE   = "roce"
)

// progress is what an action has done that the host does not show.
type progress struct{ broughtBack, ethernetUndone bool }

var staysEnabled = text.Define("port-enabled", "the enabling of %s")

// Plan implements steps.Step. Modes come first, since a switch renames the interfaces that the rest works on.
func (Step) Plan(_ context.Context, env steps.Env, result steps.Result) (exec.Plan, error) {
	plan, err := nextPlan(env, result)
	return plan.Before(speedChanges(env)), err
}

func nextPlan(env steps.Env, result steps.Result) (exec.Plan, error) {
	var plan exec.Plan
	for _, card := range env.Cards() {
		ready := steps.Where(card.Ports, func(port *probe.Port) bool { return port.State != "" && wantedMode(env, port) != "" })
		if err := refuseSplitTwins(env, ready); err != nil {
			return nil, err
		}
		own, err := planModes(env, card, probe.Each(ready, func(port *probe.Port) mode { return readMode(env, port) }))
		if err != nil {
			return nil, err
		}
		plan = append(plan, own.Before(system.ForeseeReset(env, card))...)
	}
	if len(plan) > 0 {
		return awaitLink(env, plan), nil
	}
	if plan = system.PlanReset(env, result, startsAsItIs); len(plan) > 0 {
		return plan, nil
	}
	if plan = afterSensing(env); len(plan) > 0 {
		return plan, nil
	}
	if result.Has(modeMismatch) || result.Has(modeUnsupported) {
		return nil, nil
	}
	plan, err := planPorts(env, result)
	if err != nil || len(plan) > 0 {
		return awaitLink(env, plan), err
	}
	plan, err = planEthernet(env)
	return awaitLink(env, plan), err
}

// startsAsItIs reports a port whose mode a restart of the card does not change.
func startsAsItIs(port *probe.Port) bool {
	stored, _ := port.StoredMode()
	return stored == port.Mode()
}

// afterSensing gives ports that were set to auto what they had, now that it is known which protocol they speak.
func afterSensing(env steps.Env) exec.Plan {
	done := steps.Noted[progress](env)
	var plan exec.Plan
	for _, host := range env.Hosts {
		entry := env.Notes.Journal(host)
		toAuto := func(saved exec.Value) bool { return saved.Key == keyMode && saved.New == string(probe.ModeAuto) }
		if slices.ContainsFunc(entry.Values, toAuto) && !done.broughtBack {
			plan = append(plan, system.BringBack(host, entry).On(host.Name())...)
		}
	}
	return plan.Then(func() { done.broughtBack = true })
}

// awaitLink gives links time to train after a plan that has disturbed them.
func awaitLink(env steps.Env, plan exec.Plan) exec.Plan {
	disturbs := slices.ContainsFunc(plan, func(change exec.Change) bool {
		_, netlink := change.Op.(exec.Netlink)
		return netlink || len(change.Cuts) > 0
	})
	if !disturbs {
		return plan
	}
	plan[len(plan)-1].Until = &exec.Wait{For: text.T("a link"), Limit: 20 * time.Second, Optional: true, Done: func(context.Context) bool {
		now := probe.Each(env.Ports, (*probe.Port).Again)
		if slices.ContainsFunc(now, func(port *probe.Port) bool { return port.State == "" }) {
			return false
		}
		// An interface that is down gets its link in the next round.
		return slices.ContainsFunc(now, (*probe.Port).Linked) || slices.ContainsFunc(now, isDown)
	}}
	return plan
}
