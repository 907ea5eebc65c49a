package ip

import (
	"net/netip"
	"path"
	"slices"
	"strings"

	"ibwizard/exec"
	"ibwizard/exec/state"
	"ibwizard/exec/text"
	"ibwizard/steps"
	"ibwizard/steps/system/configfile"
	"ibwizard/steps/system/links"
	"ibwizard/steps/system/services"
)

// The journal's keys for an interface: the addresses that a plan set out to take from it, and the one that it gives
// in their place, which is noted with the plan's last change.
const (
	keyReplacing  = "replacing"
	keyReplacedBy = "replaced-by"
)

// keyKeeping is the journal's key for a person's addresses on an interface, which a manager is about to clear.
const keyKeeping = "keeping"

// staleAddresses lists those on the interface that an earlier run gave, and that the new one replaces.
// The wanted address under another prefix length is among them, since it comes straight back.
func (c config) staleAddresses(files exec.Plan) []netip.Prefix {
	others := steps.Where(c.link().Prefixes(), func(prefix netip.Prefix) bool { return prefix != c.Address })
	if len(others) == 0 {
		return nil
	}
	entries, _ := state.Journal(c.Port.Host().View) // an address that cannot be traced stays
	unfinished := c.unfinished(entries, c.Name(), keyReplacing)
	return steps.Where(others, func(prefix netip.Prefix) bool {
		return prefix.Addr() == c.Address.Addr() || slices.Contains(unfinished, prefix.String()) ||
			slices.ContainsFunc(files, func(change exec.Change) bool { return c.dropsOurs(change, prefix, entries) })
	})
}

// dropsOurs reports that a write takes out of a file an address that ibwizard gave.
func (c config) dropsOurs(change exec.Change, prefix netip.Prefix, entries []exec.Entry) bool {
	write, ok := change.Op.(exec.WriteFile)
	if removal, removes := change.Op.(exec.RemoveFile); removes {
		write, ok = exec.WriteFile{Path: removal.Path, Before: removal.Before}, true
	}
	if !ok || write.Before == nil || configfile.Holds(write.Content, prefix.Addr()) {
		return false
	}
	host := c.Port.Host()
	written, _ := configfile.LastWritten(host, write.Path)
	// An address that a person set, and that ibwizard only made last, is the person's until the next boot.
	given := written.Entry.BootID != host.BootID() || slices.ContainsFunc(entries, func(entry exec.Entry) bool {
		added, _ := entry.Value(c.Port.ID.String(), keyAddress)
		return added.New == prefix.String()
	})
	return given && slices.Contains(written.Addresses(), prefix.Addr())
}

// unfinished lists the addresses that the last plan for the interface noted under a key, if that plan was cut off.
func (c config) unfinished(entries []exec.Entry, subject, key string) []string {
	for _, entry := range entries {
		if _, found := entry.Value(c.Name(), keyReplacing); !found {
			continue
		}
		by, _ := entry.Value(c.Name(), keyReplacedBy)
		finished := slices.ContainsFunc(c.link().Prefixes(), func(prefix netip.Prefix) bool { return prefix.String() == by.New })
		if finished || entry.Undone || entry.BootID != c.Port.Host().BootID() {
			return nil
		}
		noted, _ := entry.Value(subject, key)
		return strings.Fields(noted.New)
	}
	return nil
}

func (c config) noteReplacing(plan exec.Plan, stale []netip.Prefix) {
	var words []string
	for _, prefix := range stale {
		words = append(words, prefix.String())
	}
	first, last := &plan[0], &plan[len(plan)-1]
	for _, name := range c.interfaces() {
		if kept := c.personsAddresses(name, stale); len(kept) > 0 {
			first.Saves = append(first.Saves, exec.Value{Subject: name, Key: keyKeeping, New: strings.Join(kept, " ")})
		}
	}
	first.Saves = append(first.Saves, exec.Value{Subject: c.Name(), Key: keyReplacing, New: strings.Join(words, " ")})
	last.Saves = append(last.Saves, exec.Value{Subject: c.Name(), Key: keyReplacedBy, New: c.Address.String()})
}

