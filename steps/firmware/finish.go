package firmware

import (
	"context"

	"ibwizard/exec"
	"ibwizard/probe"
	"ibwizard/steps"
	"ibwizard/steps/system"
)

// Finish implements steps.Finisher, for a restart of the card. A burn finishes by itself.
func (Step) Finish(_ context.Context, _ steps.Env, host *probe.Host, entry exec.Entry) (exec.Plan, error) {
	return system.BringBack(host, entry), nil
}
