package system

import (
	"slices"
	"strconv"
	"time"

	"ibwizard/exec"
	"ibwizard/exec/text"
	"ibwizard/probe"
	"ibwizard/steps"
	"ibwizard/steps/system/links"
	"ibwizard/steps/system/services"
)

// Netdevs names the interfaces of some cards.
func Netdevs(cards ...*probe.Card) []string {
	var names []string
	for _, card := range cards {
		for _, port := range card.Ports {
			names = append(names, port.Netdev)
		}
	}
	return names
}

// AroundReset wraps changes that make a card's devices go and come back.
// An opensm that loses its card never recovers, so it is stopped first. Ports that keep their mode get back what they had.
func AroundReset(card *probe.Card, reset exec.Plan, keepsMode func(*probe.Port) bool) exec.Plan {
	service := services.SubnetManager(card.Host)
	processes, _ := card.Host.OpenSMs()
	var before, after exec.Plan
	var stopped []string
	for _, process := range processes {
		port := service.PortOf(process)
		switch {
		case port == nil || port.Card != card || slices.Contains(stopped, process.Unit):
		case process.Unit == "":
			before = append(before, exec.Change{
				Title: text.F("stop the opensm on %s", port.Label()), Op: exec.Run("kill", strconv.Itoa(process.PID)), Stops: true,
				Note: text.F("The opensm on %s was started by hand, and is not started again.", port.Label()),
			})
		default:
			stopped = append(stopped, process.Unit)
			stop := services.Systemctl("stop", process.Unit)
			stop[0].Saves = []exec.Value{{Subject: process.Unit, Key: services.KeyActive, Old: "true", New: "false"}}
			before = append(before, stop...)
			if keepsMode(port) || !service.Instances && otherCardHasSM(card) {
				after = append(after, services.Systemctl("start", process.Unit)...)
			}
		}
	}
	reset[0].Cuts = Netdevs(card)
	rebuild, notes := links.RebuildCard(card, keepsMode)
	reset[0].Note = text.Paragraph(append([]string{reset[0].Note}, notes...)...)
	for _, port := range card.Ports {
		reset[0].Saves = append(reset[0].Saves, links.Capture(port).Save(port))
	}
	return slices.Concat(before, reset, exec.Plan{services.Settle()}, rebuild, after).On(card.Host.Name())
}

func otherCardHasSM(card *probe.Card) bool {
	return slices.ContainsFunc(card.Host.Ports(), func(port *probe.Port) bool { return port.Card != card && port.IsSM })
}

// restartedCards has the labels of those that an action has restarted, or tried to.
type restartedCards []string

func wasRestarted(env steps.Env, card *probe.Card) bool {
	return slices.Contains(*steps.Noted[restartedCards](env), card.Label())
}

// resettable lists the cards on which mlxfwreset would settle a finding that waits for a reboot.
func resettable(env steps.Env, result steps.Result) []*probe.Card {
	return steps.Where(env.Cards(), func(card *probe.Card) bool {
		waits := slices.ContainsFunc(result.Findings, func(f steps.Finding) bool {
			return f.Status == steps.Reboot && f.Host == card.Host.Name() && f.Card == card.PCI
		})
		return waits && !wasRestarted(env, card) && !card.Host.InVM() && card.CanReset()
	})
}

// AskReset offers mlxfwreset in place of a reboot.
func AskReset(env steps.Env, result steps.Result) *steps.Question {
	if !env.Requested || steps.MayRestart.Asked(env) || len(resettable(env, result)) == 0 {
		return nil
	}
	return &steps.Question{
		Option: steps.OptionReset, Form: steps.YesOrNo, Default: []string{"false"},
		Title: text.T("Restart the card now, instead of a reboot?"), Help: text.T("Its driver restarts, and all its links drop for some seconds."),
	}
}

// PlanReset restarts the cards that wait for it, with consent. Where that fails, the reboot is still there.
func PlanReset(env steps.Env, result steps.Result, keepsMode func(*probe.Port) bool) exec.Plan {
	if !steps.MayRestart.Get(env) {
		return nil
	}
	var plan exec.Plan
	for _, card := range resettable(env, result) {
		plan = append(plan, restart(env, card, keepsMode, func(exec.Output) error { return nil })...)
	}
	if len(plan) == 0 {
		return noteLoadedBurns(env)
	}
	return append(plan, awaitLinks(resettable(env, result), keepsMode))
}

const keyRestarted = "restarted"

func restart(env steps.Env, card *probe.Card, keepsMode func(*probe.Port) bool, check func(exec.Output) error) exec.Plan {
	tools, _ := card.Access()
	// Level 3 by name: left to itself, the tool may choose level 4, which reboots the host.
	command := exec.Run(tools.Reset, "-d", card.ToolDevice(tools), "--level", "3", "--yes", "reset").Within(10 * time.Minute)
	command.Steady = true
	burn := burnStamp(card)
	return AroundReset(card, exec.Plan{{
		Title: text.F("restart %s", card.Label()), Op: command, Saves: []exec.Value{{Subject: card.PCI, Key: keyRestarted}},
		Until: awaitInterfaces(card, keepsMode),
		Check: func(output exec.Output) error {
			if probe.ToolError(output) == nil && burn != "" {
				*steps.Noted[loadedBurns](env) = append(*steps.Noted[loadedBurns](env), burn)
			}
			*steps.Noted[restartedCards](env) = append(*steps.Noted[restartedCards](env), card.Label())
			return check(output)
		},
	}}, keepsMode)
}

// RestartAgain is for an undo: what came into effect through a card's restart goes out of effect through another.
func RestartAgain(env steps.Env, card *probe.Card, undoing steps.Undoing, keepsMode func(*probe.Port) bool) exec.Plan {
	restarted := slices.ContainsFunc(undoing.Action, func(entry exec.Entry) bool {
		_, saved := entry.Value(card.PCI, keyRestarted)
		return saved
	})
	changesMode := slices.ContainsFunc(card.Ports, func(port *probe.Port) bool { return !keepsMode(port) })
	if restarted && !changesMode && !wasRestarted(env, card) {
		return awaitOwedInterfaces(env, card, undoing.Entry)
	}
	if !restarted || !changesMode || wasRestarted(env, card) || ForeseeReset(env, card) == nil {
		return nil
	}
	// A failure keeps the undo open, since a reboot would not bring back what was set by hand.
	return append(restart(env, card, keepsMode, exec.Output.Failed), awaitLinks([]*probe.Card{card}, keepsMode))
}
