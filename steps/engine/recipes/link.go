package recipes

import (
	"crypto/sha256"
	"fmt"
	"net/netip"
	"slices"

	"ibwizard/exec"
	"ibwizard/exec/text"
	"ibwizard/probe"
	"ibwizard/probe/topology"
	"ibwizard/steps"
)

// end is one side of the link. Its port is nil where that is not known.
type end struct {
	port *probe.Port
	// holder has the address. It is the port's interface, or one that is built on it.
	holder  exec.Link
	address netip.Prefix
}

// link is the one that the recipes are written for.
type link struct {
	env       steps.Env
	near, far end
	// others are this host's ports that would do as well.
	others []string
}

// chooseLink takes the chosen port that is nearest to working.
func chooseLink(env steps.Env) link {
	best := link{env: env}
	for _, port := range env.PortsOn(env.Hosts[0]) {
		switch l := linkFrom(env, port); {
		case best.near.port == nil || l.rank() > best.rank():
			best = l
		case l.rank() == best.rank() && !port.IsTwinOf(best.near.port):
			best.others = append(best.others, port.Label())
		}
	}
	return best
}

func (l link) rank() int {
	stages := []bool{
		l.near.port.Linked(), len(l.broken()) == 0, l.near.address.IsValid(), l.far.address.IsValid(), l.sharesSubnet(),
	}
	return slices.Index(append(stages, false), false)
}

// linkFrom prefers two addresses in one subnet, since behind an Ethernet switch nothing else tells the far port.
func linkFrom(env steps.Env, port *probe.Port) link {
	nears, fars := endsOf(port), []end{}
	for _, far := range farPorts(env, port) {
		fars = append(fars, endsOf(far)...)
	}
	for _, far := range fars {
		for _, near := range nears {
			if l := (link{env: env, near: near, far: far}); l.sharesSubnet() {
				return l
			}
		}
	}
	l := link{env: env, near: nears[0]}
	if len(fars) > 0 {
		l.far = fars[0]
	}
	return l
}

// farPorts lists the peer's ports that a port may talk to, the likeliest first.
func farPorts(env steps.Env, port *probe.Port) []*probe.Port {
	if len(env.Hosts) == 1 || !port.Linked() {
		return nil
	}
	reached := steps.Where(env.Ports, func(other *probe.Port) bool {
		// Without root a fabric cannot be asked, and the addresses are all there is to go by.
		return other.Linked() && other.Layer == port.Layer && (topology.ShareSubnet(port, other) || env.Map.Reaches(port, other))
	})
	candidates := append([]*probe.Port{env.Map.Opposite(port), env.Map.Across(port)}, reached...)
	return steps.Where(candidates, func(far *probe.Port) bool { return far != nil && far.Host() != port.Host() })
}

// endsOf has an end for each address of a port, IPv4 first, or else one without.
func endsOf(port *probe.Port) []end {
	network, _ := port.Host().Network()
	var ends []end
	for _, name := range port.Host().Above(port.Netdev) {
		for _, address := range network.Link(name).Prefixes() {
			ends = append(ends, end{port, *network.Link(name), address})
		}
	}
	if len(ends) == 0 {
		return []end{{port: port}}
	}
	slices.SortStableFunc(ends, func(a, b end) int { return a.address.Addr().BitLen() - b.address.Addr().BitLen() })
	return ends
}

// ends lists those that are known.
func (l link) ends() []end {
	return steps.Where([]end{l.near, l.far}, func(e end) bool { return e.port != nil })
}

func (l link) sharesSubnet() bool {
	near, far := l.near.address, l.far.address
	return near.Addr() != far.Addr() && near.Contains(far.Addr()) && far.Contains(near.Addr())
}

func (l link) ipv6() bool { return l.near.address.Addr().Is6() }

// mtu is the largest that both ends take.
func (l link) mtu() int {
	if l.far.address.IsValid() {
		return min(l.near.holder.MTU, l.far.holder.MTU)
	}
	return l.near.holder.MTU
}

// command writes one of ibwizard's, with the ports and the peer of this run.
func (l link) command(words ...string) string {
	for _, port := range steps.NamedPorts.All(l.env) {
		words = append(words, "--port", port)
	}
	return l.env.Command(words...)
}

// digest makes names that differ between links, and stay the same with or without a peer.
func (l link) digest(purpose string) [sha256.Size]byte {
	port := l.near.port
	return sha256.Sum256(fmt.Append(nil, purpose, port.Host().Hostname(), port.ID, port.GUID))
}

// notes describe the link, and how to paste.
func (l link) notes(first Part) []string {
	var notes []string
	for _, e := range l.ends() {
		notes = append(notes, e.describe())
	}
	if l.far.address.IsValid() && l.near.address.IsValid() && l.near.holder.MTU != l.far.holder.MTU {
		notes = append(notes, text.F("The two MTUs differ, so large packets can be lost. `%s` says what to set.", l.command("doctor")))
	}
	if len(l.others) > 0 {
		notes = append(notes, text.F("--port chooses another link: %s.", text.Series(l.others)))
	}
	if l.far.port == nil {
		notes = append(notes, text.T("The far host was not looked at. Set the FAR_ variables in each shell, or add --peer HOST to fill them in."))
	}
	if first.Far {
		return append(notes, text.T("Paste into a root shell on the far host, and then on this one. Each runs only its own part."))
	}
	return append(notes, text.T("Paste into a root shell on this host, and then on the far one. Each runs only its own part."))
}

func (e end) describe() string {
	if !e.address.IsValid() {
		return text.F("Port %s has no address.", e.port.Label())
	}
	return text.F("Port %s has %s on %s, with MTU %d.", e.port.Label(), e.address, e.holder.Name, e.holder.MTU)
}
