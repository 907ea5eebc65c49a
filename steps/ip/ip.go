// Package ip gives a port's interface an address, and keeps it through the host's own network manager.
package ip

import (
	"context"
	"net/netip"
	"slices"
	"strconv"
	"strings"

	"ibwizard/exec"
	"ibwizard/exec/text"
	"ibwizard/probe"
	"ibwizard/steps"
	"ibwizard/steps/system"
	"ibwizard/steps/system/networks"
)

const (
	optionAddress = "address"
	optionMode    = "ipoib-mode"
	optionMTU     = "mtu"
	optionPKey    = "pkey"
	optionManager = "network-manager"
)

// Step never sets a gateway.
type Step struct{}

// Describe implements steps.Step.
func (Step) Describe() steps.Description {
	managers, spellings := []string{}, map[string][]string{}
	for _, manager := range networks.Managers {
		managers, spellings[manager.Name()] = append(managers, manager.Name()), nil
	}
	spellings["networkmanager"], spellings["networkd"] = []string{"nm", "network-manager"}, []string{"systemd-networkd"}
	return steps.Description{
		Name: "ip", Title: "IP address", Purpose: "Gives the ports addresses that last across reboots. Optional.",
		Optional: true, Triggers: []string{optionAddress},
		Options: []steps.Option{
			{Name: optionAddress, Argument: "[PORT=]ADDRESS", PerPort: true, Parse: parseAddress, Values: []string{automatic},
				Help: "an address such as 10.77.1.1/24, or auto; the peer's end gets the next one"},
			{Name: optionMode, Argument: "[PORT=]MODE", PerPort: true, Values: []string{system.Datagram, system.Connected}, Help: "IPoIB mode: datagram or connected",
				Parse: steps.OneOf(map[string][]string{system.Datagram: {"ud"}, system.Connected: {"cm", "rc"}})},
			{Name: optionMTU, Argument: "[PORT=]MTU", PerPort: true, Parse: steps.Between(576, connectedMTU), Help: "the interface's MTU"},
			{Name: optionPKey, Argument: "[PORT=]PKEY", PerPort: true, Parse: parsePKey, Help: "put the address on a child interface in this partition, such as 0x8002"},
			{Name: optionManager, Argument: "NAME", Values: managers, Parse: steps.OneOf(spellings),
				Help: "keep the address through this manager (default: the one that owns the interface)"},
		},
		Findings: []*steps.Kind{notPersistent, subnetOverlap, notMember, ipoibDown, bridged, mtuCapped, mtuMismatch, subnetMismatch},
	}
}

// Probe implements steps.Step.
func (Step) Probe(_ context.Context, env steps.Env) steps.Result {
	result := steps.Because(steps.Skipped, "no address is set; RDMA needs none")
	var all []string
	for _, port := range env.Ports {
		if _, err := port.Host().Network(); err != nil {
			return steps.Because(steps.Unknown, "the addresses are not known")
		}
		all = append(all, judgePort(env, port, &result)...)
	}
	if len(all) > 0 {
		result.Set(steps.OK, "%s", text.List(all))
	}
	for _, cable := range env.Cables() {
		judgeCable(cable[0], cable[1], &result)
	}
	for _, port := range env.Ports {
		switch asked := env.For(port, optionAddress) != "" || (env.Requested && len(all) == 0); {
		case !asked || result.WaitForDriver(port):
		case env.ModeWillChange(port):
			result.WaitFor(steps.LinkType, "the port mode has yet to change")
		case port.Link() == nil:
			result.WaitFor(steps.Packages, "%s has no interface yet", port.Label())
		}
	}
	if configs, err := wantedConfigs(env); result.Status != steps.Blocked && (err != nil || slices.ContainsFunc(configs, func(c config) bool { return !c.inPlace(&result) })) {
		result.Set(steps.Todo, "an address is to be set")
	}
	return result
}

func judgePort(env steps.Env, port *probe.Port, result *steps.Result) (addresses []string) {
	link := port.Link()
	if link == nil {
		result.Pass(port, steps.RungAddress, "no interface; RDMA needs none")
		return nil
	}
	content := "none; RDMA needs none"
	if link.Master != "" {
		content = text.F("part of %s", link.Master)
	}
	for _, each := range append(port.Children(), *link) {
		if len(each.Prefixes()) == 0 {
			continue
		}
		for _, prefix := range each.Prefixes() {
			addresses = append(addresses, prefix.String())
			judgeAddress(env, port, each, prefix, result)
		}
		content = text.F("%s on %s", strings.Join(addresses, ", "), each.Name)
		result.Detail("%s: %s, %s", port.Label(), content, text.F("%sMTU %s", strings.TrimPrefix(text.F("%s mode, ", port.Host().Value(probe.IPoIBModeFile(each.Name))), " mode, "), strconv.Itoa(each.MTU)))
		if !each.Up && port.Layer == probe.InfiniBand && port.State == probe.Active {
			result.Find(ipoibDown.OnPort(port, "%s has an address, but is down", each.Name))
		}
	}
	judgePartitions(env, port, result)
	judgeBridge(port, result)
	result.Pass(port, steps.RungAddress, "%s", content)
	return addresses
}

