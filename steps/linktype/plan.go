package linktype

import (
	"context"
	"errors"
	"slices"
	"strconv"
	"time"

	"ibwizard/exec"
	"ibwizard/exec/text"
	"ibwizard/probe"
	"ibwizard/steps"
	"ibwizard/steps/system"
	"ibwizard/steps/system/links"
)

// The journal's keys.
const (
	keyMode   = "mode"
	keyStored = "stored-mode"
)

// Plan implements steps.Step. Modes come first, since a switch renames the interfaces that the rest works on.
func (Step) Plan(_ context.Context, env steps.Env, result steps.Result) (exec.Plan, error) {
	plan, err := nextPlan(env, result)
	return plan.Before(speedChanges(env)), err
}

func nextPlan(env steps.Env, result steps.Result) (exec.Plan, error) {
	var plan exec.Plan
	for _, card := range env.Cards() {
		ready := steps.Where(card.Ports, func(port *probe.Port) bool { return port.State != "" && wantedMode(env, port) != "" })
		own, err := planModes(env, card, probe.Each(ready, func(port *probe.Port) mode { return readMode(env, port) }))
		if err != nil {
			return nil, err
		}
		plan = append(plan, own.Before(system.ForeseeReset(env, card))...)
	}
	if len(plan) > 0 {
		return awaitLink(env, plan), nil
	}
	if plan = system.PlanReset(env, result, startsAsItIs); len(plan) > 0 {
		return plan, nil
	}
	if plan = afterSensing(env); len(plan) > 0 {
		return plan, nil
	}
	if slices.ContainsFunc(result.Findings, func(f steps.Finding) bool { return f.Kind == modeMismatch || f.Kind == modeUnsupported }) {
		return nil, nil
	}
	plan, err := planPorts(env, result)
	if err != nil || len(plan) > 0 {
		return awaitLink(env, plan), err
	}
	plan, err = planEthernet(env)
	return awaitLink(env, plan), err
}

// startsAsItIs reports a port whose mode a restart of the card does not change.
func startsAsItIs(port *probe.Port) bool {
	stored, _ := port.StoredMode()
	return stored == port.Mode()
}

// afterSensing gives ports that were set to auto what they had, now that it is known which protocol they speak.
func afterSensing(env steps.Env) exec.Plan {
	const mark = "sensed"
	var plan exec.Plan
	for _, host := range env.Hosts {
		entry := env.Notes.Journal(host)
		toAuto := func(saved exec.Value) bool { return saved.Key == keyMode && saved.New == auto }
		if slices.ContainsFunc(entry.Values, toAuto) && !env.Notes.Marked(mark) {
			plan = append(plan, system.BringBack(host, entry).On(host.Name())...)
		}
	}
	if len(plan) > 0 {
		env.Notes.MarkAfter(&plan[len(plan)-1], mark)
	}
	return plan
}

// awaitLink gives links time to train after a plan that has disturbed them.
func awaitLink(env steps.Env, plan exec.Plan) exec.Plan {
	disturbs := slices.ContainsFunc(plan, func(change exec.Change) bool {
		_, netlink := change.Op.(exec.Netlink)
		return netlink || len(change.Cuts) > 0
	})
	if !disturbs {
		return plan
	}
	plan[len(plan)-1].Until = &exec.Wait{For: text.T("a link"), Limit: 20 * time.Second, Optional: true, Done: func(context.Context) bool {
		now := probe.Each(env.Ports, (*probe.Port).Again)
		if slices.ContainsFunc(now, func(port *probe.Port) bool { return port.State == "" }) {
			return false
		}
		// An interface that is down gets its link in the next round.
		return slices.ContainsFunc(now, (*probe.Port).Linked) || slices.ContainsFunc(now, isDown)
	}}
	return plan
}

func planModes(env steps.Env, card *probe.Card, modes []mode) (exec.Plan, error) {
	switching := map[*probe.Port]probe.Mode{}
	for _, m := range steps.Where(modes, mode.needsSwitch) {
		switching[m.port] = m.wanted
	}
	plan := planSwitch(env, card, switching)
	storing := steps.Where(modes, mode.needsStoring)
	if len(storing) == 0 {
		return plan, nil
	}
	kept := bootModes(card)
	if storing[0].unstored != nil {
		for _, m := range storing {
			kept[m.port.ID.Number] = m.wanted
		}
		task, err := bootTask(card, kept).Plan()
		if len(task) > 0 {
			task[0].Note = text.F("The card cannot store the mode (%s), so a service sets it at each boot.", storing[0].unstored.Error())
		}
		return append(plan, task...), err
	}
	targets := map[*probe.Port]probe.Mode{}
	for _, m := range storing {
		targets[m.port] = m.wanted
		delete(kept, m.port.ID.Number)
	}
	task, err := bootTask(card, kept).Plan()
	return slices.Concat(plan, planStore(card, targets), task), err
}

