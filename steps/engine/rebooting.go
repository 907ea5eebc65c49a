package engine

import (
	"context"
	"slices"
	"time"

	"ibwizard/exec"
	"ibwizard/exec/state"
	"ibwizard/exec/text"
	"ibwizard/steps"
	"ibwizard/steps/engine/guard"
	"ibwizard/steps/engine/reboot"
	"ibwizard/steps/engine/survey"
)

// Remember stores the answers, so that the wizard can go on after the reboot that it waits for.
func (e *Engine) Remember(ctx context.Context) error {
	return reboot.Remember(ctx, e.machines[0], e.Answers().Lasting(e.options()).Spelled())
}

// MayReboot says why there must be no reboot now.
func (e *Engine) MayReboot(ctx context.Context) error {
	if job, running := e.Exclusive(ctx); running {
		return steps.Refuse("busy", "no reboot while %s is running", job.Job.Label())
	}
	if _, pending := guard.Soonest(ctx, e.machines); pending {
		return steps.Refuse(guard.NotKept, "no reboot while a change waits for `ibwizard keep`")
	}
	return nil
}

// Reboot restarts the hosts that wait for it, the peer first.
func (e *Engine) Reboot(ctx context.Context, report survey.Report) error {
	unlock, err := e.lock(ctx)
	if err != nil {
		return err
	}
	defer unlock()
	if err := e.MayReboot(ctx); err != nil {
		return err
	}
	for _, host := range slices.Backward(e.newHosts(ctx)) {
		if !slices.ContainsFunc(report.WaitingForReboot(), func(f steps.Finding) bool { return f.Host == host.Name() }) {
			continue
		}
		if !host.Root() {
			return text.ErrorOn(host.Name(), steps.Refuse(steps.CodeNeedsRoot, "a reboot needs root"))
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
