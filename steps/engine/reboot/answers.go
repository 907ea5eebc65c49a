package reboot

import (
	"context"
	"slices"

	"ibwizard/exec"
	"ibwizard/exec/state"
	"ibwizard/probe"
	"ibwizard/steps"
)

const answersFile = "answers.json"

type storedAnswers struct {
	BootID  string        `json:"boot_id"`
	Answers steps.Answers `json:"answers"`
}

// Remember stores the answers, so that the wizard can go on after the reboot that it waits for.
func Remember(ctx context.Context, machine exec.Machine, answers steps.Answers) error {
	return state.Save(ctx, machine, answersFile, storedAnswers{exec.NewView(ctx, machine).BootID(), answers}, 0o644)
}

// Remembered returns the answers of a wizard that stopped for a reboot, until the work has gone on or that reboot is no longer the last.
func Remembered(view exec.View) steps.Answers {
	stored, err := state.Load[storedAnswers](view, answersFile)
	host := probe.NewHost(view)
	waiting := slices.ContainsFunc(loadAwaited(host), func(a awaited) bool { return a.BootID == stored.BootID })
	if err != nil || !waiting || (stored.BootID != host.BootID() && !justRebootedFrom(host, stored.BootID)) {
		return nil
	}
	return stored.Answers
}
