package steps

import (
	"context"
	"io"
	"slices"
	"strconv"
	"strings"
	"sync"

	"ibwizard/exec"
	"ibwizard/exec/state"
	"ibwizard/exec/text"
	"ibwizard/probe"
	"ibwizard/steps/engine/guard"
)

// Numbered is how many steps have a number. Later ones go by name.
const Numbered = 8

// Engine is the state machine behind the wizard and every command. It does one thing at a time.
type Engine struct {
	Steps []Step
	UI    UI
	Log   *state.Log
	// Dial reaches a peer.
	Dial func(ctx context.Context, target string) (exec.Machine, error)
	// Yes takes the recommended answers. Terminal means that a person can type.
	Yes, DryRun, Doctor, Terminal bool

	// machinesMutex is for Glance, which runs beside everything else.
	machinesMutex sync.Mutex
	machines      []exec.Machine
	hosts         []*probe.Host
	given         Answers
	// answered holds what was said to each step's questions.
	answered map[string]Answers
	// held are results that the host cannot show again: a failure, or measurements just made.
	held    map[string]Outcome
	changes []string
	changed bool
	locked  bool
	// hold and reverting belong to the work under the lock: the hosts on which a timed revert has been waiting.
	hold      *guard.Hold
	reverting []exec.Machine
	// owedPreview is, by step, what a dry run would do to finish an earlier run.
	owedPreview map[string][]string
}

// Open connects to the peer, if one is named, and checks the answers against the hardware. It changes nothing.
func (e *Engine) Open(ctx context.Context, machines []exec.Machine, given Answers) error {
	e.machines, e.given = machines, given
	e.answered, e.held = map[string]Answers{}, map[string]Outcome{}
	if target := given.Value(OptionPeer); target != "" {
		if err := e.connect(ctx, target); err != nil {
			return err
		}
	}
	e.look(ctx)
	resolved, err := given.withLastingNames(e.Options(), e.hosts)
	if err == nil {
		e.given = resolved
	}
	return err
}

// Close hangs up on the peer.
func (e *Engine) Close() {
	for _, machine := range e.machines {
		if closer, ok := machine.(io.Closer); ok {
			_ = closer.Close() // a peer that is rebooting has gone already
		}
	}
	e.Log.Flush()
}

func (e *Engine) connect(ctx context.Context, target string) error {
	var peer exec.Machine
	err := e.UI.Lend(func() (err error) {
		peer, err = e.Dial(ctx, target)
		return err
	})
	if err != nil {
		return Refuse("peer-unreachable", "%v", err)
	}
	e.machinesMutex.Lock()
	e.machines = append(e.machines, peer)
	e.machinesMutex.Unlock()
	e.given = Answers{OptionPeer: {target}}.Over(e.given)
	return nil
}

// AddPeer asks for the other host, and connects to it.
func (e *Engine) AddPeer(ctx context.Context) error {
	if len(e.machines) > 1 {
		return BadInput("%s is the peer already", e.machines[1].Name())
	}
	e.look(ctx)
	return e.ask(ctx, "", *PeerQuestion("ibwizard reaches it with your ssh, and shows both ends of the cable. Leave it empty for none."))
}

// Options lists every option of the checklist.
func (e *Engine) Options() []Option { return Options(e.Steps) }

// Find takes a step's name or number.
func Find(checklist []Step, name string) (Step, error) {
	wanted := strings.NewReplacer("-", "", "_", "").Replace(strings.ToLower(Tidy(name)))
	var names []string
	for i, step := range checklist {
		if step.Describe().Name == wanted || (i < Numbered && strconv.Itoa(i+1) == wanted) {
			return step, nil
		}
		names = append(names, step.Describe().Name)
	}
	return nil, BadInput("there is no step %q%s (the steps are %s)", name, DidYouMean(wanted, names), strings.Join(names, ", "))
}

// look starts a new pass: nothing that was read before is used again.
func (e *Engine) look(ctx context.Context) { e.hosts = e.newHosts(ctx) }

func (e *Engine) newHosts(ctx context.Context) []*probe.Host {
	e.machinesMutex.Lock()
	defer e.machinesMutex.Unlock()
	hosts := make([]*probe.Host, len(e.machines))
	for i, machine := range e.machines {
		hosts[i] = probe.NewHost(exec.NewView(ctx, machine))
	}
	return hosts
}

// Answers is all that has been given or said so far.
func (e *Engine) Answers() Answers {
	merged := e.given.Over(nil)
	for _, step := range e.Steps {
		for option, values := range e.answered[step.Describe().Name] {
			merged[option] = append(slices.Clone(merged[option]), values...)
		}
	}
	return merged
}

func (e *Engine) env() Env {
	answers := e.Answers()
	e.shareWaits()
	probe.Each(e.hosts, (*probe.Host).Inventory)
	return Env{Hosts: e.hosts, Ports: choosePorts(e.hosts, answers), Answers: answers, Doctor: e.Doctor, given: e.given}
}

func (e *Engine) notice(format string, args ...any) {
	e.UI.Show(Notice{text.Clean(text.F(format, args...))})
}

// Validate lets steps reject their answers before anything changes.
func (e *Engine) Validate(checklist ...Step) error {
	env := e.env()
	for _, step := range checklist {
		if validator, ok := step.(Validator); ok {
			if err := validator.Validate(env); err != nil {
				return err
			}
		}
	}
	return nil
}