func judgeAddress(env steps.Env, port *probe.Port, link exec.Link, prefix netip.Prefix, result *steps.Result) {
	leased := slices.ContainsFunc(link.Addresses, func(a exec.Address) bool { return a.Prefix == prefix && a.Leased })
	if kept, known := networks.Persistent(port.Host(), prefix.Addr()); known && !kept && !leased {
		finding := notPersistent.OnPort(port, "%s on %s will be gone after a reboot", prefix, link.Name).Saw("no network manager's files hold it")
		if link.Name == port.Netdev && len(link.Prefixes()) == 1 {
			finding = finding.Do("`ibwizard run ip` keeps it.")
		} else {
			finding = finding.As(steps.Warning, steps.Warn)
		}
		result.Find(finding)
	}
	name, other, clash := overlap(port.Host(), link.Name, prefix)
	if !clash || slices.ContainsFunc(result.Findings, func(f steps.Finding) bool { return f.Kind == subnetOverlap && f.Concerns(port) }) {
		return
	}
	finding := subnetOverlap.OnPort(port, "%s on %s overlaps %s on %s", prefix, link.Name, other, name)
	if end, _ := env.OtherEnd(port); end != nil && end.Host() == port.Host() && end.Netdev == name {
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

func judgeCable(a, b *probe.Port, result *steps.Result) {
	if a.ID.Host == b.ID.Host || len(a.Addresses()) == 0 || len(b.Addresses()) == 0 {
		return
	}
	twice := slices.ContainsFunc(a.Addresses(), func(p netip.Prefix) bool { return slices.Contains(b.Addresses(), p) })
	if twice || !steps.SharedSubnet(a, b) {
		result.Find(subnetMismatch.OnPort(a, "%s has %s, and %s has %s", a.Label(), a.Addresses()[0], b.Label(), b.Addresses()[0]).
			Also(b).Wanted("two addresses of one subnet"))
	}
	if a.Link() != nil && b.Link() != nil && a.Link().MTU != b.Link().MTU && a.Link().Up && b.Link().Up {
		result.Find(mtuMismatch.OnPort(a, "%s has MTU %d, and %s has %d", a.Label(), a.Link().MTU, b.Label(), b.Link().MTU).Also(b).Wanted("the same at both ends"))
	}
}

// Ask implements steps.Step.
func (Step) Ask(env steps.Env, result steps.Result) *steps.Question {
	if !env.Requested || result.Status == steps.Blocked {
		return nil
	}
	// An address that was given as a flag is all that is wanted.
	if question := askAddress(env); question != nil && !env.Given(optionAddress) {
		return question
	}
	configs, _ := wantedConfigs(env)
	if env.Answers.Asked(optionMode) || env.Answers.Asked(optionMTU) || env.Given(optionAddress) || len(configs) == 0 ||
		slices.ContainsFunc(configs, func(c config) bool { return !c.Port.CanConnect() }) {
		return nil
	}
	return &steps.Question{
		Option: optionMode, Title: text.T("IPoIB mode"), Help: text.T("Both ends of a cable need the same."), Default: []string{configs[0].Mode},
		Choices: []steps.Choice{
			{Value: system.Datagram, Label: text.T("Datagram: MTU 2044, works with every card")},
			{Value: system.Connected, Label: text.T("Connected: MTU 65520, faster TCP on ConnectX-3")},
		},
	}
}

func askAddress(env steps.Env) *steps.Question {
	configs, _ := wantedConfigs(env)
	for _, port := range env.Ports {
		_, settled := findConfig(configs, port)
		if settled || !env.Open(port, optionAddress) || port.Link() == nil || port.Link().Master != "" {
			continue
		}
		question := &steps.Question{
			Option: optionAddress, Port: port, Form: steps.TypeText, Recommended: true,
			Title: text.F("Address for %s (%s)", port.Label(), port.Netdev), Help: text.T("With its prefix length. Leave it empty for none."),
			Check: func(value string) error {
				_, err := wantedConfigs(env.With(port, optionAddress, value))
				return err
			},
		}
		if address, found := proposal(env, port, configs); found {
			question.Default = []string{address.String()}
		}
		// With several addresses in place, none of them is the obvious one to keep.
		question.Recommended = len(port.Addresses()) == 0 || len(port.Link().Prefixes()) == 1
		return question
	}
	return nil
}
