package guard

import (
	"slices"

	"ibwizard/exec"
	"ibwizard/probe"
)

// namedLinks lists the interfaces of a host that a plan's changes say they can take down, and their virtual functions.
func namedLinks(host *probe.Host, plan exec.Plan) []string {
	var named []string
	for _, change := range plan {
		if change.Host == host.Name() {
			named = append(named, change.Cuts...)
		}
	}
	for _, port := range host.Ports() {
		if takesLink(plan, port) {
			named = append(named, port.VirtualNetdevs()...)
		}
	}
	return distinct(named)
}

// distinct keeps the first of each name, and no empty one.
func distinct(names []string) []string {
	var kept []string
	for _, name := range names {
		if name != "" && !slices.Contains(kept, name) {
			kept = append(kept, name)
		}
	}
	return kept
}

// CutLinks lists what a plan takes down on a host, with all that is built on it.
func CutLinks(host *probe.Host, plan exec.Plan) []string { return above(host, namedLinks(host, plan)) }

// liveCutLinks is CutLinks without the interfaces that have no link: mending one of those cuts nothing.
func liveCutLinks(host *probe.Host, plan exec.Plan) []string {
	return above(host, slices.DeleteFunc(namedLinks(host, plan), host.Dark))
}

func above(host *probe.Host, links []string) []string {
	if len(links) == 0 {
		return nil
	}
	return host.Above(links...)
}

// firstOf finds one of some interfaces among those that are cut.
func firstOf(links, cut []string) (link string, found bool) {
	if i := slices.IndexFunc(links, func(link string) bool { return slices.Contains(cut, link) }); i >= 0 {
		return links[i], true
	}
	return "", false
}
