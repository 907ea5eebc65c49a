package ip

import (
	"net/netip"
	"path"
	"slices"
	"strings"

	"ibwizard/exec"
	"ibwizard/steps"
	"ibwizard/steps/system"
)

// The journal's keys for an interface: the addresses that a plan set out to take from it, and the one that it gives
// in their place, which is noted with the plan's last change.
const (
	keyReplacing  = "replacing"
	keyReplacedBy = "replaced-by"
)

// staleAddresses lists those on the interface that an earlier run gave, and that the new one replaces.
// The wanted address under another prefix length is among them, since it comes straight back.
func (c config) staleAddresses(files exec.Plan) []netip.Prefix {
	others := steps.Where(c.link().Prefixes(), func(prefix netip.Prefix) bool { return prefix != c.Address })
	if len(others) == 0 {
		return nil
	}
	entries, _ := exec.Journal(c.Port.Host().View) // an address that cannot be traced stays
	unfinished := c.leftBehind(entries)
	return steps.Where(others, func(prefix netip.Prefix) bool {
		return prefix.Addr() == c.Address.Addr() || slices.Contains(unfinished, prefix.String()) ||
			slices.ContainsFunc(files, func(change exec.Change) bool { return c.dropsOurs(change, prefix, entries) })
	})
}

// dropsOurs reports that a write takes out of a file an address that ibwizard gave.
func (c config) dropsOurs(change exec.Change, prefix netip.Prefix, entries []exec.Entry) bool {
	write, ok := change.Op.(exec.WriteFile)
	if !ok || write.Before == nil || system.Holds(write.Content, prefix.Addr()) {
		return false
	}
	host := c.Port.Host()
	written, _ := system.LastWritten(host, write.Path)
	// An address that a person set, and that ibwizard only made last, is the person's until the next boot.
	given := written.Entry.BootID != host.BootID() || slices.ContainsFunc(entries, func(entry exec.Entry) bool {
		added, _ := entry.Value(c.Port.ID.String(), keyAddress)
		return added.New == prefix.String()
	})
	return given && slices.Contains(written.Addresses(), prefix.Addr())
}

// leftBehind lists the addresses that the last plan for the interface was to take, if it was cut off.
func (c config) leftBehind(entries []exec.Entry) []string {
	for _, entry := range entries {
		replacing, found := entry.Value(c.Name(), keyReplacing)
		if !found {
			continue
		}
		by, _ := entry.Value(c.Name(), keyReplacedBy)
		finished := slices.ContainsFunc(c.link().Prefixes(), func(prefix netip.Prefix) bool { return prefix.String() == by.New })
		if finished || entry.Undone || entry.BootID != c.Port.Host().BootID() {
			return nil
		}
		return strings.Fields(replacing.New)
	}
	return nil
}

func (c config) noteReplacing(plan exec.Plan, stale []netip.Prefix) {
	var words []string
	for _, prefix := range stale {
		words = append(words, prefix.String())
	}
	first, last := &plan[0], &plan[len(plan)-1]
	first.Saves = append(first.Saves, exec.Value{Subject: c.Name(), Key: keyReplacing, New: strings.Join(words, " ")})
	last.Saves = append(last.Saves, exec.Value{Subject: c.Name(), Key: keyReplacedBy, New: c.Address.String()})
}

// spareSecondaries keeps the kernel from dropping, with the first IPv4 address of a subnet, all later ones in it.
func (c config) spareSecondaries(stale []netip.Prefix) exec.Plan {
	atRisk := slices.ContainsFunc(c.link().Prefixes(), func(other netip.Prefix) bool {
		return other.Addr().Is4() && !slices.Contains(stale, other) &&
			slices.ContainsFunc(stale, func(old netip.Prefix) bool { return old.Masked() == other.Masked() })
	})
	setting := path.Join("/proc/sys/net/ipv4/conf", c.Name(), "promote_secondaries")
	if !atRisk || c.Port.Host().Value(setting) != "0" {
		return nil
	}
	return exec.Plan{{Title: "let " + c.Name() + " keep its other addresses", Op: exec.SetAttribute{Path: setting, Value: "1"}}}
}

// giveBack restores a person's addresses after an activation, which clears the interface of all that its files lack.
func (c config) giveBack(activate exec.Plan, stale []netip.Prefix) exec.Plan {
	network, _ := c.Port.Host().Network()
	var plan exec.Plan
	for _, name := range slices.Compact([]string{c.Port.Netdev, c.Name()}) {
		link := network.Link(name)
		if link == nil || !slices.ContainsFunc(activate, func(change exec.Change) bool { return slices.Contains(change.Cuts, name) }) {
			continue
		}
		for _, address := range link.Addresses {
			prefix := address.Prefix
			if !address.Leased && slices.Contains(link.Prefixes(), prefix) && prefix != c.Address && !slices.Contains(stale, prefix) {
				plan = append(plan, system.SetLink(name, exec.AddAddress, prefix.String()))
			}
		}
	}
	return plan
}
