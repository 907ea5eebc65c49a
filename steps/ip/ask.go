package ip

import (
	"slices"

	"ibwizard/exec/text"
	"ibwizard/steps"
	"ibwizard/steps/system"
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
		return question
	}
	return nil
}
