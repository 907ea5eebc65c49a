package linktype

import (
	"fmt"
	"path"
	"slices"
	"strconv"

	"ibwizard/exec"
	"ibwizard/probe"
	"ibwizard/steps"
	"ibwizard/steps/system"
)

// Validate implements steps.Validator.
func (Step) Validate(env steps.Env) error {
	for _, option := range []string{optionSpeed, optionRoCE} {
		given := steps.Where(env.Ports, func(port *probe.Port) bool { return env.For(port, option) != "" })
		wrong := steps.Where(given, func(port *probe.Port) bool { return wantedOrNow(env, port) == probe.ModeIB })
		if len(wrong) > 0 && (len(wrong) == len(given) || env.Answers.Bare(option) == "") {
			return steps.BadInput("--%s is for Ethernet, and %s is InfiniBand; add --link-type eth", option, wrong[0].Label())
		}
	}
	return nil
}

func ethernetPending(env steps.Env) bool {
	plan, err := planEthernet(env)
	return len(plan) > 0 || err != nil
}

func planEthernet(env steps.Env) (exec.Plan, error) {
	var plan exec.Plan
	for _, host := range env.Hosts {
		ports := steps.Where(env.PortsOn(host), func(port *probe.Port) bool { return port.Layer == probe.Ethernet && port.Link() != nil })
		var own exec.Plan
		for _, port := range ports {
			speed, speedErr := planSpeed(port, env.For(port, optionSpeed))
			if len(speed) > 0 && !host.Has("ethtool") {
				return system.Install(env, host, system.Ethtool)
			}
			if speedErr != nil {
				return nil, speedErr
			}
			version, _ := strconv.Atoi(env.For(port, optionRoCE))
			roce, err := planRoCE(port, version)
			if err != nil {
				return nil, err
			}
			own = slices.Concat(own, speed, roce)
		}
		plan = append(plan, own.On(host.Name())...)
	}
	return plan, nil
}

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
		Title: "set the speed of " + port.Netdev + " to " + speed, Cuts: []string{port.Netdev},
		Op: exec.Run(append([]string{"ethtool", "-s", port.Netdev}, speedWords(port, speed)...)...),
		Check: func(output exec.Output) error {
			// Older releases print the refusal and exit 0.
			if output.Failed() != nil || output.LastLine() != "" {
				return fmt.Errorf("the card does not take that speed: %s", output.LastLine())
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
	if !system.PlainName(port.Netdev) {
		return nil, steps.BadInput("the interface name %q cannot go into a configuration file", port.Netdev)
	}
	words := speedWords(port, speed)
	task := system.BootTask{What: optionSpeed, Subject: port.ID.String(), Card: port.Card, WaitFor: "/sys/class/net/" + port.Netdev}
	if speed != auto {
		task.Script = exec.Quote(append([]string{"ethtool", "-s", port.Netdev}, words...)...)
	}
	files, err := task.Plan()
	// Without a link the driver shows that a speed is forced, but not which.
	now := speedNow(port)
	if inForce := now == speed || (now == "0" && speed != auto) || (now == auto && slices.Contains(words, "on")); inForce && len(files) == 0 {
		return nil, err
	}
	change := setSpeed(port, speed)
	change.Saves = []exec.Value{{Subject: port.ID.String(), Key: optionSpeed, Old: now, New: speed}}
	return append(exec.Plan{change}, files...), err
}

func setRoCE(port *probe.Port, version int) exec.Plan {
	var plan exec.Plan
	if !port.Host().Exists(port.RoCEModeFile()) {
		plan = append(exec.Do("load rdma_cm", "modprobe", "rdma_cm"),
			exec.Do("open the settings of "+port.Device, "mkdir", "-p", path.Join(probe.RoCEConfig, port.Device))...)
	}
	return append(plan, exec.Change{
		Title: fmt.Sprintf("make RoCE v%d the default on %s", version, port.Label()),
		Op:    exec.SetAttribute{Path: port.RoCEModeFile(), Value: probe.RoCEModes[version]},
		Saves: []exec.Value{{Subject: port.ID.String(), Key: optionRoCE, Old: strconv.Itoa(port.DefaultRoCE()), New: strconv.Itoa(version)}},
	})
}

func planRoCE(port *probe.Port, version int) (exec.Plan, error) {
	if version == 0 || port.Device == "" {
		return nil, nil
	}
	if newest := port.NewestRoCE(); newest != 0 && version > newest {
		return nil, steps.Refuse("roce-unsupported", "the %s at %s has only RoCE v%d", port.Card.Model.Name, port.Label(), newest)
	}
	// The device's name depends on udev's rules, so the task looks it up, once they have run.
	devices := port.Function().Dir() + "/infiniband"
	files, err := system.BootTask{
		What: optionRoCE, Subject: port.ID.String(), Card: port.Card, WaitFor: devices + "/*",
		Script: fmt.Sprintf(`udevadm settle || true; modprobe rdma_cm; cd %s; d=`+"`ls %s`"+`; mkdir -p $d; echo "%s" > $d/ports/%d/default_roce_mode`,
			probe.RoCEConfig, devices, probe.RoCEModes[version], port.ID.Number),
	}.Plan()
	if port.Host().Value(port.RoCEModeFile()) == probe.RoCEModes[version] {
		return files, err
	}
	return append(setRoCE(port, version), files...), err
}

func undoEthernet(env steps.Env, undoing steps.Undoing) exec.Plan {
	const mark = "ethernet undone"
	var plan exec.Plan
	for _, port := range steps.Where(undoing.Host.Ports(), func(port *probe.Port) bool { return port.Layer == probe.Ethernet && !env.Notes.Marked(mark) }) {
		if saved, found := undoing.Entry.Value(port.ID.String(), optionSpeed); found && saved.Old != "0" && saved.Old != speedNow(port) {
			plan = append(plan, setSpeed(port, saved.Old))
		}
		saved, _ := undoing.Entry.Value(port.ID.String(), optionRoCE)
		if old, _ := strconv.Atoi(saved.Old); (old == 1 || old == 2) && old != port.DefaultRoCE() {
			plan = append(plan, setRoCE(port, old)...)
		}
	}
	if len(plan) > 0 {
		env.Notes.MarkAfter(&plan[len(plan)-1], mark)
	}
	return plan
}
