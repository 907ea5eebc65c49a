package linktype

import (
	"regexp"
	"slices"
	"strconv"
	"strings"

	"ibwizard/exec"
	"ibwizard/exec/text"
	"ibwizard/probe"
	"ibwizard/steps"
	"ibwizard/steps/system/networks"
	"ibwizard/steps/system/services"
)

func speedWords(port *probe.Port, speed string) []string {
	switch {
	case speed == auto:
		return []string{"autoneg", "on"}
	case speed == "56000" && port.Card.Model.Family == probe.Mlx5: // it takes this speed only by negotiation
		return []string{"speed", speed, "duplex", "full", "autoneg", "on"}
	}
	return []string{"speed", speed, "duplex", "full", "autoneg", "off"}
}

func setSpeed(port *probe.Port, speed string) exec.Change {
	return exec.Change{
		Title: text.F("set the speed of %s to %s", port.Netdev, speed), Cuts: []string{port.Netdev},
		Saves: []exec.Value{{Subject: port.ID.String(), Key: optionSpeed, Old: speedNow(port), New: speed}},
		Op:    exec.Run(append([]string{"ethtool", "-s", port.Netdev}, speedWords(port, speed)...)...),
		Check: func(output exec.Output) error {
			// Older releases print the refusal and exit 0.
			if output.Failed() != nil || output.LastLine() != "" {
				return text.Errorf("the card does not take that speed: %s", output.LastLine())
			}
			return nil
		},
	}
}

func speedNow(port *probe.Port) string {
	if speeds, err := port.Host().Speeds(port.Netdev); err == nil && speeds.Forced {
		return strconv.Itoa(speeds.Speed)
	}
	return auto
}

// planSpeed keeps the speed through a service of its own, which serves under every network manager.
func planSpeed(port *probe.Port, speed string) (exec.Plan, error) {
	if speed == "" {
		return nil, nil
	}
	if !networks.PlainName(port.Netdev) {
		return nil, steps.BadInput("the interface name %q cannot go into a configuration file", port.Netdev)
	}
	words := speedWords(port, speed)
	task := services.BootTask{What: optionSpeed, Subject: port.ID.String(), Card: port.Card, WaitFor: "/sys/class/net/" + port.Netdev}
	if speed != auto {
		task.Script = exec.Quote(append([]string{"ethtool", "-s", port.Netdev}, words...)...)
	}
	files, err := task.Plan()
	// Without a link the driver shows that a speed is forced, but not which.
	now := speedNow(port)
	if inForce := now == speed || (now == "0" && speed != auto) || (now == auto && slices.Contains(words, "on")); inForce && len(files) == 0 {
		return nil, err
	}
	return append(exec.Plan{setSpeed(port, speed)}, files...), err
}

var ethernetGbps = []int{1, 10, 20, 25, 40, 50, 56, 100, 200, 400, 800}

var speedUnit = regexp.MustCompile(` ?[gm](b|be|bit|bps|b/s|bit/s)?$`)

// parseSpeed gives Mb/s, as ethtool takes it.
func parseSpeed(typed string) (string, error) {
	typed = strings.ToLower(typed)
	number, _ := strconv.Atoi(speedUnit.ReplaceAllString(typed, ""))
	switch {
	case typed == auto:
		return auto, nil
	case slices.Contains(ethernetGbps, number) && !strings.Contains(typed, "m"):
		return strconv.Itoa(number * 1000), nil
	case number%1000 == 0 && slices.Contains(ethernetGbps, number/1000) && !strings.Contains(typed, "g"):
		return strconv.Itoa(number), nil
	}
	return "", text.Errorf("%q is not an Ethernet speed; write 10G, 25G, 40G, 56G, 100G or the like, or auto", typed)
}
