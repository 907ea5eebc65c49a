package steptest

import (
	"context"

	"ibwizard/exec"
	"ibwizard/fixtures"
	"ibwizard/steps/engine"
	"ibwizard/steps/engine/survey"
)

// Status is "ibwizard status".
func (r Rig) Status(flags ...string) Outcome {
	return r.Do(flags, func(ctx context.Context, e *engine.Engine) (survey.Report, error) { return e.FirstSurvey(ctx), nil })
}

// Doctor is "ibwizard doctor".
func (r Rig) Doctor(flags ...string) Outcome {
	r.doctor = true
	return r.Status(flags...)
}

// Fix is "ibwizard doctor --fix".
func (r Rig) Fix(flags ...string) Outcome {
	r.doctor = true
	return r.Do(flags, func(ctx context.Context, e *engine.Engine) (survey.Report, error) { return e.Fix(ctx) })
}

// Apply is "ibwizard apply".
func (r Rig) Apply(flags ...string) Outcome {
	return r.Do(flags, func(ctx context.Context, e *engine.Engine) (survey.Report, error) { return e.Apply(ctx) })
}

// Run is "ibwizard run STEP".
func (r Rig) Run(name string, flags ...string) Outcome {
	step := r.Step(name)
	return r.Do(flags, func(ctx context.Context, e *engine.Engine) (survey.Report, error) {
		if err := e.Validate(step); err != nil {
			return survey.Report{}, err
		}
		return e.Run(ctx, step)
	})
}

// Undo is "ibwizard undo STEP", or with no name the bare undo.
func (r Rig) Undo(name string, flags ...string) Outcome {
	return r.Do(flags, func(ctx context.Context, e *engine.Engine) (survey.Report, error) {
		if name == "" {
			return e.Undo(ctx, nil)
		}
		return e.Undo(ctx, r.Step(name))
	})
}

// Revert does what the detached job does when a risky change is not kept in time.
func (r Rig) Revert() Outcome {
	consents := []string{"allow-disconnect", "allow-cluster-cut", "restart-driver"}
	return r.Do(consents, func(ctx context.Context, e *engine.Engine) (survey.Report, error) {
		return survey.Report{}, e.Revert(ctx)
	})
}

// DieAfter is Run on hosts that take some operations, the journal's own included, and then no more.
// It reports whether the step was cut off.
func (r Rig) DieAfter(operations int, name string, flags ...string) (cut bool) {
	r.wrap = func(host *fixtures.Host) exec.Machine { return dying{host, &operations} }
	r.Run(name, flags...)
	return operations < 0
}

type dying struct {
	*fixtures.Host
	left *int
}

func (d dying) Apply(ctx context.Context, op exec.Op, sink exec.Sink) exec.Output {
	if _, locks := op.(exec.Lock); !locks {
		if *d.left--; *d.left < 0 {
			return exec.Output{Err: exec.Fail(context.Canceled)}
		}
	}
	return d.Host.Apply(ctx, op, sink)
}
