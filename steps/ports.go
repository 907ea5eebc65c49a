package steps

import (
	"path"
	"slices"
	"strconv"
	"strings"

	"ibwizard/exec/text"
	"ibwizard/probe"
)

// FindPorts resolves what a person calls a port or a card.
func FindPorts(hosts []*probe.Host, name string) ([]*probe.Port, error) {
	name = Tidy(name)
	host, local := hosts[0], name
	for _, candidate := range hosts {
		for _, prefix := range []string{candidate.Name(), candidate.Hostname()} {
			if rest, found := strings.CutPrefix(name, prefix+":"); found && prefix != "" && (host == hosts[0] || candidate != hosts[0]) {
				host, local = candidate, rest
			}
		}
	}
	if found := portsOf(host, local); len(found) > 0 {
		return found, nil
	}
	var known []string
	for _, host := range hosts {
		for _, port := range host.Ports() {
			known = append(known, port.Label())
		}
	}
	if len(known) == 0 {
		return nil, BadInput("there is no port %q: no usable ConnectX card was found", name)
	}
	return nil, BadInput("there is no port %q; there is %s", name, text.List(known))
}

func portsOf(host *probe.Host, name string) []*probe.Port {
	// One name can be both an interface and a device with two ports. The narrower reading is the safer one.
	if found := Where(host.Ports(), func(port *probe.Port) bool { return port.Netdev == name && name != "" }); len(found) > 0 {
		return found
	}
	if base := path.Base(name); strings.HasPrefix(base, "mt") {
		for _, node := range host.MSTNodes() {
			if path.Base(node.Path) == base {
				name = node.PCI
			}
		}
	}
	return Where(host.Ports(), func(port *probe.Port) bool {
		for _, device := range []string{port.ID.PCI, strings.TrimPrefix(port.ID.PCI, "0000:"), port.Device} {
			for _, suffix := range []string{"", "/" + strconv.Itoa(port.ID.Number), ":" + strconv.Itoa(port.ID.Number)} {
				if device != "" && strings.EqualFold(name, device+suffix) {
					return true
				}
			}
		}
		return false
	})
}

// DefaultPorts are a host's ports with a link, or all when none has one.
func DefaultPorts(host *probe.Host) []*probe.Port {
	if linked := Where(host.Ports(), (*probe.Port).Linked); len(linked) > 0 {
		return linked
	}
	return host.Ports()
}

// choosePorts applies --port, host by host, and adds the ports that have an answer of their own.
func choosePorts(hosts []*probe.Host, answers Answers) []*probe.Port {
	named := func(port *probe.Port) bool { return slices.Contains(answers[OptionPort], port.ID.Qualified()) }
	var chosen []*probe.Port
	for _, host := range hosts {
		base := Where(host.Ports(), named)
		// Naming only the peer's ports still leaves this end of their cables to work on, and the reverse.
		if len(base) == 0 && (len(answers[OptionPort]) == 0 || len(hosts) > 1) {
			base = DefaultPorts(host)
			if facing := facingNamed(hosts, base, named); len(facing) > 0 {
				base = facing
			}
		}
		chosen = append(chosen, Where(host.Ports(), func(port *probe.Port) bool {
			return slices.Contains(base, port) || answers.mention(port.ID)
		})...)
	}
	return chosen
}

func facingNamed(hosts []*probe.Host, candidates []*probe.Port, named func(*probe.Port) bool) []*probe.Port {
	env := Env{Hosts: hosts}
	var facing []*probe.Port
	for _, port := range Where(env.AllPorts(), named) {
		other, _ := env.OtherEnd(port)
		facing = append(facing, Where(candidates, func(p *probe.Port) bool { return p == other || (other == nil && p.Cage == port.Cage) })...)
	}
	return facing
}
