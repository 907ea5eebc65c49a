package ip

import (
	"context"
	"net/netip"
	"slices"

	"ibwizard/exec"
	"ibwizard/probe"
	"ibwizard/steps"
	"ibwizard/steps/system"
)

// Undo implements steps.Undoer.
func (Step) Undo(_ context.Context, env steps.Env, undoing steps.Undoing) (exec.Plan, error) {
	plan := planUndo(env, undoing)
	// A timed revert may have to take this back in its turn.
	for _, port := range undoing.Host.Ports() {
		if manager, saved := undoing.Entry.Value(port.ID.String(), keyManager); saved && len(plan) > 0 {
			plan[0].Saves = append(plan[0].Saves, manager, system.CaptureLink(port).Save(port))
		}
	}
	return plan, nil
}

func planUndo(env steps.Env, undoing steps.Undoing) exec.Plan {
	host, entry := undoing.Host, undoing.Entry
	if plan := undoing.Files; len(plan) > 0 {
		var reloaded []string
		for _, saved := range entry.Values {
			if manager := system.ManagerNamed(saved.New); saved.Key == keyManager && manager != nil && !slices.Contains(reloaded, saved.New) {
				reload := manager.Reload(host)
				for i := range reload {
					reload[i].Cuts = touched(host, entry)
				}
				plan, reloaded = append(plan, reload...), append(reloaded, saved.New)
			}
		}
		if slices.ContainsFunc(entry.Files, func(file exec.SavedFile) bool { return file.Path == system.SubnetManager(host).Partitions }) {
			plan = append(plan, rereadPartitions(host)...)
		}
		return plan.On(host.Name())
	}
	var plan exec.Plan
	network, _ := host.Network()
	for _, port := range host.Ports() {
		child, madeChild := entry.Value(port.ID.String(), keyChild)
		added, _ := entry.Value(port.ID.String(), keyAddress)
		if madeChild && network.Link(child.New) != nil {
			plan = append(plan, system.SetLink(child.New, exec.RemoveLink, ""))
			continue
		}
		for _, name := range network.Above(port.Netdev) {
			if address, err := netip.ParsePrefix(added.New); err == nil && slices.Contains(network.Link(name).Prefixes(), address) {
				plan = append(plan, system.SetLink(name, exec.RemoveAddress, added.New))
			}
		}
	}
	return append(plan, system.RestoreLinks(env, undoing)...).On(host.Name())
}

func touched(host *probe.Host, entry exec.Entry) []string {
	var names []string
	for _, port := range host.Ports() {
		if _, saved := entry.Value(port.ID.String(), keyManager); saved {
			names = append(names, port.Netdev)
		}
	}
	return names
}
