// Package steptest is the rig for a step's tests: it drives the real engine on simulated hosts, and checks how a command ended.
// Only tests import it, from an external test package:
//
//	host := fixtures.Healthy()
//	steptest.On(t, host).With(Step{}).Run("mine", "level=3").Exits(0).Says("level 3")
package steptest

import (
	"context"
	"io"
	"slices"
	"strings"

	"ibwizard/exec"
	"ibwizard/fixtures"
	"ibwizard/steps"
	"ibwizard/steps/checklist"
	"ibwizard/steps/engine"
	"ibwizard/steps/engine/answers"
	"ibwizard/steps/engine/survey"
	"ibwizard/tui/plain"
)

// Tester is what testing.T, testing.B and rapid.T share.
type Tester interface {
	Helper()
	Errorf(string, ...any)
	Fatalf(string, ...any)
}

// Rig runs commands on simulated hosts, each with a new engine, as with --yes.
//
// A command takes its flags without the dashes: "name=value", or "name" for a switch, "dry-run" included.
type Rig struct {
	T Tester
	// Hosts starts with this one. The others are peers.
	Hosts []*fixtures.Host

	steps    []steps.Step
	mishap   *fixtures.Mishap
	input    string
	terminal func(io.Writer) io.Writer
	wrap     func(*fixtures.Host) exec.Machine
	dialled  *fixtures.Host
	doctor   bool
	keyboard bool
}

// On makes a rig with the whole checklist.
func On(t Tester, hosts ...*fixtures.Host) Rig {
	return Rig{T: t, Hosts: hosts, steps: checklist.Steps()}
}

// With adds a step to the end of the checklist, or puts it in the place of the one with its name.
func (r Rig) With(step steps.Step) Rig {
	r.steps = slices.Clone(r.steps)
	sameName := func(other steps.Step) bool { return other.Describe().Name == step.Describe().Name }
	if i := slices.IndexFunc(r.steps, sameName); i >= 0 {
		r.steps[i] = step
	} else {
		r.steps = append(r.steps, step)
	}
	return r
}

// Typing answers the questions with some lines, in place of --yes.
func (r Rig) Typing(lines string) Rig {
	r.input = lines
	return r
}

// AtKeyboard is Typing on a terminal, where a consent may be given in place of its flag.
func (r Rig) AtKeyboard(lines string) Rig {
	r.input, r.keyboard = lines, true
	return r
}

// Under lets a mishap cut the commands off.
func (r Rig) Under(mishap *fixtures.Mishap) Rig {
	r.mishap = mishap
	return r
}

// Dialling names the host that --peer reaches.
func (r Rig) Dialling(peer *fixtures.Host) Rig {
	r.dialled = peer
	return r
}

// Through puts a terminal between a command and its output.
func (r Rig) Through(terminal func(io.Writer) io.Writer) Rig {
	r.terminal = terminal
	return r
}

// Work is what a command does with its engine.
type Work func(context.Context, *engine.Engine) (survey.Report, error)

// Do runs any command. It fails the test if a host was asked for something that is not simulated.
func (r Rig) Do(flags []string, work Work) Outcome {
	ctx, stop := context.WithCancel(context.Background())
	defer stop()
	var shown strings.Builder
	config := r.config(&shown, slices.Contains(flags, dryRun))
	machines := r.machines(stop)

	o := Outcome{T: r.T}
	var e *engine.Engine
	sheet, err := answers.Read(answers.Options(config.Steps), typed(flags), exec.Self{Home: "/root", Dir: "/root"})
	if o.Err = err; err == nil {
		e, o.Err = engine.Open(ctx, config, machines, sheet)
	}
	if o.Err == nil {
		o.Report, o.Err = work(ctx, e)
	}
	o.Text = shown.String() + o.conclusion()
	for _, host := range r.Hosts {
		o.Ran = append(o.Ran, host.Ran...)
		if len(host.Unknown) > 0 {
			r.T.Errorf("the simulator does not know %q; add it to fixtures, or give the host a Reply", host.Unknown)
		}
	}
	return o
}

func (r Rig) config(out io.Writer, dry bool) engine.Config {
	if r.terminal != nil {
		out = r.terminal(out)
	}
	return engine.Config{
		Steps: r.steps, Yes: r.input == "", Terminal: r.keyboard, DryRun: dry, Doctor: r.doctor,
		UI:   &plain.UI{In: strings.NewReader(r.input), Out: out, DryRun: dry},
		Dial: func(context.Context, string) (exec.Machine, error) { return r.dialled, nil },
	}
}

// machines readies the hosts for one command, which stop cuts off.
func (r Rig) machines(stop context.CancelFunc) []exec.Machine {
	machines := make([]exec.Machine, len(r.Hosts))
	for i, host := range r.Hosts {
		host.Ran, host.Unknown = nil, nil
		switch {
		case r.wrap != nil:
			machines[i] = r.wrap(host)
		case r.mishap != nil:
			r.mishap.Stop = stop
			machines[i] = r.mishap.On(host)
		default:
			machines[i] = host
		}
	}
	return machines
}

const dryRun = "dry-run"

func typed(flags []string) steps.Answers {
	given := steps.Answers{}
	for _, flag := range steps.Where(flags, func(flag string) bool { return flag != dryRun }) {
		name, value, hasValue := strings.Cut(flag, "=")
		if !hasValue {
			value = "true"
		}
		given[name] = append(given[name], value)
	}
	return given
}

// Step finds a step of the rig's checklist by its name or number.
func (r Rig) Step(name string) steps.Step {
	r.T.Helper()
	step, err := engine.Find(r.steps, name)
	if err != nil {
		r.T.Fatalf("%v", err)
	}
	return step
}