// spareSecondaries keeps the kernel from dropping, with the first IPv4 address of a subnet, all later ones in it.
func (c config) spareSecondaries(stale []netip.Prefix, addsFirst bool) exec.Plan {
	present := c.link().Prefixes()
	if addsFirst {
		present = append(present, c.Address)
	}
	atRisk := slices.ContainsFunc(present, func(other netip.Prefix) bool {
		return other.Addr().Is4() && !slices.Contains(stale, other) &&
			slices.ContainsFunc(stale, func(old netip.Prefix) bool { return old.Masked() == other.Masked() })
	})
	setting := path.Join("/proc/sys/net/ipv4/conf", c.Name(), "promote_secondaries")
	if !atRisk || c.Port.Host().Value(setting) != "0" {
		return nil
	}
	return exec.Plan{{Title: text.F("let %s keep its other addresses", c.Name()), Op: exec.SetAttribute{Path: setting, Value: "1"}}}
}

func (c config) interfaces() []string { return slices.Compact([]string{c.Port.Netdev, c.Name()}) }

// cleared lists a person's addresses that an activation took from an interface, in a run that was then cut off.
func (c config) cleared(name string) []string {
	network, _ := c.Port.Host().Network()
	if c.manager.Activate(c.Config) == nil || network.Link(name) == nil {
		return nil
	}
	entries, _ := state.Journal(c.Port.Host().View) // without it, nothing is known to be lost
	return steps.Where(c.unfinished(entries, name, keyKeeping), func(address string) bool {
		return !slices.ContainsFunc(network.Link(name).Prefixes(), func(prefix netip.Prefix) bool { return prefix.String() == address })
	})
}

func (c config) personsAddresses(name string, stale []netip.Prefix) []string {
	network, _ := c.Port.Host().Network()
	link, addresses := network.Link(name), c.cleared(name)
	for _, prefix := range link.Prefixes() {
		leased := slices.ContainsFunc(link.Addresses, func(a exec.Address) bool { return a.Prefix == prefix && a.Leased })
		if !leased && prefix != c.Address && !slices.Contains(stale, prefix) {
			addresses = append(addresses, prefix.String())
		}
	}
	return addresses
}

// giveBack restores a person's addresses after an activation, which clears the interface of all that its files lack.
func (c config) giveBack(activate exec.Plan, stale []netip.Prefix) exec.Plan {
	var plan exec.Plan
	for _, name := range c.interfaces() {
		addresses := c.cleared(name)
		if slices.ContainsFunc(activate, func(change exec.Change) bool { return slices.Contains(change.Cuts, name) }) {
			addresses = c.personsAddresses(name, stale)
		}
		for _, address := range addresses {
			plan = append(plan, links.Set(name, exec.AddAddress, address))
		}
	}
	if len(plan) == 0 {
		return nil
	}
	// The journal is written ahead, so only a later change shows that the last address is back.
	last := services.Settle()
	last.Passive = false
	return append(plan, last)
}

// keepRoutes gives the new address before the old one goes. The kernel drops an interface's IPv4 routes with its last address.
func (c config) keepRoutes(stale []netip.Prefix) exec.Plan {
	if len(stale) == 0 || c.PKey != 0 || !c.Address.Addr().Is4() {
		return nil
	}
	routes := steps.Where(links.Capture(c.Port).Routes, func(route exec.Route) bool { return route.To.Addr().Is4() })
	if len(routes) == 0 {
		return nil
	}
	staying := append(steps.Where(c.link().Prefixes(), func(prefix netip.Prefix) bool { return !slices.Contains(stale, prefix) }), c.Address)
	var lost []string
	for _, route := range routes {
		reaches := func(prefix netip.Prefix) bool { return prefix.Contains(route.Via) }
		losesGateway := route.Via.Is4() && !route.OnLink && !slices.ContainsFunc(staying, reaches)
		losesSource := route.Source != c.Address.Addr() &&
			slices.ContainsFunc(stale, func(old netip.Prefix) bool { return old.Addr() == route.Source })
		if losesGateway || losesSource {
			lost = append(lost, route.To.String())
		}
	}
	add := links.Set(c.Name(), exec.AddAddress, c.Address.String())
	if len(lost) > 0 {
		add.Note = text.F("What was routed over the old address of %s is lost: %s.", c.Name(), text.List(lost))
	}
	return exec.Plan{add}
}
