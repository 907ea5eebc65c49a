package linktype

import (
	"strings"

	"ibwizard/exec"
	"ibwizard/exec/text"
	"ibwizard/probe"
	"ibwizard/steps"
)

const fecAuto = "auto"

var parseFEC = steps.OneOf(map[string][]string{
	fecAuto: nil, "off": {"none"}, "rs": {"rs-fec", "cl91"}, "baser": {"base-r", "fc", "fc-fec", "firecode", "cl74"}, "llrs": nil,
})

func fecName(encoding string) string {
	if encoding == fecAuto || encoding == "off" {
		return encoding
	}
	return strings.Replace(strings.ToUpper(encoding), "BASER", "BASE-R", 1)
}

// checkFEC refuses before anything is changed, the mode included.
func checkFEC(env steps.Env) error {
	for _, port := range env.Ports {
		wanted := optionFEC.For(env, port)
		if wanted != "" && wanted != fecAuto && port.Card.Model.Family == probe.Mlx4 && wantedOrNow(env, port) != probe.ModeIB {
			return steps.Refuse("fec-unsupported", "the %s at %s has no FEC setting", port.Card.Model.Name, port.Label())
		}
	}
	return nil
}

func fecCommand(port *probe.Port, encoding string) []string {
	return []string{"ethtool", "--set-fec", port.Netdev, "encoding", encoding}
}

func setFEC(port *probe.Port, encoding string) exec.Change {
	now, _ := port.FEC()
	return exec.Change{
		Title: text.F("set the FEC of %s to %s", port.Netdev, fecName(encoding)), Cuts: netdevsOnCable(port),
		Saves: []exec.Value{{Subject: port.ID.String(), Key: keyFEC, Old: now.Set, New: encoding}},
		Op:    exec.Run(fecCommand(port, encoding)...),
		Check: func(output exec.Output) error {
			if output.Failed() != nil {
				return text.Errorf("the card does not take that FEC: %s", output.LastLine())
			}
			return nil
		},
	}
}

func planFEC(port *probe.Port, wanted string) (exec.Plan, error) {
	if wanted == "" {
		return nil, nil
	}
	var command []string
	if wanted != fecAuto {
		command = fecCommand(port, wanted)
	}
	files, err := keepForBoot(port, keyFEC, command)
	switch now, read := port.FEC(); {
	case err != nil:
		return nil, err
	case !read && wanted != fecAuto:
		return nil, steps.Refuse("fec-unsupported", "the driver shows no FEC setting for %s", port.Netdev)
	case !read || now.Set == wanted:
		return files, nil
	}
	return append(exec.Plan{setFEC(port, wanted)}, files...), nil
}

func undoFEC(undoing steps.Undoing, port *probe.Port) exec.Plan {
	saved, found := undoing.Entry.Value(port.ID.String(), keyFEC)
	if !found {
		return nil
	}
	old, err := parseFEC(saved.Old)
	if now, read := port.FEC(); err != nil || !read || now.Set == old {
		return nil
	}
	return exec.Plan{setFEC(port, old)}
}

// needsFEC reports a speed whose lanes run at 25G or more. 40G is four lanes of 10G.
func needsFEC(gbps int) bool { return gbps >= 25 && gbps != 40 }

// mayNeedFEC is true for a port without a link, unless its card, its cable or its forced speed is too slow for FEC.
func mayNeedFEC(port *probe.Port) bool {
	cable, _ := port.Cable()
	slow := func(gbps int) bool { return gbps > 0 && !needsFEC(gbps) }
	return port.Layer == probe.Ethernet && port.Card.Model.Family == probe.Mlx5 &&
		!slow(cable.EthernetGbps) && !slow(port.SpeedSetting().Mbps/1000)
}
