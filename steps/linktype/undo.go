package linktype

import (
	"context"
	"maps"
	"slices"

	"ibwizard/exec"
	"ibwizard/probe"
	"ibwizard/steps"
	"ibwizard/steps/system"
	"ibwizard/steps/system/links"
	"ibwizard/steps/system/services"
)

// Undo implements steps.Undoer. A mode that has been changed by hand since is left alone.
func (Step) Undo(_ context.Context, env steps.Env, undoing steps.Undoing) (exec.Plan, error) {
	var plan exec.Plan
	for _, card := range undoing.Host.Cards() {
		switching, storing := map[*probe.Port]probe.Mode{}, map[*probe.Port]probe.Mode{}
		for _, port := range card.Ports {
			if saved, found := undoing.Entry.Value(port.ID.String(), keyMode); found && string(port.Mode()) == saved.New {
				switching[port] = probe.Mode(saved.Old)
			}
			if saved, found := undoing.Entry.Value(port.ID.String(), keyStored); found {
				stored, err := port.StoredMode()
				if err != nil {
					return nil, steps.Refuse("no-flash", "the mode stored in %s cannot be put back: %v", card.Label(), err)
				}
				if string(stored) == saved.New {
					storing[port] = probe.Mode(saved.Old)
				}
			}
		}
		maps.DeleteFunc(switching, func(port *probe.Port, old probe.Mode) bool { return old == port.Mode() })
		plan = slices.Concat(plan, planSwitch(env, card, switching), planStore(card, storing).Before(system.ForeseeReset(env, card)))
	}
	if len(plan) > 0 {
		return plan.Before(undoSpeeds(undoing).On(undoing.Host.Name())), nil
	}
	for _, card := range undoing.Host.Cards() {
		plan = append(plan, system.RestartAgain(env, card, undoing, startsAsItIs)...)
	}
	if len(plan) > 0 {
		return plan, nil
	}
	plan = slices.Concat(undoing.Files, undoEthernet(env, undoing), undoMembers(undoing),
		services.RestartStopped(undoing), links.Restore(env, undoing))
	return plan.On(undoing.Host.Name()), nil
}

// Finish implements steps.Finisher.
func (Step) Finish(_ context.Context, _ steps.Env, host *probe.Host, entry exec.Entry) (exec.Plan, error) {
	return system.Finish(host, entry)
}
