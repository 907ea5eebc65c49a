package share

import (
	"context"
	"path"
	"slices"
	"strings"

	"ibwizard/exec"
	"ibwizard/exec/state"
	"ibwizard/exec/text"
	"ibwizard/probe"
	"ibwizard/steps"
	"ibwizard/steps/system/services"
)

// Undo implements steps.Undoer. It brings what runs into line with the files as they were, and deletes no data.
func (Step) Undo(_ context.Context, env steps.Env, undoing steps.Undoing) (exec.Plan, error) {
	host, entry := undoing.Host, undoing.Entry
	unmounting, err := planUnmounts(env, undoing)
	if err != nil {
		return nil, err
	}
	var plan exec.Plan
	if len(undoing.Files) > 0 {
		plan = slices.Concat(stopUnits(host, entry), planUnexports(host, entry), undoing.Files, services.ReloadSystemd())
	} else if len(unmounting) == 0 {
		plan = slices.Concat(planUnexports(host, entry), planAsBefore(host, entry))
	}
	return append(unmounting, plan.On(host.Name())...), nil
}

// change is a file of ours before and after an action.
type change[T any] struct{ before, after T }

func changesOf[T any](entry exec.Entry, matches func(file string) bool, parse func(content string) T) (changes []change[T]) {
	content := func(blob *exec.Blob) (parsed T) {
		if blob != nil {
			parsed = parse(string(*blob))
		}
		return parsed
	}
	for _, file := range steps.Where(entry.Files, func(file exec.SavedFile) bool { return matches(file.Path) }) {
		changes = append(changes, change[T]{content(file.Old), content(file.New)})
	}
	return changes
}

func mountChanges(entry exec.Entry) []change[mount] {
	return changesOf(entry, func(file string) bool { return path.Ext(file) == mountUnit }, parseMountUnit)
}

func exportChanges(entry exec.Entry) []change[export] {
	return changesOf(entry, func(file string) bool { return strings.HasPrefix(file, ownPrefix) }, func(content string) export {
		return steps.First(parseExports("", content), func(export) bool { return true })
	})
}

// planUnmounts puts every host's unmounts before the first host's other changes, so that a busy mount keeps its export.
// The peer's part is planned first.
func planUnmounts(env steps.Env, undoing steps.Undoing) (plan exec.Plan, err error) {
	parts := map[*probe.Host][]exec.Entry{}
	for _, host := range env.Hosts {
		journal, _ := state.Journal(host.View) // the engine has told of any damage
		parts[host] = steps.Where(exec.OfAction(journal, undoing.Entry.ActionID()), exec.Entry.InForce)
	}
	if peer := env.Hosts[len(env.Hosts)-1]; peer != undoing.Host && len(parts[peer]) > 0 {
		return nil, nil
	}
	for _, host := range env.Hosts {
		var points []string
		for _, entry := range slices.Backward(parts[host]) {
			for _, c := range mountChanges(entry) {
				if live, _ := mountedAt(host, c.after.point); live.source != c.after.source || slices.Contains(points, c.after.point) {
					continue
				}
				leaving, err := planLeaving(host, mount{source: c.before.source, point: c.after.point})
				if err != nil {
					return nil, err
				}
				plan, points = append(plan, leaving...), append(points, c.after.point)
			}
		}
	}
	return plan, nil
}

// stopUnits ends the automount, and has systemd forget a mount that failed at boot.
func stopUnits(host *probe.Host, entry exec.Entry) (plan exec.Plan) {
	for _, c := range steps.Where(mountChanges(entry), func(c change[mount]) bool { return c.before.point == "" }) {
		if slices.ContainsFunc(allMounts(host), func(m mount) bool { return m.point == c.after.point && m.kind == "autofs" }) {
			plan = append(plan, exec.Do(text.F("stop mounting %s on demand", c.after.point), "systemctl", "stop", unitOf(c.after.point, automountUnit))...)
		}
		name := unitOf(c.after.point, mountUnit)
		if state, _ := services.UnitProperty(host, name, "ActiveState"); state == "failed" {
			plan = append(plan, exec.Do(text.F("forget that %s failed", name), "systemctl", "reset-failed", name)...)
		}
	}
	return plan
}

func planUnexports(host *probe.Host, entry exec.Entry) (plan exec.Plan) {
	for _, c := range exportChanges(entry) {
		if _, exported := inForce(host, c.after); exported && c.before.folder == "" {
			plan = append(plan, exec.Do(text.F("stop exporting %s to %s", c.after.folder, c.after.client), "exportfs", "-u", c.after.target())...)
		}
	}
	return plan
}

// planAsBefore follows the files' return.
func planAsBefore(host *probe.Host, entry exec.Entry) (plan exec.Plan) {
	for _, c := range exportChanges(entry) {
		if c.before.folder != "" && services.UnitActive(host, serverUnit) {
			plan = append(plan, planExport(host, c.before)...)
		}
	}
	for _, c := range mountChanges(entry) {
		if c.before.point != "" {
			plan = append(plan, planJoining(host, c.before, false)...)
		}
	}
	if _, started := entry.Value(serverUnit, services.KeyActive); started && services.UnitActive(host, serverUnit) && !servesOthers(host, entry) {
		plan = append(plan, services.Systemctl("stop", serverUnit)...)
	}
	if _, wasOff := entry.Value(serverUnit, services.KeyEnabled); wasOff && !servesOthers(host, entry) {
		if enabled, _ := services.UnitEnabled(host, serverUnit); enabled {
			plan = append(plan, services.Systemctl("disable", serverUnit)...)
		}
	}
	return append(plan, planFolderRemoval(host, entry)...)
}

// servesOthers reports an export that a person has added since. Its clients must not lose the server.
func servesOthers(host *probe.Host, entry exec.Entry) bool {
	return slices.ContainsFunc(otherExports(host), func(e export) bool {
		file := e.place[:strings.LastIndexByte(e.place, ':')]
		info, err := host.Info(file)
		return err != nil || info.Age < host.Now().Sub(entry.Time)
	})
}

// planFolderRemoval takes away the deepest folder that the action made, if that is empty.
func planFolderRemoval(host *probe.Host, entry exec.Entry) exec.Plan {
	for _, made := range steps.Where(entry.Values, func(value exec.Value) bool { return value.Key == keyMade }) {
		if _, remote := remoteAbove(host, made.Subject); remote || holderOf(host, made.Subject).point == made.Subject {
			return nil
		}
		if names, err := host.List(made.Subject); err == nil && len(names) == 0 {
			return exec.Do(text.F("remove the empty folder %s", made.Subject), "rmdir", made.Subject)
		}
	}
	return nil
}

// Finish implements steps.Finisher. A later run finds the units as wanted, and would not have them read.
func (Step) Finish(_ context.Context, _ steps.Env, _ *probe.Host, entry exec.Entry) (exec.Plan, error) {
	if len(entry.Files) == 0 {
		return nil, nil
	}
	return services.ReloadSystemd(), nil
}
