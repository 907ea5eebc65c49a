package bandwidth

import (
	"cmp"
	"slices"

	"ibwizard/probe"
	"ibwizard/steps"
)

// pair is a client's port and a server's. The server's is nil on a host that --connect names.
type pair struct{ from, to *probe.Port }

// pairsOf lists the pairs to test. With a peer, those within one host are left out.
func pairsOf(env steps.Env) []pair {
	asked, clients := settingsOf(env), steps.Where(env.Ports, isActive)
	if asked.connect != "" && len(clients) > 0 {
		leaving := steps.First(clients, func(port *probe.Port) bool { return env.Map.Across(port) == nil })
		return []pair{{from: cmp.Or(leaving, clients[0])}}
	}
	// Chosen ports come first, and then the end of a cable that --port left out.
	unchosen := steps.Where(env.AllPorts(), func(port *probe.Port) bool { return isActive(port) && !env.Chosen(port) })
	var pairs []pair
	used := map[*probe.Port]bool{}
	for _, from := range clients {
		for _, to := range slices.Concat(clients, unchosen) {
			wanted := len(env.Hosts) == 1 || from.Host() != to.Host()
			free := asked.matrix || (!used[from] && !used[to])
			// A pair stands for its twins too.
			covered := slices.ContainsFunc(pairs, func(p pair) bool { return samePort(p.from, from) && samePort(p.to, to) })
			if !wanted || !free || covered || to.IsTwinOf(env.Map.Across(from)) || !env.Map.Reaches(from, to) {
				continue
			}
			pairs = append(pairs, pair{from, to})
			for _, port := range slices.Concat([]*probe.Port{from, to}, from.Twins(), to.Twins()) {
				used[port] = true
			}
		}
	}
	return pairs
}

func samePort(a, b *probe.Port) bool { return a == b || a.IsTwinOf(b) }
