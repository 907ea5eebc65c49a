package engine

import (
	"context"
	"errors"
	"slices"
	"strings"
	"time"

	"ibwizard/exec"
	"ibwizard/exec/text"
	"ibwizard/steps"
)

const (
	staleAfter = 5 * time.Second
	// mostPlans ends an action whose plans differ each time, and never get it done.
	mostPlans = 50
)

// round makes one plan and runs it. It reports whether there may be more to do.
func (e *Engine) round(ctx context.Context, a *action, makePlan func(steps.Env) (exec.Plan, error)) (bool, error) {
	env := e.actionEnv(a)
	plan, err := makePlan(env)
	var review review
	if err == nil {
		review, err = e.review(env, a, plan)
	}
	var refusal *steps.Refusal
	if errors.As(err, &refusal) && refusal.Consent != "" && e.config.Terminal && e.asksUser() {
		a.askedConsent = true
		return true, e.askConsent(ctx, a.name, refusal)
	}
	if e.config.DryRun && refusal != nil && refusal.Code == steps.CodeNeedsRoot {
		e.notice("The rest of the plan for %s can be known only as root.", a.name)
		return false, nil
	}
	if err != nil || len(plan) == 0 {
		return false, err
	}

	lines := strings.Join(plan.Shell(), "\n")
	if slices.Contains(a.seen, lines) || len(a.seen) >= mostPlans {
		return false, text.Errorf("the plan ran, but the host does not show its effect (%s)", plan[0].Title)
	}
	if lines != a.approved {
		e.ui.Show(Proposed{Step: a.name, Plan: plan, Warnings: review.warnings, Undoes: a.record.Undoes != nil})
	}
	if e.config.DryRun {
		a.preview, e.changed = append(a.preview, plan.Shell()...), e.changed || plan.Alters()
		a.warnings = review.warnings
		return false, nil
	}
	if shown := time.Now(); lines != a.approved {
		if err := e.approve(ctx, env, plan, review); err != nil {
			return false, err
		}
		// The host may have changed while the plan was on the screen. If it comes out the same again, it runs unasked.
		if a.approved = lines; time.Since(shown) > staleAfter {
			e.look(ctx)
			return true, nil
		}
	}
	a.seen = append(a.seen, lines)
	err = e.execute(ctx, a, plan, review.risky)
	e.look(ctx)
	return true, err
}