func planSwitch(env steps.Env, card *probe.Card, targets map[*probe.Port]probe.Mode) exec.Plan {
	ports := inSwitchOrder(card.Ports, func(port *probe.Port) probe.Mode { return targets[port] })
	if len(ports) == 0 {
		return nil
	}
	var writes exec.Plan
	for i, port := range ports {
		writes = append(writes, exec.Change{
			Title: text.F("switch %s to %s", port.Label(), targets[port].Name()), Op: exec.SetAttribute{Path: port.ModeFile(), Value: string(targets[port])},
			Saves: []exec.Value{{Subject: port.ID.String(), Key: keyMode, Old: string(port.Mode()), New: string(targets[port])}},
			Check: func(output exec.Output) error {
				// A card whose ports must match refuses the first write, and applies it with the second.
				if err := output.Failed(); i == len(ports)-1 || !errors.Is(err, errors.ErrUnsupported) {
					return explainRefusal(env, port, targets[port], err)
				}
				return nil
			},
		})
	}
	return system.AroundReset(card, writes, func(port *probe.Port) bool {
		return targets[port] == "" || targets[port].Name() == string(port.Layer)
	})
}

func explainRefusal(env steps.Env, port *probe.Port, target probe.Mode, err error) error {
	if !errors.Is(err, errors.ErrUnsupported) {
		return err
	}
	finding := modeUnsupported.OnPort(port, "%s refuses %s", port.Label(), target.Name()).Saw("%v", err)
	if event, logged := port.Host().Again().LastKernelEvent(port.ID.PCI, probe.ModeRefused); logged {
		finding = finding.Saw("kernel: %s", event.Line)
	}
	env.Notes.Findings = append(env.Notes.Findings, finding)
	return text.Error("the card refuses: its firmware has only one protocol, or wants the same on both ports")
}

func planStore(card *probe.Card, targets map[*probe.Port]probe.Mode) exec.Plan {
	tools, _ := card.Access()
	argv := []string{tools.Config, "-d", card.ToolDevice(tools), "-y", "set"}
	change := exec.Change{Title: text.F("store the mode in %s", card.Label()), Host: card.Host.Name(), Check: probe.ToolError}
	for _, port := range card.Ports {
		if old, err := port.StoredMode(); targets[port] != "" && err == nil && old != targets[port] {
			argv = append(argv, probe.LinkTypeSetting(port, targets[port]))
			change.Saves = append(change.Saves, exec.Value{Subject: port.ID.String(), Key: keyStored, Old: string(old), New: string(targets[port])})
			// The cut comes only with the reboot, when no timed revert can help any more.
			if port.ModeFile() == "" && targets[port] != port.Mode() {
				change.Cuts, change.Note = append(change.Cuts, port.Netdev), text.T("The mode changes at the next reboot, and the interface is replaced then.")
			}
		}
	}
	if change.Op = (exec.Command{Argv: argv, Timeout: 2 * time.Minute, Steady: true}); len(change.Saves) == 0 {
		return nil
	}
	return exec.Plan{change}
}

func planPorts(env steps.Env, result steps.Result) (exec.Plan, error) {
	var plan exec.Plan
	for _, port := range env.AllPorts() {
		found := func(kind *steps.Kind) bool {
			return slices.ContainsFunc(result.Findings, func(f steps.Finding) bool { return f.Kind == kind && f.Concerns(port) })
		}
		if found(interfaceDown) {
			up := links.BringUp(port)
			if len(plan) == 0 {
				up.Note = text.T("An interface with no configuration is down again after a reboot; an address from the ip step keeps it up.")
			}
			plan = append(plan, up)
		}
		if !found(portDisabled) {
			continue
		}
		if !port.Host().Has("ibportstate") || port.Host().UmadMissing() {
			return nil, steps.Refuse("needs-packages", "enabling %s needs ibportstate and ib_umad; run `ibwizard run packages` first", port.Label())
		}
		// Newer releases cannot open a port that is down, so go in through one that has a link.
		via := append(steps.Where(port.Card.Ports, func(p *probe.Port) bool { return p.Device == port.Device && p.Linked() }), port)[0]
		plan = append(plan, exec.Change{
			Title: text.F("enable %s", port.Label()), Host: port.ID.Host, Permanent: text.F("the enabling of %s", port.Label()), Cuts: []string{port.Netdev},
			Op: exec.Run("ibportstate", "-C", port.Device, "-P", strconv.Itoa(via.ID.Number), "-D", "0", strconv.Itoa(port.ID.Number), "enable"),
			Check: func(output exec.Output) error {
				if err := output.Failed(); err != nil {
					return text.Errorf("%w; a newer ibportstate cannot open a port that is down, but a reboot enables it", err)
				}
				return nil
			},
		})
	}
	return plan, nil
}
