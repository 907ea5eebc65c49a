package ip

import (
	"slices"

	"ibwizard/exec/text"
	"ibwizard/probe"
	"ibwizard/steps"
	"ibwizard/steps/system"
	"ibwizard/steps/system/networks"
)

// Ask implements steps.Step.
func (Step) Ask(env steps.Env, result steps.Result) *steps.Question {
	if !env.Requested || result.Status == steps.Blocked {
		return nil
	}
	// An address that was given as a flag is all that is wanted.
	if question := askAddress(env); question != nil && !optionAddress.Given(env) {
		return question
	}
	configs, _ := wantedConfigs(env)
	if env.Guided {
		return fitMTU(env, configs)
	}
	settled := optionMode.Asked(env) || optionMTU.Asked(env) || optionAddress.Given(env)
	onlyDatagram := slices.ContainsFunc(configs, func(c config) bool { return !c.Port.CanConnect() })
	if settled || onlyDatagram || len(configs) == 0 {
		return nil
	}
	return &steps.Question{
		Option: optionMode.Name, Title: text.T("IPoIB mode"), Help: text.T("Both ends of a cable need the same."), Default: []string{configs[0].Mode},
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
		if settled || !optionAddress.Open(env, port) || port.Link() == nil || port.Link().Master != "" {
			continue
		}
		if env.Guided && !awaitsAddress(port) {
			continue
		}
		question := &steps.Question{
			Option: optionAddress.Name, Port: port, Form: steps.TypeText, Recommended: true,
			Title: text.F("Address for %s (%s)", port.Label(), port.Netdev), Help: text.T("With its prefix length. Leave it empty for none."),
			Accept: func(answer steps.Answer) error {
				_, err := wantedConfigs(optionAddress.With(env, port, answer.Value.(wish)))
				return err
			},
		}
		if address, found := proposal(env, port, configs); found {
			question.Default = []string{address.String()}
		}
		// With several addresses in place, none of them is the obvious one to keep.
		question.Recommended = len(port.Addresses()) == 0 || len(port.Link().Prefixes()) == 1
		if subnet, found := unguessable(env, port, configs); found {
			question.Recommended = false
			question.Help = text.F("A free one in %s, which other hosts on the switch may use too. Leave it empty for none.", subnet)
		}
		return question
	}
	return nil
}

// awaitsAddress is true for a working port that nobody has set up for IP, or left to DHCP.
func awaitsAddress(port *probe.Port) bool {
	forecast, _ := networks.AtBoot(port.Host(), port.Link())
	return port.State == probe.Active && len(port.Addresses()) == 0 && len(port.Children()) == 0 && !forecast.DHCP
}

const jumboMTU = "9000"

// fitMTU recommends large packets only for a cable whose two ends are both being set up. Any other host might not take them.
func fitMTU(env steps.Env, configs []config) *steps.Question {
	isNew := func(port *probe.Port) bool {
		_, planned := findConfig(configs, port)
		forecast, _ := networks.AtBoot(port.Host(), port.Link())
		return planned && awaitsAddress(port) && len(forecast.Addresses) == 0
	}
	for _, c := range configs {
		near, far := c.Port, env.Map.Sure(c.Port)
		cable, _ := env.Map.CableAt(near)
		unasked := optionMode.Open(env, near) && optionMTU.Open(env, near)
		if far == nil || cable.Shared || !unasked || !isNew(near) || !isNew(far) {
			continue
		}
		question := &steps.Question{Port: near, Recommended: true}
		switch {
		case near.Layer == probe.Ethernet:
			question.Option, question.Default = optionMTU.Name, []string{jumboMTU}
		case near.CanConnect() && far.CanConnect():
			question.Option, question.Default = optionMode.Name, []string{system.Connected}
		default:
			continue
		}
		return question
	}
	return nil
}
