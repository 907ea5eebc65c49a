package answers

import (
	"path"
	"slices"
	"strconv"
	"strings"

	"ibwizard/exec/text"
	"ibwizard/probe"
	"ibwizard/steps"
)

// FindPorts resolves what a person calls a port or a card.
func FindPorts(hosts []*probe.Host, name string) ([]*probe.Port, error) {
	name = steps.Tidy(name)
	if found := portsOf(splitHost(hosts, name)); len(found) > 0 {
		return found, nil
	}
	if card := bridgeCalled(splitHost(hosts, name)); card != nil {
		return nil, steps.BadInput("%s is the NVLink bridge, which belongs to NVIDIA's fabric manager", card.Label())
	}
	var known []string
	for _, host := range hosts {
		for _, port := range host.Ports() {
			known = append(known, port.Label())
		}
	}
	if len(known) == 0 {
		return nil, steps.BadInput("there is no port %q: no usable ConnectX card was found", name)
	}
	return nil, steps.BadInput("there is no port %q; there is %s", name, text.List(known))
}

func bridgeCalled(host *probe.Host, name string) *probe.Card {
	name, _, _ = strings.Cut(name, "/")
	isCalled := func(f probe.Function) bool {
		return name != "" && slices.Contains([]string{f.PCI, probe.ShortName("", f.PCI), f.Device}, name)
	}
	return steps.First(host.Cards(), func(card *probe.Card) bool { return card.NVLinkBridge && slices.ContainsFunc(card.Functions, isCalled) })
}

// splitHost takes HOST: off a name. Where two hosts are called alike, the later is meant, since this host needs no name.
func splitHost(hosts []*probe.Host, name string) (host *probe.Host, rest string) {
	for _, host := range slices.Backward(hosts) {
		for _, prefix := range []string{host.Name(), host.Hostname()} {
			if rest, found := strings.CutPrefix(name, prefix+":"); found && prefix != "" {
				return host, rest
			}
		}
	}
	return hosts[0], name
}

func portsOf(host *probe.Host, name string) []*probe.Port {
	// One name can be both an interface and a device with two ports. The narrower reading is the safer one.
	if found := steps.Where(host.Ports(), func(port *probe.Port) bool { return port.Netdev == name && name != "" }); len(found) > 0 {
		return found
	}
	if base := path.Base(name); strings.HasPrefix(base, "mt") {
		for _, node := range host.MSTNodes() {
			if path.Base(node.Path) == base {
				name = node.PCI
			}
		}
	}
	found := steps.Where(host.Ports(), func(port *probe.Port) bool {
		for _, device := range []string{port.ID.PCI, strings.TrimPrefix(port.ID.PCI, "0000:"), port.Device} {
			for _, suffix := range []string{"", "/" + strconv.Itoa(port.ID.Number), ":" + strconv.Itoa(port.ID.Number)} {
				if device != "" && strings.EqualFold(name, device+suffix) {
					return true
				}
			}
		}
		return false
	})
	if len(found) > 0 {
		return found
	}
	return steps.Where(host.Ports(), func(port *probe.Port) bool { return slices.Contains(bondNames(port), name) })
}

// bondNames are those of a port's bond, and of the members that the card shows as this one port.
func bondNames(port *probe.Port) []string {
	bond, bonded := port.Bond()
	if !bonded {
		return nil
	}
	names := []string{bond.Name}
	for _, function := range steps.Where(port.Card.Functions, func(f probe.Function) bool { return f.Absorbed }) {
		names = append(names, function.PCI, probe.ShortName("", function.PCI))
		for _, member := range bond.Members {
			names = append(names, member.Name)
		}
	}
	return names
}

// WithLastingNames rewrites every name of a port as its id, since the other names change along the way.
func WithLastingNames(typed steps.Sheet, options []steps.Option, hosts []*probe.Host) (steps.Sheet, error) {
	sheet := typed.Over(nil)
	for _, option := range steps.Where(options, func(o steps.Option) bool { return o.PerPort && typed.Asked(o.Name) }) {
		sheet[option.Name] = nil
		for _, answer := range typed[option.Name] {
			own, err := forEachPort(answer, hosts)
			if err != nil {
				return nil, err
			}
			for _, each := range own {
				if err := add(sheet, option, each); err != nil {
					return nil, steps.BadInput("--%s: %v", option.Name, err)
				}
			}
		}
	}
	var names []string
	for _, name := range steps.NamedPorts.All(typed) {
		ports, err := FindPorts(hosts, name)
		if err != nil {
			return nil, err
		}
		// A card's own name stays beside its ports': it asks for no link on an empty one.
		if len(ports) > 1 {
			names = append(names, ports[0].ID.Function())
		}
		for _, port := range ports {
			names = append(names, port.ID.Qualified())
		}
	}
	return steps.NamedPorts.Is(names...).Over(sheet), nil
}

// forEachPort repeats an answer that names a card for each of its ports.
func forEachPort(answer steps.Answer, hosts []*probe.Host) ([]steps.Answer, error) {
	if answer.Port == "" {
		return []steps.Answer{answer}, nil
	}
	ports, err := FindPorts(hosts, answer.Port)
	var own []steps.Answer
	for _, port := range ports {
		own = append(own, steps.Answer{Port: port.ID.Qualified(), Value: answer.Value})
	}
	return own, err
}
