package engine

import (
	"context"
	"path"
	"strings"

	"ibwizard/exec"
	"ibwizard/exec/state"
	"ibwizard/exec/text"
	"ibwizard/steps"
	"ibwizard/steps/engine/answers"
)

// SaveAnswers asks for a file, and writes the answers there for `apply`.
func (e *Engine) SaveAnswers(ctx context.Context) error {
	e.look(ctx)
	host := e.hosts[0]
	place, _ := host.Self()
	clean := func(typed string) (string, error) {
		return steps.Option{Path: true, Argument: "FILE"}.Clean(typed, place)
	}
	reply, err := e.ui.Ask(ctx, steps.Question{
		Form: steps.TypeText, Title: text.T("Save the answers as"), Help: text.T("`ibwizard apply FILE` then does the same on another host."),
		Default: []string{path.Join(place.Dir, "ibwizard.yaml")}, Clean: clean,
	})
	if err != nil {
		return err
	}
	file, err := clean(strings.Join(reply, ""))
	if err != nil {
		return steps.BadInput("%v", err)
	}
	content, err := answers.FormatFile(e.options(), e.Answers().Lasting(e.options()))
	if err != nil {
		return err
	}
	plan, err := host.PlanFile(file, content, 0o644)
	if len(plan) > 0 {
		plan[0].Passive = true
		a := &action{name: "answers", record: &state.Action{}, applier: &exec.Applier{Output: e.print}}
		for err == nil && a.seen == nil {
			_, err = e.round(ctx, a, func(steps.Env) (exec.Plan, error) { return plan, nil })
		}
	}
	if err == nil {
		e.notice("The answers are in %s.", file)
	}
	return err
}
