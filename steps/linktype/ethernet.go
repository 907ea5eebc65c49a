package linktype

import (
	"slices"
	"strconv"

	"ibwizard/exec"
	"ibwizard/probe"
	"ibwizard/steps"
	"ibwizard/steps/system"
	"ibwizard/steps/system/packages"
	"ibwizard/steps/system/services"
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
		ports := steps.Where(env.PortsOn(host), isEthernet)
		own, err := dropEthernetTasks(env, host)
		if err != nil {
			return nil, err
		}
		for _, port := range ports {
			speed, speedErr := planSpeed(port, env.For(port, optionSpeed))
			if len(speed) > 0 && !host.Has("ethtool") {
				return system.Install(env, host, packages.Ethtool)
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

// dropEthernetTasks is for ports that become InfiniBand: at each boot, a task would hold the network up to wait for the old interface.
func dropEthernetTasks(env steps.Env, host *probe.Host) (exec.Plan, error) {
	var plan exec.Plan
	for _, port := range steps.Where(host.Ports(), func(port *probe.Port) bool { return wantedMode(env, port) == probe.ModeIB }) {
		for _, what := range []string{optionSpeed, optionRoCE} {
			removal, err := services.BootTask{What: what, Subject: port.ID.String(), Card: port.Card}.Plan()
			if err != nil {
				return nil, err
			}
			plan = append(plan, removal...)
		}
	}
	return plan, nil
}

// speedChanges is what --speed will cut, once the plans before it have run.
func speedChanges(env steps.Env) exec.Plan {
	var plan exec.Plan
	for _, port := range steps.Where(env.Ports, isEthernet) {
		own, _ := planSpeed(port, env.For(port, optionSpeed)) // an error comes again in its turn
		plan = append(plan, own.On(port.ID.Host)...)
	}
	return plan
}

func isEthernet(port *probe.Port) bool { return port.Layer == probe.Ethernet && port.Link() != nil }

func undoSpeeds(undoing steps.Undoing) exec.Plan {
	var plan exec.Plan
	for _, port := range steps.Where(undoing.Host.Ports(), isEthernet) {
		if saved, found := undoing.Entry.Value(port.ID.String(), optionSpeed); found && saved.Old != "0" && saved.Old != speedNow(port) {
			plan = append(plan, setSpeed(port, saved.Old))
		}
	}
	return plan
}

// undoEthernet runs once, since a speed does not read back without a link.
func undoEthernet(env steps.Env, undoing steps.Undoing) exec.Plan {
	const mark = "ethernet undone"
	if env.Notes.Marked(mark) {
		return nil
	}
	plan := undoSpeeds(undoing)
	for _, port := range steps.Where(undoing.Host.Ports(), isEthernet) {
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
