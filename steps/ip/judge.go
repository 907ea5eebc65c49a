package ip

import (
	"net/netip"
	"slices"

	"ibwizard/exec"
	"ibwizard/exec/text"
	"ibwizard/probe"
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
			result.Find(ipoibDown.OnPort(port, "%s has an address, but is down", each.Name).
				Do("`%s` brings it up.", env.Command("doctor", "--fix")))
		}
	}
	judgePartitions(env, port, result)
	judgeBridge(port, result)
	judgeFile(port, result)
	result.Pass(port, steps.RungAddress, "%s", has)
	return addresses
}

func judgeAddress(env steps.Env, port *probe.Port, link exec.Link, prefix netip.Prefix, result *steps.Result) {
	leased := slices.ContainsFunc(link.Addresses, func(a exec.Address) bool { return a.Prefix == prefix && a.Leased })
	if kept, known := networks.Persistent(port.Host(), prefix.Addr()); known && !kept && !leased && !isInUnreadFile(port, prefix) {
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
	if end := env.Map.Sure(port); end != nil && end.Host() == port.Host() && end.Netdev == name {
		finding = finding.Also(end).As(steps.Info, steps.OK).
			Do("Nothing is wrong, but IP traffic between two ports of one host stays inside it. `ibwizard run bandwidth --test tcp` does cross the cable.")
	}
	result.Find(finding)
}

func isInUnreadFile(port *probe.Port, prefix netip.Prefix) bool {
	unread, found := networks.FindUnread(port)
	return found && unread.Address == prefix
}

func judgeFile(port *probe.Port, result *steps.Result) {
	if unread, found := networks.FindUnread(port); found {
		result.Find(fileNotRead.OnPort(port, "%s is in %s, which is not read at boot", unread.Address, unread.File).
			Saw("no `source` line in /etc/network/interfaces takes that file in").Do("`ibwizard run ip` adds the line."))
	}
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
