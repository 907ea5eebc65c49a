package linktype

import (
	"errors"
	"slices"
	"time"

	"ibwizard/exec"
	"ibwizard/exec/text"
	"ibwizard/probe"
	"ibwizard/steps"
	"ibwizard/steps/system"
)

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
			Title: text.F("switch %s to %s", port.Label(), targets[port].Name()),
			Op:    exec.SetAttribute{Path: port.ModeFile(), Value: string(targets[port])},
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
		return targets[port] == "" || layerOf(targets[port]) == port.Layer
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
	argv := card.ConfigCommand(tools, "-y", "set")
	change := exec.Change{Title: text.F("store the mode in %s", card.Label()), Host: card.Host.Name(), Check: probe.ToolError}
	for _, port := range card.Ports {
		if old, err := port.StoredMode(); targets[port] != "" && err == nil && old != targets[port] {
			argv = probe.WithLinkType(argv, port, targets[port])
			change.Saves = append(change.Saves, exec.Value{Subject: port.ID.String(), Key: keyStored,
				Old: string(old), New: string(targets[port])})
			// The cut comes only with the reboot, when no timed revert can help any more.
			if port.ModeFile() == "" && targets[port] != port.Mode() {
				change.Cuts, change.Note = append(change.Cuts, netdevsOnCable(port)...),
					text.T("The mode changes at the next reboot, and the interface is replaced then.")
				if len(port.Addresses()) > 0 {
					change.Note = text.Paragraph(change.Note,
						text.F("The new one has no address until `ibwizard run ip` gives it %s again.", port.Addresses()[0]))
				}
			}
		}
	}
	if change.Op = (exec.Command{Argv: argv, Timeout: 2 * time.Minute, Steady: true}); len(change.Saves) == 0 {
		return nil
	}
	return exec.Plan{change}
}
