package steps

import (
	"cmp"
	"context"
	"slices"

	"ibwizard/exec/state"
	"ibwizard/probe"
	"ibwizard/steps/engine/guard"
)

// Survey probes every step, side by side, on a fresh look at the hosts.
func (e *Engine) Survey(ctx context.Context) Report {
	e.look(ctx)
	return e.survey(ctx)
}

// FirstSurvey is Survey on the look that Open began.
func (e *Engine) FirstSurvey(ctx context.Context) Report { return e.survey(ctx) }

// SurveyOne is Survey for a step that was asked for alone.
func (e *Engine) SurveyOne(ctx context.Context, step Step) Report {
	e.look(ctx)
	outcome, held := e.held[step.Describe().Name]
	if !held {
		env := e.env()
		env.Requested = true
		outcome = e.probe(ctx, step, env)
	}
	return e.reportAlone(ctx, []Outcome{outcome})
}

// reportAlone adds the findings of the step that blocks one which ran alone.
func (e *Engine) reportAlone(ctx context.Context, outcomes []Outcome) Report {
	env := e.env()
	report := e.report(env, outcomes)
	for _, outcome := range outcomes {
		if cause, err := Find(e.Steps, outcome.WaitsFor); err == nil && ctx.Err() == nil {
			report.Causes = Where(e.probe(ctx, cause, env).Result.Findings, func(f Finding) bool { return f.Status.rank() >= Reboot.rank() })
		}
	}
	return report
}

// Forget drops failures and fresh measurements, so that the next survey asks the host.
func (e *Engine) Forget() { clear(e.held) }

func (e *Engine) survey(ctx context.Context) Report {
	env := e.env()
	e.UI.Show(Looked{env})
	outcomes := probe.Each(e.Steps, func(step Step) Outcome {
		outcome, held := e.held[step.Describe().Name]
		if !held {
			outcome = e.probe(ctx, step, env)
		}
		e.UI.Show(Probed{outcome})
		return outcome
	})
	return e.report(env, outcomes)
}

func (e *Engine) probe(ctx context.Context, step Step, env Env) Outcome {
	description := step.Describe()
	position := slices.IndexFunc(e.Steps, func(s Step) bool { return s.Describe().Name == description.Name })
	var result Result
	switch {
	case position == 0 || len(env.Ports) > 0:
		result = step.Probe(ctx, env)
	case env.Hosts[0].Inventory().Complete:
		result.WaitFor(e.Steps[0].Describe().Name, "no card to work on")
	default:
		result.Set(Unknown, "no card is known")
	}
	if env.Notes != nil {
		result.Find(env.Notes.Findings...)
	}
	findUnfinished(env.Hosts, description.Name, &result)
	recallReboot(env.Hosts, description.Name, &result)
	result.settle(description.Name, env.Doctor)
	return Outcome{Description: description, Result: result}
}

func (e *Engine) report(env Env, outcomes []Outcome) Report {
	report := Report{Env: env, Steps: outcomes, Changed: e.changed, Changes: slices.Clone(e.changes), LogPath: e.Log.Path()}
	for _, host := range env.Hosts {
		if left, pending := guard.TimeLeft(host.View); pending {
			if report.RevertIn == 0 && host.Name() != "" {
				report.RevertPeer = cmp.Or(e.given.Value(OptionPeer), host.Name())
			}
			report.RevertIn = max(left, 1)
		}
		_, running := state.ExclusiveJob(host.View)
		report.Busy = report.Busy || running
	}
	return report
}

// Glance reads only the cards and ports. It starts no tool, and may run beside the engine's other work.
func (e *Engine) Glance(ctx context.Context) Overview { return overviewOf(e.newHosts(ctx)) }
