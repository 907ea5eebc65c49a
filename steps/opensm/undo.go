package opensm

import (
	"context"
	"slices"

	"ibwizard/exec"
	"ibwizard/exec/text"
	"ibwizard/probe"
	"ibwizard/steps"
	"ibwizard/steps/system/partitions"
	"ibwizard/steps/system/services"
)

// Undo implements steps.Undoer. It journals what it replaces, for a timed revert.
func (Step) Undo(_ context.Context, _ steps.Env, undoing steps.Undoing) (exec.Plan, error) {
	host := undoing.Host
	var before, after exec.Plan
	for _, saved := range undoing.Entry.Values {
		switch unit, was := saved.Subject, saved.Old == "true"; saved.Key {
		case services.KeyActive:
			if !was && services.UnitActive(host, unit) {
				before = append(before, putBack(saved, "start", "stop"))
				before[0].Note = text.T("Without a subnet manager, ports stay Active only until their link next drops.")
			}
		case services.KeyMasked:
			if was != services.UnitMasked(host, unit) {
				after = append(after, putBack(saved, "mask", "unmask"))
			}
		case services.KeyEnabled:
			if enabled, _ := services.UnitEnabled(host, unit); was != enabled {
				after = append(after, putBack(saved, "enable", "disable"))
			}
		}
	}
	files := undoing.Files
	if len(files) > 0 {
		files = slices.Concat(files, reloads(), partitions.RereadAfter(host, undoing.Entry))
	}
	if unit, reads := readsRestoredPorts(undoing); reads {
		restart := restarting([]string{unit})
		restart[0].Note = text.T("One service runs them all, so every opensm of this host restarts.")
		files = append(files, restart...)
		files[0].Saves = append(files[0].Saves, exec.Value{Subject: unit, Key: keyRestart, New: "true"})
	}
	plan := slices.Concat(before, files, after)
	if len(plan) == 0 {
		plan = services.RestartStopped(undoing)
	}
	return plan.On(host.Name()), nil
}

// readsRestoredPorts finds a shared unit that ran before the action, and stays. It reads its list of ports only as it starts.
func readsRestoredPorts(undoing steps.Undoing) (unit string, reads bool) {
	service := services.SubnetManager(undoing.Host)
	saved, _ := undoing.Entry.Value(service.Unit, services.KeyActive)
	stays := saved.Old == "true" && services.UnitActive(undoing.Host, service.Unit)
	return service.Unit, stays && !service.Instances && writes(undoing.Files, service.Config)
}

// putBack gives a unit its saved state, through whichever of two opposite actions does that.
func putBack(saved exec.Value, on, off string) exec.Change {
	action := off
	if saved.Old == "true" {
		action = on
	}
	change := services.Systemctl(action, saved.Subject)[0]
	change.Saves = []exec.Value{{Subject: saved.Subject, Key: saved.Key, Old: saved.New, New: saved.Old}}
	return change
}

func reloads() exec.Plan { return append(services.ReloadUdev(), services.ReloadSystemd()...) }

// Finish implements steps.Finisher. A later run finds the files as wanted, and would not reload them.
func (Step) Finish(_ context.Context, _ steps.Env, host *probe.Host, entry exec.Entry) (exec.Plan, error) {
	if len(entry.Files) == 0 {
		return takeUpAfter(host, entry), nil
	}
	return append(reloads(), takeUpAfter(host, entry)...), nil
}
