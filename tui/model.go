package tui

import (
	"context"
	"errors"
	"sync"
	"time"

	"github.com/charmbracelet/bubbles/spinner"

	"ibwizard/exec/text"
	"ibwizard/steps/engine"
	"ibwizard/steps/engine/survey"
	"ibwizard/tui/lang"

	tea "github.com/charmbracelet/bubbletea"

	"ibwizard/steps"
	"ibwizard/tui/look"
)

// board is the part in which the wizard and the doctor differ: a list, and a page for each of its items.
type board interface {
	items() []item
	page(width int) (title string, lines []string)
	// enter acts on the selected item. action names that in the key help, and is empty where there is nothing to do.
	enter() tea.Cmd
	action() string
	// settled follows each piece of work.
	settled(first bool) tea.Cmd
	position() string
}

// noMark is for an item that is not a step.
const noMark steps.Status = "none"

type item struct {
	// status is empty until the item has been probed.
	status       steps.Status
	short, label string
}

// model is the state machine of the screen: idle, at work, or at work and waiting for the user.
type model struct {
	Options
	ctx    context.Context
	engine *engine.Engine
	bridge *bridge
	board  board
	// working is held while the engine is in use.
	working sync.Mutex

	width, height  int
	cursor, scroll int
	moved          bool
	overlay        overlay
	spinner        spinner.Model
	pane           *pane

	overview survey.Overview
	report   survey.Report
	surveyed bool
	// stale is true when a port has changed since the last survey began.
	stale bool
	// outdated names the steps whose results date from before a change.
	outdated map[string]bool
	waits    []engine.Waiting

	// stop is nil while idle. acting tells a step's action from a survey.
	stop   context.CancelFunc
	acting bool
	plan   *planView
	prompt *prompt
	// problem is on the screen until the user moves on. ended is how the last action did.
	problem, ended error
	notices        []string

	quitting, rebooting bool
}

type overlay int

const (
	noOverlay overlay = iota
	outputOverlay
	helpOverlay
)

func newModel(ctx context.Context, e *engine.Engine, b *bridge, options Options) *model {
	m := &model{Options: options, ctx: ctx, engine: e, width: 80, height: 24, outdated: map[string]bool{}}
	m.bridge, b.closed = b, ctx.Done()
	m.pane = newPane(m.bridge.console)
	m.spinner = spinner.New(spinner.WithSpinner(spinner.Line))
	if m.Look.Unicode {
		m.spinner.Spinner = spinner.MiniDot
	}
	m.spinner.Spinner.FPS = time.Second / 4 // each turn is a frame over SSH
	for _, step := range e.Steps() {
		if m.Only == nil || m.Only.Describe().Name == step.Describe().Name {
			m.report.Steps = append(m.report.Steps, survey.Outcome{Description: step.Describe()})
		}
	}
	if m.board = newStepList(m); e.Doctor() {
		m.board = &doctor{model: m}
	}
	return m
}

// Init implements tea.Model. The list is painted at once, and fills in.
func (m *model) Init() tea.Cmd {
	first := m.work(false, m.engine.OfferToKeep)
	if m.Only != nil {
		first = m.runStep(m.Only)
	}
	return tea.Batch(m.glance(0), first)
}

// Update implements tea.Model.
func (m *model) Update(msg tea.Msg) (tea.Model, tea.Cmd) {
	switch msg := msg.(type) {
	case tea.WindowSizeMsg:
		if msg.Width > 0 && msg.Height > 0 { // serial lines report none
			m.width, m.height = msg.Width, msg.Height
		}
		return m, m.prompt.resize(m.formWidth(), m.formHeight())
	case tea.KeyMsg:
		return m, m.keys(msg)
	case spinner.TickMsg:
		return m, m.spin(msg)
	case glanced:
		return m, m.noteGlance(msg)
	case engine.Event:
		m.show(msg)
	case asking:
		var cmd tea.Cmd
		m.prompt, cmd = newPrompt(msg, m.Look, m.formWidth(), m.formHeight())
		m.scroll, m.overlay = 0, noOverlay
		return m, cmd
	case withdrawn:
		if m.prompt != nil && m.prompt.reply == msg.reply {
			m.prompt = nil
		}
	case *loan:
		return m, tea.Exec(msg, nil)
	case leaving:
		m.rebooting, m.quitting = msg.rebooting, !msg.rebooting || !m.Simulated
	case actionOver:
		if m.quitting {
			return m, tea.Quit
		}
	case workDone:
		return m, m.finish(msg)
	case toolOutput:
		m.bridge.console.show(steps.ToolOutput(msg))
	case outputReady:
	default:
		return m, m.toPrompt(msg)
	}
	return m, nil
}

// spin stops while the screen waits for the user, so that it sends nothing.
func (m *model) spin(tick spinner.TickMsg) tea.Cmd {
	if m.idle() || m.prompt != nil {
		return nil
	}
	var cmd tea.Cmd
	m.spinner, cmd = m.spinner.Update(tick)
	return cmd
}

func (m *model) toPrompt(msg tea.Msg) tea.Cmd {
	if m.prompt == nil {
		return nil
	}
	cmd, over := m.prompt.update(msg)
	if !over {
		return cmd
	}
	m.prompt, m.scroll = nil, 0
	return m.spinner.Tick
}

// problemLines explains why the last action stopped. Backing out is no problem.
func (m *model) problemLines(width int, shown string) []string {
	var lines []string
	for _, notice := range m.notices {
		lines = append(lines, look.Wrap("", notice, width)...)
	}
	switch {
	case m.problem == nil || errors.Is(m.problem, steps.ErrDeclined) || text.Clean(m.problem.Error()) == shown:
	case errors.Is(m.problem, context.Canceled):
		lines = append(lines, "Stopped.")
	default:
		lines = append(lines, look.Wrap(m.Look.Mark(steps.Failed)+" ", lang.Sentence(text.Clean(m.problem.Error())), width)...)
	}
	if len(lines) > 0 {
		lines = append(lines, "")
	}
	return lines
}
