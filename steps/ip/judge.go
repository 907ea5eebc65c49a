package ip

import (
	"net/netip"
	"slices"

	"ibwizard/exec"
	"ibwizard/exec/text"
	"ibwizard/probe"
	"ibwizard/probe/topology"
	"ibwizard/steps"
	"ibwizard/steps/system/networks"
)

func judgePort(env steps.Env, port *probe.Port, result *steps.Result) (addresses []string) {
	link := port.Link()
	if link == nil {
		result.Pass(port, steps.RungAddress, "no interface; RDMA needs none")
		return nil
	}
	has := text.T("none; RDMA needs none")
	if link.Master != "" {
		has = text.F("part of %s", link.Master)
	}
	for _, each := range append(port.Children(), *link) {
		if len(each.Prefixes()) == 0 {
			continue
		}
		for _, prefix := range each.Prefixes() {
			addresses = append(addresses, prefix.String())
			judgeAddress(env, port, each, prefix, result)
		}
		has = text.F("%s on %s", text.Series(addresses), each.Name)
		if mode := port.Host().Value(probe.IPoIBModeFile(each.Name)); mode != "" {
			result.Detail("%s: %s, %s mode, MTU %d", port.Label(), has, mode, each.MTU)
		} else {
			result.Detail("%s: %s, MTU %d", port.Label(), has, each.MTU)
		}
		if !each.Up && port.Layer == probe.InfiniBand && port.State == probe.Active {
			result.Find(ipoibDown.OnPort(port, "%s has an address, but is down", each.Name))
		}
	}
	judgePartitions(env, port, result)
	judgeBridge(port, result)
	result.Pass(port, steps.RungAddress, "%s", has)
	return addresses
}

func judgeAddress(env steps.Env, port *probe.Port, link exec.Link, prefix netip.Prefix, result *steps.Result) {
	leased := slices.ContainsFunc(link.Addresses, func(a exec.Address) bool { return a.Prefix == prefix && a.Leased })
	if kept, known := networks.Persistent(port.Host(), prefix.Addr()); known && !kept && !leased {
		finding := notPersistent.OnPort(port, "%s on %s will be gone after a reboot", prefix, link.Name).Saw("no network manager's files hold it")
		if link.Name == port.Netdev && len(link.Prefixes()) == 1 {
			finding = finding.Do("`ibwizard run ip` keeps it.")
		} else {
			finding = finding.As(steps.Warning, steps.Warn)
		}
		result.Find(finding)
	}
	name, other, clash := overlap(port.Host(), link.Name, prefix)
	if !clash || result.HasFor(port, subnetOverlap) {
		return
	}
	finding := subnetOverlap.OnPort(port, "%s on %s overlaps %s on %s", prefix, link.Name, other, name)
	if end := env.Map.Across(port); end != nil && end.Host() == port.Host() && end.Netdev == name {
		finding = finding.Also(end).As(steps.Info, steps.OK).
			Do("Nothing is wrong, but IP traffic between two ports of one host stays inside it. `ibwizard run bandwidth --test tcp` does cross the cable.")
	}
	result.Find(finding)
}

// overlap finds another interface's address in the same range.
func overlap(host *probe.Host, own string, prefix netip.Prefix) (link string, other netip.Prefix, found bool) {
	network, _ := host.Network()
	for _, link := range network.Links {
		for _, other := range link.Prefixes() {
			if link.Name != own && other.Overlaps(prefix) {
				return link.Name, other, true
			}
		}
	}
	return "", netip.Prefix{}, false
}

func judgeCable(a, b *probe.Port, result *steps.Result) {
	if a.ID.Host == b.ID.Host || len(a.Addresses()) == 0 || len(b.Addresses()) == 0 {
		return
	}
	twice := slices.ContainsFunc(a.Addresses(), func(p netip.Prefix) bool { return slices.Contains(b.Addresses(), p) })
	if twice || !topology.ShareSubnet(a, b) {
		result.Find(subnetMismatch.OnPort(a, "%s has %s, and %s has %s", a.Label(), a.Addresses()[0], b.Label(), b.Addresses()[0]).
			Also(b).Wanted("two addresses of one subnet"))
	}
	if a.Link() != nil && b.Link() != nil && a.Link().MTU != b.Link().MTU && a.Link().Up && b.Link().Up {
		result.Find(mtuMismatch.OnPort(a, "%s has MTU %d, and %s has %d", a.Label(), a.Link().MTU, b.Label(), b.Link().MTU).Also(b).Wanted("the same at both ends"))
	}
}
