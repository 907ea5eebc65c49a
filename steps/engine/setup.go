package engine

import (
	"context"
	"slices"

	"ibwizard/steps"
	"ibwizard/steps/engine/answers"
	"ibwizard/steps/engine/survey"
)

// Opening is a question that the wizard asks before any step has run.
type Opening struct {
	Step string
	steps.Question
}

// Openings lists the questions that have no good default, for the hosts as a report saw them.
func (e *Engine) Openings(report survey.Report) []Opening {
	var openings []Opening
	for _, outcome := range report.Steps {
		step, _ := Find(e.config.Steps, outcome.Name)
		if opener, opens := step.(steps.Opener); opens {
			if question := opener.Opening(report.Env, outcome.Result); question != nil {
				openings = append(openings, Opening{outcome.Name, *question})
			}
		}
	}
	return openings
}

// Prepare takes the reply to an opening question. It holds for the step's next action.
func (e *Engine) Prepare(ctx context.Context, opening Opening, reply string) error {
	option, _ := answers.Find(e.options(), opening.Option)
	place, _ := e.hosts[0].Self()
	answer, err := readReply(opening.Question, option, reply, place)
	if err != nil {
		return steps.BadInput("%v", err)
	}
	var said []steps.Answer
	if answer.Value != nil {
		said = append(said, answer)
	}
	delete(e.answered, opening.Step)
	e.prepared[opening.Step] = true
	return e.accept(ctx, opening.Step, opening.Question, said)
}

// InSetUp reports a step that SetUp runs, with some answers given.
func InSetUp(step steps.Description, given steps.Sheet) bool {
	return !step.Optional || step.InSetUp || slices.ContainsFunc(step.Triggers, given.Asked)
}

// SetUp runs every step that a measured link needs, and stops at the first failure. It asks only for consents,
// and before a plan that interrupts something.
func (e *Engine) SetUp(ctx context.Context) error {
	if err := e.Validate(e.config.Steps...); err != nil {
		return err
	}
	e.guided = true
	defer func() { e.guided = false }()
	return e.locking(ctx, func() error {
		for _, step := range e.config.Steps {
			description := step.Describe()
			if !InSetUp(description, e.given) {
				continue
			}
			if outcome, err := e.work(ctx, step, description.Optional); err != nil || outcome.Status == steps.Failed {
				return err
			}
		}
		return nil
	})
}
