package engine

import (
	"context"
	"errors"

	"ibwizard/exec"
	"ibwizard/exec/state"
	"ibwizard/steps"
	"ibwizard/steps/engine/history"
)

// History lists the actions in every host's journal, newest first. Beside an error, it has those that could be read.
func (e *Engine) History(ctx context.Context) ([]history.Action, error) {
	hosts := e.newHosts(ctx)
	if !hosts[0].Root() {
		return nil, steps.Refuse(steps.CodeNeedsRoot, "the undo journal needs root; start ibwizard again with sudo")
	}
	journals := map[string][]exec.Entry{}
	var damage error
	for _, host := range hosts {
		entries, err := state.Journal(host.View)
		journals[host.Name()], damage = entries, errors.Join(damage, err)
	}
	return history.Of(journals), damage
}
