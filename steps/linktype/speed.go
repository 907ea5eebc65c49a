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
)

// speed is in Mb/s, as ethtool takes it. As an answer, zero is none.
type speed int

const (
	negotiated speed = -1
	// forcedToUnknown is a speed that is forced, where the driver does not say which.
	forcedToUnknown speed = 0
)

// String is the spelling in flags and in the journal.
func (s speed) String() string {
	if s == negotiated {
		return "auto"
	}
	return strconv.Itoa(int(s))
}

func savedSpeed(value string) speed {
	if value == negotiated.String() {
		return negotiated
	}
	mbps, _ := strconv.Atoi(value) // what cannot be read counts as unknown
	return speed(mbps)
}

func (s speed) describe(port *probe.Port) string {
	switch s {
	case negotiated:
		return text.F("%s negotiates", port.Label())
	case forcedToUnknown:
		return text.F("%s has a forced speed", port.Label())
	}
	return text.F("%s is forced to %s", port.Label(), probe.Rate{Gbps: float64(s) / 1000})
}

func speedWords(port *probe.Port, wanted speed) []string {
	switch {
	case wanted == negotiated:
		return []string{"autoneg", "on"}
	case wanted == 56000 && port.Card.Model.Family == probe.Mlx5: // it takes this speed only by negotiation
		return []string{"speed", wanted.String(), "duplex", "full", "autoneg", "on"}
	}
	return []string{"speed", wanted.String(), "duplex", "full", "autoneg", "off"}
}

func setSpeed(port *probe.Port, wanted speed) exec.Change {
	return exec.Change{
		Title: text.F("set the speed of %s to %s", port.Netdev, wanted), Cuts: netdevsOnCable(port),
		Saves: []exec.Value{{Subject: port.ID.String(), Key: keySpeed, Old: speedNow(port).String(), New: wanted.String()}},
		Op:    exec.Run(append([]string{"ethtool", "-s", port.Netdev}, speedWords(port, wanted)...)...),
		Check: func(output exec.Output) error {
			// Older releases print the refusal and exit 0.
			if output.Failed() != nil || output.LastLine() != "" {
				return text.Errorf("the card does not take that speed: %s", output.LastLine())
			}
			return nil
		},
	}
}

func speedNow(port *probe.Port) speed {
	if setting := port.SpeedSetting(); setting.Forced {
		return speed(setting.Mbps)
	}
	return negotiated
}

// speedsClash reports settings that keep two ends from a link. A ConnectX-3 still negotiates the speed that it is held to.
func speedsClash(here, there probe.SpeedSetting) bool {
	common := slices.ContainsFunc(here.Negotiable, func(mbps int) bool { return slices.Contains(there.Negotiable, mbps) })
	alike := here.Forced == there.Forced && here.Mbps == there.Mbps && (!here.Forced || here.Mbps != 0)
	return !common && !alike
}

func planSpeed(port *probe.Port, wanted speed) (exec.Plan, error) {
	if wanted == 0 {
		return nil, nil
	}
	if err := checkSpeed(port, wanted); err != nil {
		return nil, err
	}
	words := speedWords(port, wanted)
	var command []string
	if wanted != negotiated {
		command = append([]string{"ethtool", "-s", port.Netdev}, words...)
	}
	files, err := keepForBoot(port, keySpeed, command)
	if err != nil {
		return nil, err
	}
	now := speedNow(port)
	mayBeForced := now == forcedToUnknown && wanted != negotiated
	if inForce := now == wanted || mayBeForced || (now == negotiated && slices.Contains(words, "on")); inForce && len(files) == 0 {
		return nil, nil
	}
	return append(exec.Plan{setSpeed(port, wanted)}, files...), nil
}

// checkSpeed leaves it to the driver where that does not list its speeds.
func checkSpeed(port *probe.Port, wanted speed) error {
	speeds, _ := port.Host().Speeds(port.Netdev)
	if wanted == negotiated || len(speeds.Supported) == 0 || slices.Contains(speeds.Supported, int(wanted)) {
		return nil
	}
	var rates []string
	for _, mbps := range speeds.Supported {
		rates = append(rates, probe.Rate{Gbps: float64(mbps) / 1000}.String())
	}
	return steps.BadInput("%s cannot do %s; it has %s", port.Label(), probe.Rate{Gbps: float64(wanted) / 1000}, text.List(rates))
}

var ethernetGbps = []int{1, 10, 20, 25, 40, 50, 56, 100, 200, 400, 800}

var speedUnit = regexp.MustCompile(` ?[gm](b|be|bit|bps|b/s|bit/s)?$`)

// parseSpeed takes Gb/s or Mb/s, with or without the unit.
func parseSpeed(typed string) (speed, error) {
	typed = strings.ToLower(typed)
	number, _ := strconv.Atoi(speedUnit.ReplaceAllString(typed, ""))
	switch {
	case typed == negotiated.String():
		return negotiated, nil
	case slices.Contains(ethernetGbps, number) && !strings.Contains(typed, "m"):
		return speed(number * 1000), nil
	case number%1000 == 0 && slices.Contains(ethernetGbps, number/1000) && !strings.Contains(typed, "g"):
		return speed(number), nil
	}
	return 0, text.Errorf("%q is not an Ethernet speed; write 10G, 25G, 40G, 56G, 100G or the like, or auto", typed)
}
