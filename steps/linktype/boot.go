package linktype

import (
	"fmt"
	"regexp"
	"slices"

	"ibwizard/probe"
	"ibwizard/steps"
	"ibwizard/steps/system/services"
)

// bootTask keeps a ConnectX-3's modes where no tool can store them in the card.
func bootTask(card *probe.Card, modes map[int]probe.Mode) services.BootTask {
	task := services.BootTask{What: "mode", Subject: card.PCI, Card: card, WaitFor: card.Dir() + "/mlx4_port1"}
	for _, port := range inSwitchOrder(card.Ports, func(port *probe.Port) probe.Mode { return modes[port.ID.Number] }) {
		task.Script += fmt.Sprintf("echo %s > %s || true; ", modes[port.ID.Number], port.ModeFile())
	}
	return task
}

var keptMode = regexp.MustCompile(`echo (ib|eth|auto) > \S+/mlx4_port([12])`)

func bootModes(card *probe.Card) map[int]probe.Mode {
	modes := map[int]probe.Mode{}
	text, _ := card.Host.Text(bootTask(card, nil).Path())
	for _, match := range keptMode.FindAllStringSubmatch(text, -1) {
		modes[int(match[2][0]-'0')] = probe.Mode(match[1])
	}
	return modes
}

// inSwitchOrder lists the ports that have a target, so that the card never passes through Ethernet beside InfiniBand.
func inSwitchOrder(ports []*probe.Port, target func(*probe.Port) probe.Mode) []*probe.Port {
	ordered := steps.Where(ports, func(port *probe.Port) bool { return target(port) != "" })
	if len(ordered) > 0 && target(ordered[0]) == probe.ModeEth {
		slices.Reverse(ordered)
	}
	return ordered
}
