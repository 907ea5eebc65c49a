package ip

import (
	"errors"
	"net/netip"
	"slices"

	"ibwizard/exec"
	"ibwizard/probe"
	"ibwizard/steps"
	"ibwizard/steps/system/reach"
)

// tryLinks pings across every working link, all at once.
func tryLinks(env steps.Env, result *steps.Result) {
	var tries []func(*steps.Result)
	var paired []*probe.Port
	for _, pair := range reach.Pairs(env) {
		paired = append(paired, pair[:]...)
		paths := reach.Between(pair[0], pair[1])
		for _, path := range paths {
			tries = append(tries, func(own *steps.Result) { tryPath(path, own) })
		}
		// Without addresses there is no IP to try, and the bandwidth step tries RDMA.
		if len(paths) == 0 && len(pair[0].Addresses()) > 0 && len(pair[1].Addresses()) > 0 && pair[0].Host() == pair[1].Host() {
			result.CouldNotTry(pair[0], "IP between %s and %s was not tried: within one host, that takes IPv6 link-local addresses.",
				pair[0].Label(), pair[1].Label())
		}
	}
	for _, port := range env.Ports {
		if port.State == probe.Active && !slices.Contains(paired, port) && len(reach.Interfaces(port)) > 0 {
			tries = append(tries, func(own *steps.Result) { tryNeighbour(port, own) })
		}
	}
	for _, own := range probe.Each(tries, func(try func(*steps.Result)) (own steps.Result) { try(&own); return own }) {
		result.Passed, result.Untried = append(result.Passed, own.Passed...), append(result.Untried, own.Untried...)
		// A route has been named already, and one rule is enough for a link.
		result.Find(steps.Where(own.Findings, func(f steps.Finding) bool {
			return !slices.ContainsFunc(result.Findings, func(old steps.Finding) bool { return old.Kind == f.Kind && slices.Contains(old.Ports, f.Ports[0]) })
		})...)
	}
}

func tryPath(path reach.Path, result *steps.Result) {
	_, there := reach.FindDetour(path)
	if _, back := reach.FindDetour(path.Back()); there || back {
		return // a ping would only prove the other way
	}
	echoes := probe.Each([]int{0, path.MTU()}, path.Ping)
	switch small, full := echoes[0], echoes[1]; {
	case small.Err != nil:
		couldNotPing(path.Near.Port, small.Err, result)
	case !small.Answered:
		result.Find(explainSilence(path, small))
	case full.Err != nil:
		result.CouldNotTry(path.Near.Port, "Packets of the full MTU could not be sent from %s: %v.", path.Near.Label(), full.Err)
	case !full.Answered:
		result.Find(explainLargeLoss(path, full))
	default:
		for _, way := range []reach.Path{path, path.Back()} {
			if way.Near.Port != nil {
				result.Pass(way.Near.Port, steps.RungTraffic, "pings of %d bytes to %s", path.MTU(), farName(way))
			}
		}
	}
}

// farName leaves out a link-local address that has a port to stand for it.
func farName(path reach.Path) string {
	if path.LinkLocal() {
		return path.Far.Label()
	}
	return path.Far.Address.String()
}

func couldNotPing(port *probe.Port, err error, result *steps.Result) {
	if errors.Is(err, exec.ErrUnknown) {
		return // a recording, which says so as a whole
	}
	result.CouldNotTry(port, "No ping could be sent from %s: %v.", port.Label(), err)
}

func explainSilence(path reach.Path, echo probe.Echo) steps.Finding {
	if finding, found := reach.Explain(path, 0); found {
		return finding.Saw("a ping from %s to %s got no answer", path.Near.Label(), path.Far.Address)
	}
	finding := reach.PingFailed.OnPort(path.Near.Port, "a ping from %s to %s gets no answer", path.Near.Label(), path.Far.Address).
		Also(path.Ports()...).Wanted("an answer")
	for _, line := range steps.Where(append(reach.Unread(path), echo.Said), func(line string) bool { return line != "" }) {
		finding = finding.Saw("%s", line)
	}
	return finding
}

func explainLargeLoss(path reach.Path, echo probe.Echo) steps.Finding {
	if finding, found := reach.Explain(path, path.MTU()); found {
		return finding.Saw("small pings pass, and those of %d bytes do not", path.MTU())
	}
	finding := reach.LargePacketsLost.OnPort(path.Near.Port, "small pings from %s to %s pass, and those of %d bytes do not",
		path.Near.Label(), path.Far.Address, path.MTU()).Also(path.Ports()...)
	if echo.Said != "" {
		finding = finding.Saw("%s", echo.Said)
	}
	if path.Far.Port == nil { // a neighbour on a switch may have an MTU of its own, and nothing to do with this host
		return finding.As(steps.Warning, steps.Warn).Do("See that the neighbour and any switch have MTU %d too.", path.MTU())
	}
	return finding
}

// tryNeighbour is for a cable that leaves the known hosts. Silence is no fault there, unless this host is its cause.
func tryNeighbour(port *probe.Port, result *steps.Result) {
	known, hasTalked := reach.ToKnownAddress(port)
	if hasTalked && known.Ping(0).Answered {
		tryPath(known, result)
		return
	}
	if hasTalked {
		if finding, found := reach.Explain(known, 0); found {
			result.Find(finding.Saw("a ping to %s got no answer", known.Far.Address))
			return
		}
		result.CouldNotTry(port, "%s, a neighbour of %s, answers no ping; it may be off, or have a firewall.", known.Far.Address, port.Label())
	}
	if path, found := reach.ToNeighbour(port); found {
		tryPath(path, result)
		if own := steps.First(port.Addresses(), isIPv4); own.IsValid() && !hasTalked {
			result.CouldNotTry(port, "The pings from %s used link-local addresses. No neighbour is known in %s, so that subnet may still be broken.",
				port.Label(), own.Masked())
		}
		return
	}
	if finding, found := reach.ExplainSilence(port); found {
		result.Find(finding)
	} else if _, err := port.Host().Self(); err == nil && !hasTalked {
		result.CouldNotTry(port, "Nobody answers a ping on the link of %s, so nothing shows that IP works.", port.Label())
	}
}

func isIPv4(prefix netip.Prefix) bool { return prefix.Addr().Is4() }
