package linktype

import (
	"slices"

	"ibwizard/exec/text"
	"ibwizard/probe"
	"ibwizard/steps"
	"ibwizard/steps/system"
)

// Ask implements steps.Step.
func (Step) Ask(env steps.Env, result steps.Result) *steps.Question {
	needsChoice := env.Requested || (env.Doctor && result.Has(modeMismatch))
	if optionMode.Asked(env) || !needsChoice {
		return system.AskReset(env, result)
	}
	return askMode(env, result, steps.Where(env.Ports, func(port *probe.Port) bool { return port.Device != "" }))
}

// Opening implements steps.Opener. A port that has no RDMA device yet will get one from the earlier steps.
func (Step) Opening(env steps.Env, result steps.Result) *steps.Question {
	question := askMode(env, result, env.Ports)
	if question == nil || optionMode.Given(env) {
		return nil
	}
	question.Title = text.T("Which mode should the link run in?")
	return question
}

func askMode(env steps.Env, result steps.Result, ports []*probe.Port) *steps.Question {
	ports = steps.Where(ports, func(port *probe.Port) bool { return !hasOneProtocol(port.Card) && port.Card.Flashable() })
	if len(ports) == 0 || optionSpeed.Asked(env) || optionFEC.Asked(env) || optionRoCE.Asked(env) {
		return nil
	}
	question := &steps.Question{
		Option: optionMode.Name, Title: text.F("Mode for %s", steps.Labels(ports)), Help: text.T("Both ends of a cable need the same."),
		Choices: []steps.Choice{
			{Value: "ib", Label: text.T("InfiniBand: the fastest, for RDMA and storage")},
			{Value: "eth", Label: text.T("Ethernet: for bridges, VMs and Ethernet switches")},
		},
		Default: []string{"ib"},
	}
	if !slices.ContainsFunc(ports, func(port *probe.Port) bool { return port.ModeFile() == "" }) {
		question.Choices = append(question.Choices, steps.Choice{Value: "auto", Label: text.T("Auto: follow whatever the far end speaks")})
	}
	if !result.Has(modeMismatch) && ports[0].Mode() != "" {
		question.Choices = append(question.Choices, steps.Choice{Label: text.F("Keep it as it is: %s", ports[0].Mode().Name())})
	}
	if slices.ContainsFunc(ports, (*probe.Port).Linked) && !result.Has(modeMismatch) {
		question.Default = []string{""}
	}
	return question
}
