package steps

import (
	"context"
	"path"
	"slices"
	"strings"

	"ibwizard/exec"
	"ibwizard/exec/state"
	"ibwizard/exec/text"
	"ibwizard/probe"
)

const answersFile = "answers.json"

type storedAnswers struct {
	BootID  string  `json:"boot_id"`
	Answers Answers `json:"answers"`
}

// Remember stores the answers, so that the wizard can go on after the reboot that it waits for.
func (e *Engine) Remember(ctx context.Context) error {
	host := e.hosts[0]
	return state.Save(ctx, e.machines[0], answersFile, storedAnswers{host.BootID(), e.Answers().Lasting(e.Options())}, 0o644)
}

// Remembered returns the answers of a wizard that stopped for a reboot, until the work has gone on or that reboot is no longer the last.
func Remembered(view exec.View) Answers {
	stored, err := state.Load[storedAnswers](view, answersFile)
	host := probe.NewHost(view)
	waiting := slices.ContainsFunc(loadAwaited(host), func(a awaited) bool { return a.BootID == stored.BootID })
	if err != nil || !waiting || (stored.BootID != host.BootID() && !justRebootedFrom(host, stored.BootID)) {
		return nil
	}
	return stored.Answers
}

// SaveAnswers asks for a file, and writes the answers there for `apply`.
func (e *Engine) SaveAnswers(ctx context.Context) error {
	e.look(ctx)
	host := e.hosts[0]
	place, _ := host.Self()
	clean := func(text string) (string, error) { return Option{Path: true, Argument: "FILE"}.Clean(text, place) }
	reply, err := e.UI.Ask(ctx, Question{
		Form: TypeText, Title: text.T("Save the answers as"), Help: text.T("`ibwizard apply FILE` then does the same on another host."),
		Default: []string{path.Join(place.Dir, "ibwizard.yaml")}, Clean: clean,
	})
	if err != nil {
		return err
	}
	file, err := clean(strings.Join(reply, ""))
	if err != nil {
		return BadInput("%v", err)
	}
	text, err := FormatAnswers(e.Options(), e.Answers().Lasting(e.Options()))
	if err != nil {
		return err
	}
	plan, err := host.PlanFile(file, text, 0o644)
	if len(plan) > 0 {
		plan[0].Passive = true
		a := &action{name: "answers", record: &state.Action{}, applier: &exec.Applier{Output: e.print}}
		for err == nil && a.seen == nil {
			_, err = e.round(ctx, a, func(Env) (exec.Plan, error) { return plan, nil })
		}
	}
	if err == nil {
		e.notice("The answers are in %s.", file)
	}
	return err
}
