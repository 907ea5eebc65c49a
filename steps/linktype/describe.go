package linktype

import (
	"slices"

	"ibwizard/probe"
	"ibwizard/steps"
)

// readCables asks all cards side by side, and each about one port at a time. The answers last for the pass.
func readCables(ports []*probe.Port) {
	var cards []*probe.Card
	for _, port := range ports {
		if !slices.Contains(cards, port.Card) {
			cards = append(cards, port.Card)
		}
	}
	probe.Each(cards, func(card *probe.Card) bool {
		for _, port := range steps.Where(ports, func(port *probe.Port) bool { return port.Card == card }) {
			port.Diagnosis()
			_, _ = port.Cable()
		}
		return true
	})
}

// describeLink says where a link leads, and through what.
func describeLink(env steps.Env, port *probe.Port, result *steps.Result) {
	result.Pass(port, steps.RungCable, "%s", env.Map.Describe(port))
	result.Detail("%s: %s", port.Label(), env.Map.Describe(port))
	if cable, err := port.Cable(); err == nil && cable.Describe(port.Layer) != "" {
		result.Pass(port, steps.RungCable, "%s", cable.Describe(port.Layer))
		result.Detail("%s: the cable is %s", port.Label(), cable.Describe(port.Layer))
	}
	if fec, read := port.FEC(); read && fec.Active != "" && (needsFEC(int(port.Rate.Gbps)) || fec.Set != fecAuto) {
		result.Pass(port, steps.RungCable, "FEC %s", fecName(fec.Active))
		result.Detail("%s: FEC is %s, and is set to %s", port.Label(), fecName(fec.Active), fecName(fec.Set))
	}
}

func describeTemperatures(ports []*probe.Port, result *steps.Result) {
	for _, port := range ports {
		temperature, read := port.Card.Temperature()
		if !read {
			continue
		}
		result.Pass(port, steps.RungCard, "at %.0f C", temperature.Now)
		if temperature.Limit > 0 {
			result.Detail("%s: the chip is at %.0f C, and its limit is %.0f C", port.Card.Label(), temperature.Now, temperature.Limit)
		} else {
			result.Detail("%s: the chip is at %.0f C", port.Card.Label(), temperature.Now)
		}
	}
}

// withCable names the cable in a finding, so that the right one is pulled.
func withCable(finding steps.Finding, port *probe.Port) steps.Finding {
	if cable, err := port.Cable(); err == nil && cable.Describe(port.Layer) != "" {
		return finding.Saw("the cable in %s is %s", port.Label(), cable.Describe(port.Layer))
	}
	return finding
}
