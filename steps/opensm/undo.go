package opensm

import (
	"context"
	"slices"

	"ibwizard/exec"
	"ibwizard/probe"
	"ibwizard/steps"
	"ibwizard/steps/system"
)

// Undo implements steps.Undoer. It journals what it replaces, for a timed revert.
func (Step) Undo(_ context.Context, _ steps.Env, undoing steps.Undoing) (exec.Plan, error) {
	host := undoing.Host
	var before, after exec.Plan
	for _, saved := range undoing.Entry.Values {
		switch unit, was := saved.Subject, saved.Old == "true"; saved.Key {
		case system.KeyActive:
			if !was && system.UnitActive(host, unit) {
				before = append(before, putBack(saved, "start", "stop"))
				before[0].Note = "Without a subnet manager, ports stay Active only until their link next drops."
			}
		case system.KeyMasked:
			if was != system.UnitMasked(host, unit) {
				after = append(after, putBack(saved, "mask", "unmask"))
			}
		case system.KeyEnabled:
			if enabled, _ := system.UnitEnabled(host, unit); was != enabled {
				after = append(after, putBack(saved, "enable", "disable"))
			}
		}
	}
	files := undoing.Files
	if len(files) > 0 {
		files = append(files, reloads()...)
	}
	plan := slices.Concat(before, files, after)
	if len(plan) == 0 {
		plan = system.RestartStopped(undoing)
	}
	return plan.On(host.Name()), nil
}

// putBack gives a unit its saved state, through whichever of two opposite actions does that.
func putBack(saved exec.Value, on, off string) exec.Change {
	action := off
	if saved.Old == "true" {
		action = on
	}
	change := system.Systemctl(action, saved.Subject)[0]
	change.Saves = []exec.Value{{Subject: saved.Subject, Key: saved.Key, Old: saved.New, New: saved.Old}}
	return change
}

func reloads() exec.Plan { return append(system.ReloadUdev(), system.ReloadSystemd()...) }

// Finish implements steps.Finisher. A later run finds the files as wanted, and would not reload them.
func (Step) Finish(_ context.Context, _ steps.Env, _ *probe.Host, entry exec.Entry) (exec.Plan, error) {
	if len(entry.Files) == 0 {
		return nil, nil
	}
	return reloads(), nil
}
