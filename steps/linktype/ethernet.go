package linktype

import (
	"cmp"
	"slices"
	"strconv"

	"ibwizard/exec"
	"ibwizard/probe"
	"ibwizard/steps"
	"ibwizard/steps/system"
	"ibwizard/steps/system/networks"
	"ibwizard/steps/system/packages"
	"ibwizard/steps/system/services"
)

// Validate implements steps.Validator.
func (Step) Validate(env steps.Env) error {
	return cmp.Or(checkForEthernet(env, optionSpeed), checkForEthernet(env, optionFEC), checkForEthernet(env, optionRoCE),
		checkFEC(env), checkTwinsAgree(env, optionSpeed), checkTwinsAgree(env, optionFEC))
}

// portsGiven lists the chosen ports that have an answer to an option.
func portsGiven[T comparable](env steps.Env, option steps.Key[T]) []*probe.Port {
	var none T
	return steps.Where(env.Ports, func(port *probe.Port) bool { return option.For(env, port) != none })
}

// checkForEthernet lets an answer for all ports pass over InfiniBand ones, as long as it applies to some port.
func checkForEthernet[T comparable](env steps.Env, option steps.Key[T]) error {
	var none T
	given := portsGiven(env, option)
	wrong := steps.Where(given, func(port *probe.Port) bool { return wantedOrNow(env, port) == probe.ModeIB })
	if len(wrong) > 0 && (len(wrong) == len(given) || option.Get(env) == none) {
		return steps.BadInput("--%s is for Ethernet, and %s is InfiniBand; add --link-type eth", option.Name, wrong[0].Label())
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
			forcing, speedErr := planSignal(env, port)
			if len(forcing) > 0 && !host.Has("ethtool") {
				return system.Install(env, host, packages.Ethtool)
			}
			if speedErr != nil {
				return nil, speedErr
			}
			roce, err := planRoCE(port, optionRoCE.For(env, port))
			if err != nil {
				return nil, err
			}
			own = slices.Concat(own, forcing, roce)
		}
		plan = append(plan, own.On(host.Name())...)
	}
	return plan, nil
}

// planSignal plans what ethtool sets. Each of these takes the link down for a moment.
func planSignal(env steps.Env, port *probe.Port) (exec.Plan, error) {
	speed, speedErr := planSpeed(port, optionSpeed.For(env, port))
	fec, fecErr := planFEC(port, optionFEC.For(env, port))
	return append(speed, fec...), cmp.Or(speedErr, fecErr)
}

// keepForBoot runs a command from a service of its own, which serves under every network manager. No command removes it.
func keepForBoot(port *probe.Port, what string, command []string) (exec.Plan, error) {
	if !networks.PlainName(port.Netdev) {
		return nil, steps.BadInput("the interface name %q cannot go into a configuration file", port.Netdev)
	}
	return services.BootTask{
		What: what, Subject: port.ID.String(), Card: port.Card, WaitFor: "/sys/class/net/" + port.Netdev, Script: exec.Quote(command...),
	}.Plan()
}

// dropEthernetTasks is for ports that become InfiniBand: at each boot, a task would hold the network up to wait for the old interface.
func dropEthernetTasks(env steps.Env, host *probe.Host) (exec.Plan, error) {
	var plan exec.Plan
	for _, port := range steps.Where(host.Ports(), func(port *probe.Port) bool { return wantedMode(env, port) == probe.ModeIB }) {
		for _, what := range []string{keySpeed, keyFEC, keyRoCE} {
			removal, err := services.BootTask{What: what, Subject: port.ID.String(), Card: port.Card}.Plan()
			if err != nil {
				return nil, err
			}
			plan = append(plan, removal...)
		}
	}
	return plan, nil
}

// speedChanges is what --speed and --fec will cut, once the plans before it have run.
func speedChanges(env steps.Env) exec.Plan {
	var plan exec.Plan
	for _, port := range steps.Where(env.Ports, isEthernet) {
		own, _ := planSignal(env, port) // an error comes again in its turn
		plan = append(plan, own.On(port.ID.Host)...)
	}
	return plan
}

func isEthernet(port *probe.Port) bool { return port.Layer == probe.Ethernet && port.Link() != nil }

func undoSpeeds(undoing steps.Undoing) exec.Plan {
	var plan exec.Plan
	for _, port := range steps.Where(undoing.Host.Ports(), isEthernet) {
		saved, _ := undoing.Entry.Value(port.ID.String(), keySpeed)
		if old := savedSpeed(saved.Old); old != forcedToUnknown && old != speedNow(port) {
			plan = append(plan, setSpeed(port, old))
		}
		plan = append(plan, undoFEC(undoing, port)...)
	}
	return plan
}

// undoEthernet runs once, since a speed does not read back without a link.
func undoEthernet(env steps.Env, undoing steps.Undoing) exec.Plan {
	done := steps.Noted[progress](env)
	if done.ethernetUndone {
		return nil
	}
	plan := undoSpeeds(undoing)
	for _, port := range steps.Where(undoing.Host.Ports(), isEthernet) {
		saved, _ := undoing.Entry.Value(port.ID.String(), keyRoCE)
		if old, _ := strconv.Atoi(saved.Old); (old == 1 || old == 2) && old != port.DefaultRoCE() {
			plan = append(plan, setRoCE(port, old)...)
		}
	}
	return plan.Then(func() { done.ethernetUndone = true })
}
