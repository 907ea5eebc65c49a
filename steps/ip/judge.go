package ip

import (
	"net/netip"

	"ibwizard/exec"
	"ibwizard/exec/text"
	"ibwizard/probe"
	"ibwizard/steps"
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
			judgeOverlap(env, port, each, prefix, result)
		}
		judgeLasting(env, port, each, result)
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
	judgeFormer(env, port, result)
	result.Pass(port, steps.RungAddress, "%s", has)
	return addresses
}

func judgeOverlap(env steps.Env, port *probe.Port, link exec.Link, prefix netip.Prefix, result *steps.Result) {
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
