// Package reboot remembers which changes wait for a reboot, and tells afterwards whether they took effect.
// It also keeps the wizard's answers across that reboot.
package reboot

import (
	"context"
	"slices"

	"ibwizard/exec"
	"ibwizard/exec/state"
	"ibwizard/exec/text"
	"ibwizard/probe"
	"ibwizard/steps"
)

// PowerCycleNeeded is the one finding that belongs to no step: any step's change can outlast a reboot.
var PowerCycleNeeded = &steps.Kind{
	Code: "power-cycle-needed", Severity: steps.Warning, Status: steps.Blocked, Rung: steps.RungCard,
	Symptom: "A change still waits for a reboot, after one.",
	Cause:   "A warm reboot does not reset every card, and a virtual machine's reboot resets none.",
	ByHand:  "Shut the physical host down, cut its power for half a minute, and start it again.",
}

// Recall says, after a reboot, whether a step's changes took effect. One that did not needs no second reboot.
func Recall(hosts []*probe.Host, step steps.Step, result *steps.Result) {
	shown, doubted := false, false
	for _, host := range hosts {
		for _, waiting := range loadAwaited(host) {
			if waiting.Step != step.Describe().Name || waiting.BootID == host.BootID() || host.BootID() == "" {
				continue
			}
			waiting = waiting.placed(host)
			if i := slices.IndexFunc(result.Findings, func(f steps.Finding) bool { return waiting.isStill(host, f) }); i >= 0 {
				blamePower(&result.Findings[i])
				doubted = true
			} else if justRebootedFrom(host, waiting.BootID) {
				shown, doubted = true, doubted || !waiting.tookEffect(host, step, *result)
			}
		}
	}
	stillWaiting := slices.ContainsFunc(result.Findings, func(f steps.Finding) bool { return f.Status == steps.Reboot })
	result.TookEffect = shown && !doubted && !stillWaiting
}

func blamePower(stuck *steps.Finding) {
	stuck.Kind, stuck.Status, stuck.Fix = PowerCycleNeeded, PowerCycleNeeded.Status, text.T(PowerCycleNeeded.ByHand)
	stuck.Evidence = append(stuck.Evidence, stuck.Summary)
	stuck.Summary = text.T("the reboot did not bring the change into effect; the card needs a power cycle")
}

// Note stores what a step is waiting for, and drops what it has stopped waiting for.
func Note(ctx context.Context, machines []exec.Machine, env steps.Env, step string, result steps.Result, acted bool) {
	for i, host := range env.Hosts {
		before := loadAwaited(host)
		if !host.Root() || (result.Has(PowerCycleNeeded) && !acted) {
			continue
		}
		var fresh []awaited
		for _, finding := range result.Findings {
			if finding.Status == steps.Reboot && finding.Host == host.Name() {
				fresh = append(fresh, newAwaited(host, finding))
			}
		}
		after := steps.Where(before, func(a awaited) bool {
			a = a.placed(host)
			renewed := slices.ContainsFunc(fresh, func(b awaited) bool { return a.Card == b.Card && a.Port == b.Port })
			superseded := a.Step == step && (renewed || lookedAt(env, host, a))
			return !superseded && (a.BootID == host.BootID() || !acted)
		})
		if after = append(after, fresh...); !slices.Equal(before, after) {
			_ = state.Save(ctx, machines[i], rebootFile, after, 0o644) // without it, only a message is lost
		}
	}
}

// lookedAt is false for a change on a port or card that is there, but was not chosen.
func lookedAt(env steps.Env, host *probe.Host, a awaited) bool {
	if port := host.Port(a.portID(host)); port != nil {
		return env.Chosen(port)
	}
	card := a.card(host)
	return card == nil || slices.Contains(env.Cards(), card)
}
