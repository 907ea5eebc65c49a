package steps

import (
	"context"
	"slices"
	"time"

	"ibwizard/exec"
	"ibwizard/exec/state"
	"ibwizard/exec/text"
	"ibwizard/probe"
)

// PowerCycleNeeded is the one finding that belongs to no step: any step's change can outlast a reboot.
var PowerCycleNeeded = &Kind{
	Code: "power-cycle-needed", Severity: Warning, Status: Blocked, Rung: RungCard,
	Symptom: "A change still waits for a reboot, after one.",
	Cause:   "A warm reboot does not reset every card, and a virtual machine's reboot resets none.",
	ByHand:  "Shut the physical host down, cut its power for half a minute, and start it again.",
}

// recallReboot says, after a reboot, whether a step's changes took effect. One that did not needs no second reboot.
func recallReboot(hosts []*probe.Host, step string, result *Result) {
	shown, doubted := false, false
	for _, host := range hosts {
		for _, waiting := range loadAwaited(host) {
			if waiting.Step != step || waiting.BootID == host.BootID() || host.BootID() == "" {
				continue
			}
			waiting = waiting.placed(host)
			if i := slices.IndexFunc(result.Findings, func(f Finding) bool { return waiting.isStill(host, f) }); i >= 0 {
				blamePower(&result.Findings[i])
				doubted = true
			} else if justRebootedFrom(host, waiting.BootID) {
				shown, doubted = true, doubted || !waiting.tookEffect(host, *result)
			}
		}
	}
	stillWaiting := slices.ContainsFunc(result.Findings, func(f Finding) bool { return f.Status == Reboot })
	result.TookEffect = shown && !doubted && !stillWaiting
}

func blamePower(stuck *Finding) {
	stuck.Kind, stuck.Status, stuck.Fix = PowerCycleNeeded, PowerCycleNeeded.Status, PowerCycleNeeded.ByHand
	stuck.Evidence = append(stuck.Evidence, stuck.Summary)
	stuck.Summary = text.T("the reboot did not bring the change into effect; the card needs a power cycle")
}

// noteReboot stores what a step is waiting for, and drops what it has stopped waiting for.
func (e *Engine) noteReboot(ctx context.Context, outcome Outcome, acted bool) {
	env := e.env()
	for i, host := range e.hosts {
		before := loadAwaited(host)
		if !host.Root() || (outcome.Has(PowerCycleNeeded) && !acted) {
			continue
		}
		var fresh []awaited
		for _, finding := range outcome.Result.Findings {
			if finding.Status == Reboot && finding.Host == host.Name() {
				fresh = append(fresh, newAwaited(host, finding))
			}
		}
		after := Where(before, func(a awaited) bool {
			a = a.placed(host)
			renewed := slices.ContainsFunc(fresh, func(b awaited) bool { return a.Card == b.Card && a.Port == b.Port })
			superseded := a.Step == outcome.Name && (renewed || lookedAt(env, host, a))
			return !superseded && (a.BootID == host.BootID() || !acted)
		})
		if after = append(after, fresh...); !slices.Equal(before, after) {
			_ = state.Save(ctx, e.machines[i], rebootFile, after, 0o644) // without it, only a message is lost
		}
	}
}

// lookedAt is false for a change on a port or card that is there, but was not chosen.
func lookedAt(env Env, host *probe.Host, a awaited) bool {
	if port := host.Port(a.portID(host)); port != nil {
		return env.Chosen(port)
	}
	card := a.card(host)
	return card == nil || slices.Contains(env.Cards(), card)
}

// MayReboot says why there must be no reboot now.
func (e *Engine) MayReboot(ctx context.Context) error {
	if job, running := e.Exclusive(ctx); running {
		return Refuse("busy", "no reboot while %s is running", job.Job.Title)
	}
	if _, pending := e.revertLeft(ctx); pending {
		return Refuse("not-kept", "no reboot while a change waits for `ibwizard keep`")
	}
	return nil
}

// Reboot restarts the hosts that wait for it, the peer first.
func (e *Engine) Reboot(ctx context.Context, report Report) error {
	unlock, err := e.lock(ctx)
	if err != nil {
		return err
	}
	defer unlock()
	if err := e.MayReboot(ctx); err != nil {
		return err
	}
	for _, host := range slices.Backward(e.newHosts(ctx)) {
		if !slices.ContainsFunc(report.WaitingForReboot(), func(f Finding) bool { return f.Host == host.Name() }) {
			continue
		}
		if !host.Root() {
			return Refuse(needsRoot, "%sa reboot needs root", hostPrefix(host.Name()))
		}
		// The delay lets the exit code and the last lines reach the other side of an SSH connection.
		command := exec.Run("reboot")
		if host.Exists("/run/systemd/system") {
			command = exec.Run("systemd-run", "--quiet", "--on-active=2", "--timer-property=AccuracySec=100ms", "systemctl", "reboot")
		}
		plan := exec.Plan{{Title: text.T("reboot"), Host: host.Name(), Op: command.Within(time.Minute), Passive: true}}
		if err := e.apply(ctx, &action{name: "reboot", record: &state.Action{}, applier: &exec.Applier{Output: e.print}}, plan); err != nil {
			return err
		}
	}
	return nil
}
