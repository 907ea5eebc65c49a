package bandwidth

import (
	"net/netip"
	"slices"

	"ibwizard/probe"
	"ibwizard/steps"
	"ibwizard/steps/system/reach"
)

// path is the way that a test over IP takes. With --connect it is known only for an address on the link.
func (t trial) path() (reach.Path, bool) {
	target, err := netip.ParseAddr(t.target(t.from))
	if err != nil {
		return reach.Path{}, false
	}
	if t.to != nil {
		paths := reach.Between(t.from, t.to)
		path := steps.First(paths, func(path reach.Path) bool { return path.Target() == target })
		return path, path.Near.Port != nil
	}
	for _, link := range reach.Interfaces(t.from) {
		if own := steps.First(link.Prefixes(), func(prefix netip.Prefix) bool { return prefix.Contains(target) }); own.IsValid() {
			return reach.Path{Near: reach.End{Port: t.from, Link: link, Address: own.Addr()}, Far: reach.End{Address: target}}, true
		}
	}
	return reach.Path{}, false
}

// obstacle finds the route, rule or setting on either host that stops the path's packets, if it is of one of some kinds.
func (t trial) obstacle(kinds ...*steps.Kind) (steps.Finding, bool) {
	path, known := t.path()
	if !known {
		return steps.Finding{}, false
	}
	cause, found := reach.Explain(path, 0)
	return cause, found && slices.Contains(kinds, cause.Kind)
}

// withCause keeps the code of a test's failure, and lets the cause speak.
func withCause(failure, cause steps.Finding) steps.Finding {
	failure.Evidence = slices.Concat(failure.Evidence, cause.Evidence)
	return failure.Do("%s", cause.Fix)
}

// unanswered says why a ping or an ibping got no answer.
func (t trial) unanswered(on findingMaker, lastLine string) steps.Finding {
	far := t.far().Label()
	finding := on(testFailed, "%s got no answer from %s", t.name, far).Saw("%s", lastLine)
	if t.name == "ibping" {
		return finding.Do("%s", t.explainInfiniBand(probe.NoPath).fix)
	}
	if cause, found := t.obstacle(reach.Kinds...); found {
		return withCause(on(testFailed, "%s got no answer from %s: %s", t.name, far, cause.Summary).Saw("%s", lastLine), cause)
	}
	path, known := t.path()
	switch {
	case t.to == nil:
		return finding.Do("Look at the address, the routes and the firewall of %s. "+
			"`ibwizard doctor --peer %[1]s` does, if ssh reaches it.", far)
	case !known:
		return finding
	case len(reach.Unread(path)) > 0:
		finding.Evidence = append(finding.Evidence, reach.Unread(path)...)
		return finding
	case t.from.Layer == probe.InfiniBand:
		finding = finding.Do("IPoIB needs a broadcast group that both ends have joined. `%s` checks that.", t.advised("doctor"))
	default:
		finding = finding.Do("See that every switch between %s and %s has them in one VLAN.", t.from.Label(), far)
	}
	return finding.Saw("no route, firewall rule or setting at either end explains it")
}
