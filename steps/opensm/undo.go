package opensm

import (
	"context"
	"slices"

	"ibwizard/exec"
	"ibwizard/steps"
	"ibwizard/steps/system"
)

// Undo implements steps.Undoer.
func (Step) Undo(_ context.Context, _ steps.Env, undoing steps.Undoing) (exec.Plan, error) {
	host := undoing.Host
	var before, after exec.Plan
	for _, saved := range undoing.Entry.Values {
		switch unit := saved.Subject; {
		case saved.Key == system.KeyActive && saved.Old == "false" && system.UnitActive(host, unit):
			stop := system.Systemctl("stop", unit)
			stop[0].Note = "Without a subnet manager, ports stay Active only until their link next drops."
			before = append(before, stop...)
		case saved.Key == system.KeyMasked && !system.UnitMasked(host, unit):
			after = append(after, system.Systemctl("mask", unit)...)
		case saved.Key == system.KeyEnabled:
			if enabled, _ := system.UnitEnabled(host, unit); enabled {
				after = append(after, system.Systemctl("disable", unit)...)
			}
		}
	}
	files := undoing.Files
	if len(files) > 0 {
		files = slices.Concat(files, system.ReloadUdev(), system.ReloadSystemd())
	}
	plan := slices.Concat(before, files, after)
	if len(plan) == 0 {
		plan = system.RestartStopped(undoing)
	}
	return plan.On(host.Name()), nil
}
