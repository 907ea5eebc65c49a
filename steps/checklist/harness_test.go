package checklist_test

import (
	"context"
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"
	"testing"

	"ibwizard/exec"
	"ibwizard/fixtures"
	"ibwizard/steps"
	"ibwizard/steps/checklist"
	"ibwizard/steps/engine"
	"ibwizard/steps/engine/answers"
	"ibwizard/steps/engine/survey"
	"ibwizard/tui/plain"
)

// tester is what testing.T and rapid.T share.
type tester interface {
	Helper()
	Errorf(string, ...any)
	Fatalf(string, ...any)
}

func stepNamed(t tester, name string) steps.Step {
	t.Helper()
	step, err := engine.Find(checklist.Steps(), name)
	if err != nil {
		t.Fatalf("%v", err)
	}
	return step
}

// rig drives the real engine on one or two simulated hosts, as with --yes.
type rig struct {
	t      tester
	hosts  []*fixtures.Host
	mishap *fixtures.Mishap
	// input is what the user types, in place of --yes. terminal stands between the run and its output.
	input    string
	terminal func(io.Writer) io.Writer
	// dialled is the host that --peer reaches.
	dialled   *fixtures.Host
	doctoring bool
}

func (r rig) typing(lines string) rig {
	r.input = lines
	return r
}

func on(t tester, hosts ...*fixtures.Host) rig { return rig{t: t, hosts: hosts} }

// under lets a mishap cut the next command off.
func (r rig) under(mishap *fixtures.Mishap) rig {
	r.mishap = mishap
	return r
}

// outcome is how one command ended. Its checks return it, so that they chain.
type outcome struct {
	t tester
	survey.Report
	err error
	// text is all that a person would have read, and ran the changes that were made.
	text string
	ran  []string
}

// do takes answers as "name=value", or "name" for a switch. "dry-run" is taken too.
func (r rig) do(given []string, work func(context.Context, *engine.Engine) (survey.Report, error)) outcome {
	var text strings.Builder
	var machines []exec.Machine
	ctx, stop := context.WithCancel(context.Background())
	defer stop()
	for i, host := range r.hosts {
		host.Ran, machines = nil, append(machines, host)
		if r.mishap != nil {
			r.mishap.Stop, machines[i] = stop, r.mishap.On(host)
		}
	}
	typed := steps.Answers{}
	for _, answer := range steps.Where(given, func(a string) bool { return a != "dry-run" }) {
		name, value, given := strings.Cut(answer, "=")
		if !given {
			value = "true"
		}
		typed[name] = append(typed[name], value)
	}
	dry := slices.Contains(given, "dry-run")
	ui := &plain.UI{In: strings.NewReader(r.input), Out: &text, DryRun: dry}
	if r.terminal != nil {
		ui.Out = r.terminal(&text)
	}
	config := engine.Config{Steps: checklist.Steps(), Yes: r.input == "", DryRun: dry, Doctor: r.doctoring, UI: ui}
	config.Dial = func(context.Context, string) (exec.Machine, error) { return r.dialled, nil }
	o := outcome{t: r.t}
	var e *engine.Engine
	sheet, err := answers.Read(answers.Options(config.Steps), typed, exec.Self{Home: "/root", Dir: "/root"})
	if o.err = err; err == nil {
		e, o.err = engine.Open(ctx, config, machines, sheet)
	}
	if o.err == nil {
		o.Report, o.err = work(ctx, e)
	}
	for _, step := range o.Steps {
		fmt.Fprintf(&text, "%s %s: %s %s\n", step.Name, step.Status, step.Summary, strings.Join(step.Details, " | "))
	}
	for _, f := range o.Findings() {
		fmt.Fprintf(&text, "%s %s: %s | %s | %s\n", f.Severity, f.Kind.Code, f.Summary, strings.Join(f.Evidence, " | "), f.Fix)
	}
	o.text = fmt.Sprintf("%serror: %v", &text, o.err)
	for _, host := range r.hosts {
		o.ran = append(o.ran, host.Ran...)
	}
	return o
}

