package steps

import (
	"fmt"
	"slices"

	"ibwizard/exec/text"
	"ibwizard/probe"
)

// Labels names ports in a sentence.
func Labels(ports []*probe.Port) string {
	labels := make([]string, len(ports))
	for i, port := range ports {
		labels[i] = port.Label()
	}
	return text.List(labels)
}

// PortState is the state that says the most: for a port that is down, the physical one.
func PortState(port *probe.Port) string {
	switch {
	case port.State == "":
		return text.T("state unknown")
	case port.State == probe.Down && port.Physical != "":
		return string(port.State) + " (" + string(port.Physical) + ")"
	}
	return string(port.State)
}

// CardTally writes "2 x ConnectX-3 Pro".
func CardTally(cards []*probe.Card) string {
	var names []string
	counts := map[string]int{}
	for _, card := range cards {
		if counts[card.Model.Name]++; !slices.Contains(names, card.Model.Name) {
			names = append(names, card.Model.Name)
		}
	}
	for i, name := range names {
		if counts[name] > 1 {
			names[i] = fmt.Sprintf("%d x %s", counts[name], name)
		}
	}
	return text.Series(names)
}
