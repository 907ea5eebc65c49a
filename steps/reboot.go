package steps

import (
	"context"
	"slices"
	"time"

	"ibwizard/exec"
	"ibwizard/probe"
)

// PowerCycleNeeded is the one finding that belongs to no step: any step's change can outlast a reboot.
var PowerCycleNeeded = &Kind{
	Code: "power-cycle-needed", Severity: Warning, Status: Blocked, Rung: RungCard,
	Symptom: "A change still waits for a reboot, after one.",
	Cause:   "A warm reboot does not reset every card, and a virtual machine's reboot resets none.",
	ByHand:  "Shut the physical host down, cut its power for half a minute, and start it again.",
}

const rebootFile = "reboot.json"

// awaited is a change that was waiting for a reboot during one boot.
type awaited struct {
	BootID  string `json:"boot_id"`
	Step    string `json:"step"`
	Summary string `json:"summary"`
}

func loadAwaited(host *probe.Host) []awaited {
	list, _ := exec.Load[[]awaited](host.View, rebootFile) // only a courtesy: the host is the state
	return list
}

// recallReboot says, after a reboot, whether a step's change took effect. One that did not needs no second reboot.
func recallReboot(hosts []*probe.Host, step string, result *Result) {
	for _, host := range hosts {
		for _, waiting := range loadAwaited(host) {
			if waiting.Step != step || waiting.BootID == host.BootID() {
				continue
			}
			i := slices.IndexFunc(result.Findings, func(f Finding) bool { return f.Status == Reboot && f.Summary == waiting.Summary })
			if i < 0 {
				result.TookEffect = result.Status != Unknown
				continue
			}
			stuck := &result.Findings[i]
			stuck.Kind, stuck.Status, stuck.Fix = PowerCycleNeeded, PowerCycleNeeded.Status, PowerCycleNeeded.ByHand
			stuck.Evidence = append(stuck.Evidence, stuck.Summary)
			stuck.Summary = "the reboot did not bring the change into effect; the card needs a power cycle"
		}
	}
}

// noteReboot stores what a step is waiting for, and drops what it has stopped waiting for.
func (e *Engine) noteReboot(ctx context.Context, outcome Outcome, acted bool) {
	for i, host := range e.hosts {
		before := loadAwaited(host)
		if !host.Root() || (outcome.Has(PowerCycleNeeded) && !acted) {
			continue
		}
		after := Where(before, func(a awaited) bool { return a.Step != outcome.Name && (a.BootID == host.BootID() || !acted) })
		for _, finding := range outcome.Result.Findings {
			if finding.Status == Reboot && finding.Host == host.Name() {
				after = append(after, awaited{host.BootID(), outcome.Name, finding.Summary})
			}
		}
		if !slices.Equal(before, after) {
			_ = exec.Save(ctx, e.machines[i], rebootFile, after, 0o644) // without it, only a message is lost
		}
	}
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
		plan := exec.Plan{{Title: "reboot", Host: host.Name(), Op: command.Within(time.Minute), Passive: true}}
		if err := e.apply(ctx, &action{name: "reboot", applier: &exec.Applier{Output: e.print}}, plan, nil); err != nil {
			return err
		}
	}
	return nil
}
