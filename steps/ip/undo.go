package ip

import (
	"context"
	"net/netip"
	"slices"

	"ibwizard/exec"
	"ibwizard/probe"
	"ibwizard/steps"
	"ibwizard/steps/system"
	"ibwizard/steps/system/links"
	"ibwizard/steps/system/networks"
	"ibwizard/steps/system/partitions"
)

// Undo implements steps.Undoer. The files go first, and the interfaces in a plan of their own: a manager may do that itself.
func (Step) Undo(_ context.Context, env steps.Env, undoing steps.Undoing) (exec.Plan, error) {
	host, entry := undoing.Host, undoing.Entry
	plan := undoing.Files
	if len(plan) > 0 {
		reload := reloadManagers(host, entry)
		for i := range reload {
			reload[i].Cuts = touched(host, entry)
		}
		plan = slices.Concat(plan, reload, reactivate(host, entry, plan), partitions.RereadAfter(host, entry))
	} else {
		plan = append(undoInterfaces(env, undoing), undoRoutes(env, undoing)...)
	}
	// A timed revert may have to take this back in its turn.
	for _, port := range host.Ports() {
		manager, saved := entry.Value(port.ID.String(), keyManager)
		if !saved || len(plan) == 0 {
			continue
		}
		plan[0].Saves = append(plan[0].Saves, manager, links.Capture(port).Save(port))
		earlier, _ := links.Saved(entry, port)
		for _, address := range steps.Where(earlier.Addresses, func(p netip.Prefix) bool { return !slices.Contains(port.Addresses(), p) }) {
			plan[0].Saves = append(plan[0].Saves, exec.Value{Subject: port.ID.String(), Key: keyAddress, New: address.String()})
		}
	}
	return plan.On(host.Name()), nil
}

// Finish implements steps.Finisher. A port whose new address did not come gets back what it had.
func (Step) Finish(_ context.Context, _ steps.Env, host *probe.Host, entry exec.Entry) (exec.Plan, error) {
	var plan exec.Plan
	if len(entry.Files) > 0 {
		plan = append(reloadManagers(host, entry), partitions.RereadAfter(host, entry)...)
	}
	for _, port := range host.Ports() {
		added, _ := entry.Value(port.ID.String(), keyAddress)
		if address, err := netip.ParsePrefix(added.New); err == nil && !slices.Contains(port.Addresses(), address) {
			plan = append(plan, system.BringLinkBack(port, entry)...)
		}
	}
	return plan, nil
}

func reloadManagers(host *probe.Host, entry exec.Entry) exec.Plan {
	var plan exec.Plan
	for _, manager := range networks.Managers {
		if slices.ContainsFunc(entry.Values, func(saved exec.Value) bool { return saved.Key == keyManager && saved.New == manager.Name() }) {
			plan = append(plan, manager.Reload(host)...)
		}
	}
	return plan
}

func reactivate(host *probe.Host, entry exec.Entry, files exec.Plan) exec.Plan {
	var plan exec.Plan
	for _, port := range host.Ports() {
		if manager, saved := entry.Value(port.ID.String(), keyManager); saved {
			plan = append(plan, networks.Reactivate(networks.ManagerNamed(manager.New), port, files)...)
		}
	}
	return plan
}

func undoInterfaces(env steps.Env, undoing steps.Undoing) exec.Plan {
	host, entry := undoing.Host, undoing.Entry
	var plan exec.Plan
	var leaving []netip.Prefix
	network, _ := host.Network()
	for _, port := range host.Ports() {
		child, madeChild := entry.Value(port.ID.String(), keyChild)
		added, _ := entry.Value(port.ID.String(), keyAddress)
		address, _ := netip.ParsePrefix(added.New) // not valid where none was added
		leaving = append(leaving, address)
		if madeChild && network.Link(child.New) != nil {
			plan = append(plan, links.Set(child.New, exec.RemoveLink, ""))
			continue
		}
		for _, name := range network.Above(port.Netdev) {
			if slices.Contains(network.Link(name).Prefixes(), address) {
				plan = append(plan, links.Set(name, exec.RemoveAddress, added.New))
			}
		}
	}
	return append(plan, links.RestoreSparing(env, undoing, leaving)...)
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
