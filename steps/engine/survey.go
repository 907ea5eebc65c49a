package engine

import (
	"cmp"
	"context"
	"slices"

	"ibwizard/exec/state"
	"ibwizard/probe"
	"ibwizard/probe/topology"
	"ibwizard/steps"
	"ibwizard/steps/engine/guard"
	"ibwizard/steps/engine/survey"
	"ibwizard/steps/engine/watch"
)

// Survey probes every step, side by side, on a fresh look at the hosts.
func (e *Engine) Survey(ctx context.Context) survey.Report {
	e.look(ctx)
	return e.survey(ctx)
}

// FirstSurvey is Survey on the look that Open began.
func (e *Engine) FirstSurvey(ctx context.Context) survey.Report { return e.survey(ctx) }

// SurveyOne is Survey for a step that was asked for alone.
func (e *Engine) SurveyOne(ctx context.Context, step steps.Step) survey.Report {
	e.look(ctx)
	outcome, held := e.held[step.Describe().Name]
	if !held {
		env := e.env()
		env.Requested = true
		outcome = probeStep(ctx, e.config.Steps, step, env)
	}
	return e.reportAlone(ctx, []survey.Outcome{outcome})
}

// reportAlone adds the findings of the step that blocks one which ran alone.
func (e *Engine) reportAlone(ctx context.Context, outcomes []survey.Outcome) survey.Report {
	env := e.env()
	report := e.report(env, outcomes)
	for _, outcome := range outcomes {
		if cause, err := Find(e.config.Steps, outcome.WaitsFor); err == nil && ctx.Err() == nil {
			report.Causes = steps.Where(probeStep(ctx, e.config.Steps, cause, env).Result.Findings, func(f steps.Finding) bool { return f.Status.Worse(steps.Warn) })
		}
	}
	return report
}

// Forget drops the results that were held, so that the next survey asks the host.
func (e *Engine) Forget() {
	clear(e.held)
	clear(e.requested)
}

func (e *Engine) survey(ctx context.Context) survey.Report {
	env := e.env()
	e.ui.Show(Looked{env})
	outcomes := probe.Each(e.config.Steps, func(step steps.Step) survey.Outcome {
		outcome, held := e.held[step.Describe().Name]
		if !held {
			env := env
			env.Requested = e.requested[step.Describe().Name]
			outcome = probeStep(ctx, e.config.Steps, step, env)
		}
		e.ui.Show(Probed{outcome})
		return outcome
	})
	return e.report(env, outcomes)
}

func (e *Engine) report(env steps.Env, outcomes []survey.Outcome) survey.Report {
	report := survey.Report{Env: env, Steps: outcomes, Changed: e.changed, Changes: slices.Clone(e.changes), LogPath: e.config.Log.Path()}
	for _, host := range env.Hosts {
		if left, pending := guard.TimeLeft(host.View); pending {
			if report.RevertIn == 0 && host.Name() != "" {
				report.RevertPeer = cmp.Or(steps.Peer.Get(e.given), host.Name())
			}
			report.RevertIn = max(left, 1)
		}
		if record, running := state.ExclusiveJob(host.View); running {
			report.Running = record.Job.Label()
		}
	}
	return report
}

// Glance reads only the cards and ports. It starts no tool, and may run beside the engine's other work.
func (e *Engine) Glance(ctx context.Context) survey.Overview {
	return survey.OverviewOf(e.newHosts(ctx))
}

// Monitor follows the ports that were named, or else all. It may run beside the engine's other work.
func (e *Engine) Monitor(ctx context.Context, named []string) *watch.Monitor {
	return watch.New(func() []*probe.Port {
		env := steps.Env{Hosts: e.newHosts(ctx), Sheet: steps.NamedPorts.Is(named...)}
		return steps.Where(env.AllPorts(), func(port *probe.Port) bool { return len(named) == 0 || env.Named(port) })
	})
}

// Fabric prepares a walk from the ports that were named, or else all.
func (e *Engine) Fabric(ctx context.Context) *topology.Whole {
	env := steps.Env{Sheet: e.given}
	for _, host := range e.newHosts(ctx) {
		env.Hosts = append(env.Hosts, probe.NewHost(host.AnewWithin(topology.WalkPatience)))
	}
	return topology.NewWhole(env.AllPorts(), func(port *probe.Port) bool { return !e.given.Asked(steps.OptionPort) || env.Named(port) })
}
