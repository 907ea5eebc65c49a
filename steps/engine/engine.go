// Package engine drives the steps: it probes, asks, plans and applies, under the lock, and takes actions back.
// It has no case for any one step, and no step imports it.
package engine

import (
	"context"
	"io"
	"sync"

	"ibwizard/exec"
	"ibwizard/exec/state"
	"ibwizard/exec/text"
	"ibwizard/probe"
	"ibwizard/steps"
	"ibwizard/steps/engine/answers"
	"ibwizard/steps/engine/guard"
	"ibwizard/steps/engine/survey"
)

// Config is what an engine is made with. None of it changes afterwards.
type Config struct {
	Steps []steps.Step
	UI    UI
	Log   *state.Log
	// Dial reaches a peer.
	Dial func(ctx context.Context, target string) (exec.Machine, error)
	// Yes takes the recommended answers. Terminal means that a person can type.
	Yes, DryRun, Doctor, Terminal bool
}

// Engine is the state machine behind the wizard and every command. It does one thing at a time.
type Engine struct {
	config Config
	// ui is the configured one, watched by the hold.
	ui   UI
	hold *guard.Hold

	// machinesMutex is for Glance, which runs beside everything else.
	machinesMutex sync.Mutex
	machines      []exec.Machine
	hosts         []*probe.Host

	given steps.Sheet
	// answered holds what was said to each step's questions.
	answered map[string]steps.Sheet
	// prepared names the steps whose answers were given ahead, and hold for their next action.
	prepared map[string]bool
	// requested names the steps that have been asked for. Later surveys probe them as such.
	requested map[string]bool
	// held are results that the host cannot show again, such as a failure.
	held map[string]survey.Outcome
	// owedPreview is, by step, what a dry run would do to finish an earlier run.
	owedPreview map[string][]string

	changes         []string
	changed, locked bool
	// acting is true from the first action on. Until then, only the doctor sends packets.
	acting bool
	// doctor starts as configured. guided is true during SetUp.
	doctor, guided bool
}

// Open connects to the peer, if one is named, and checks the answers against the hardware. It changes nothing.
func Open(ctx context.Context, config Config, machines []exec.Machine, given steps.Sheet) (*Engine, error) {
	e := &Engine{
		config: config, hold: guard.NewHold(), machines: machines, given: given,
		answered: map[string]steps.Sheet{}, requested: map[string]bool{}, held: map[string]survey.Outcome{},
		prepared: map[string]bool{}, doctor: config.Doctor,
	}
	e.ui = heldUI{config.UI, e.hold}
	var err error
	if target := steps.Peer.Get(given); target != "" && len(machines) == 1 {
		err = e.connect(ctx, target)
	}
	if err == nil {
		e.look(ctx)
		e.given, err = answers.WithLastingNames(e.given, e.options(), e.hosts)
	}
	if err != nil {
		e.Close()
		return nil, err
	}
	return e, nil
}

// Close hangs up on the peer.
func (e *Engine) Close() {
	for _, machine := range e.machines {
		if closer, ok := machine.(io.Closer); ok {
			_ = closer.Close() // a peer that is rebooting has gone already
		}
	}
	e.config.Log.Flush()
}

// Steps is the checklist.
func (e *Engine) Steps() []steps.Step { return e.config.Steps }

// Doctor reports an engine that is set to find why a port does not work.
func (e *Engine) Doctor() bool { return e.doctor }

// SetDoctor switches between the doctor's way of looking and the wizard's.
func (e *Engine) SetDoctor(doctor bool) {
	e.doctor = doctor
	e.Forget()
}

func (e *Engine) options() []steps.Option { return answers.Options(e.config.Steps) }

// Changed reports that this run has touched a host, if only with a change that was cut off.
func (e *Engine) Changed() bool { return e.changed }

// Given is what came as flags, from a file, or under more options.
func (e *Engine) Given() steps.Sheet { return e.given }

// Answers is all that has been given or said so far.
func (e *Engine) Answers() steps.Sheet {
	merged := e.given.Over(nil)
	for _, step := range e.config.Steps {
		for option, said := range e.answered[step.Describe().Name] {
			merged = merged.With(option, said...)
		}
	}
	return merged
}

// Validate lets steps reject their answers before anything changes.
func (e *Engine) Validate(checklist ...steps.Step) error {
	if len(e.Answers()) == 0 { // nothing to reject, so the first frame need not wait for a look at the cards
		return nil
	}
	acting := e.acting
	e.acting = true // answers are held to the map that the action will have
	env := e.env()
	e.acting = acting
	for _, step := range checklist {
		if validator, ok := step.(steps.Validator); ok {
			if err := validator.Validate(env); err != nil {
				return err
			}
		}
	}
	return nil
}

func (e *Engine) notice(format string, args ...any) {
	e.ui.Show(Notice{text.Clean(text.F(format, args...))})
}
