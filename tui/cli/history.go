package cli

import (
	"context"

	"ibwizard/steps"
	"ibwizard/steps/engine"
	"ibwizard/steps/engine/history"
	"ibwizard/steps/engine/survey"
	"ibwizard/tui/plain"
)

// listHistory prints every action, or those of one step. It prints what it could read beside a damaged entry.
func (a *App) listHistory(ctx context.Context, e *engine.Engine, step steps.Step) error {
	actions, err := e.History(ctx)
	if steps.Refused(err) {
		return err
	}
	actions = steps.Where(actions, func(action history.Action) bool { return step == nil || action.Step == step.Describe().Name })
	if !a.flags.json {
		a.print(a.text().History(actions)...)
		return err
	}
	document := plain.NewDocument(survey.Report{}, err)
	document.History = plain.NewHistory(actions)
	a.emit(document)
	return err
}