func (r rig) status(answers ...string) outcome {
	return r.do(answers, func(ctx context.Context, e *engine.Engine) (survey.Report, error) { return e.FirstSurvey(ctx), nil })
}

func (r rig) doctor(answers ...string) outcome {
	r.doctoring = true
	return r.do(answers, func(ctx context.Context, e *engine.Engine) (survey.Report, error) {
		return e.FirstSurvey(ctx), nil
	})
}

func (r rig) fix(answers ...string) outcome {
	r.doctoring = true
	return r.do(answers, func(ctx context.Context, e *engine.Engine) (survey.Report, error) {
		return e.Fix(ctx)
	})
}

func (r rig) apply(answers ...string) outcome {
	return r.do(answers, func(ctx context.Context, e *engine.Engine) (survey.Report, error) { return e.Apply(ctx) })
}

func (r rig) run(name string, answers ...string) outcome {
	return r.do(answers, func(ctx context.Context, e *engine.Engine) (survey.Report, error) {
		if err := e.Validate(stepNamed(r.t, name)); err != nil {
			return survey.Report{}, err
		}
		return e.Run(ctx, stepNamed(r.t, name))
	})
}

// undo with no name is the bare one.
func (r rig) undo(name string, answers ...string) outcome {
	return r.do(answers, func(ctx context.Context, e *engine.Engine) (survey.Report, error) {
		if name == "" {
			return e.Undo(ctx, nil)
		}
		return e.Undo(ctx, stepNamed(r.t, name))
	})
}

func (o outcome) want(holds bool, format string, args ...any) outcome {
	o.t.Helper()
	if !holds {
		o.t.Fatalf("want %s, after:\n%s", fmt.Sprintf(format, args...), o.text)
	}
	return o
}

// after shows an earlier command's text too, should a check fail.
func (o outcome) after(earlier outcome) outcome {
	o.text = earlier.text + "\n\n-- and then:\n" + o.text
	return o
}

func (o outcome) exits(code int) outcome {
	o.t.Helper()
	return o.want(o.err == nil && o.ExitCode() == code, "exit %d", code)
}

// blames checks every error and warning, in order.
func (o outcome) blames(codes ...string) outcome {
	o.t.Helper()
	var got []string
	for _, f := range steps.Where(o.Findings(), func(f steps.Finding) bool { return f.Severity != steps.Info }) {
		got = append(got, f.Kind.Code)
	}
	return o.want(o.err == nil && slices.Equal(slices.Compact(got), codes), "the blame on %v, not on %v", codes, got)
}

func (o outcome) says(parts ...string) outcome {
	o.t.Helper()
	for _, part := range parts {
		o.want(strings.Contains(o.text, part), "%q", part)
	}
	return o
}

func (o outcome) neverSays(parts ...string) outcome {
	o.t.Helper()
	for _, part := range parts {
		o.want(!strings.Contains(o.text, part), "no %q", part)
	}
	return o
}

func (o outcome) changesNothing() outcome {
	o.t.Helper()
	return o.want(len(o.ran) == 0, "no change, but ran %q", o.ran)
}

func (o outcome) refuses(code string) outcome {
	o.t.Helper()
	return o.want(steps.Refused(o.err) && steps.ErrorCode(o.err) == code, "the refusal %s", code).changesNothing()
}

func sameConfiguration(t tester, before map[string]string, host *fixtures.Host) {
	t.Helper()
	after, all := host.Configuration(), maps.Clone(before)
	maps.Copy(all, after)
	for name := range all {
		if before[name] != after[name] {
			t.Errorf("%s was %q, and is %q", name, before[name], after[name])
		}
	}
}

// each runs named cases side by side.
func each[C any](t *testing.T, cases map[string]C, test func(*testing.T, C)) {
	t.Parallel()
	for name, c := range cases {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			test(t, c)
		})
	}
}
