package guard

import (
	"slices"

	"ibwizard/exec"
	"ibwizard/probe"
)

// namedLinks lists the interfaces of a host that a plan's changes say they can take down.
func namedLinks(host *probe.Host, plan exec.Plan) []string {
	var named []string
	for _, change := range plan {
		for _, link := range change.Cuts {
			if change.Host == host.Name() && link != "" && !slices.Contains(named, link) {
				named = append(named, link)
			}
		}
	}
	return named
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
