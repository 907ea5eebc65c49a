package tui

import (
	"context"
	"sync"
	"time"

	"github.com/charmbracelet/bubbles/spinner"
	tea "github.com/charmbracelet/bubbletea"

	"ibwizard/steps"
	"ibwizard/steps/engine"
	"ibwizard/steps/engine/survey"
	"ibwizard/tui/component"
	"ibwizard/tui/look"
)

// model joins the engine to the pages: it keeps the situation up to date, and serves their requests.
type model struct {
	Options
	ctx    context.Context
	engine *engine.Engine
	bridge *bridge
	// working is held while the engine is in use.
	working sync.Mutex

	size    component.Size
	keys    screenKeys
	spinner spinner.Model
	// page is on show: the workbench, or one that a link leads to.
	page   page
	bench  *workbench
	links  []link
	output link

	now      component.Situation
	surveyed bool
	// stale is true when a port has changed since the last survey began.
	stale bool
	// stop cancels the work in hand, and reply takes the answer that it waits for.
	stop  context.CancelFunc
	reply chan component.Answer
	// ended is how the last action did.
	ended error

	quitting, rebooting bool
}

func newModel(ctx context.Context, e *engine.Engine, b *bridge, options Options) *model {
	b.closed = ctx.Done()
	m := &model{
		Options: options, ctx: ctx, engine: e, bridge: b,
		size: component.Size{Width: 80, Height: 24}, keys: newScreenKeys(), spinner: newSpinner(options.Look),
		now: component.Situation{Outdated: map[string]bool{}},
	}
	var checklist []steps.Description
	for _, step := range e.Steps() {
		description := step.Describe()
		checklist = append(checklist, description)
		if m.Only == nil || m.Only.Describe().Name == description.Name {
			m.now.Report.Steps = append(m.now.Report.Steps, survey.Outcome{Description: description})
		}
	}
	var board component.Board = component.NewStepList(m.Look, checklist, m.Only != nil)
	if e.Doctor() {
		board = component.NewDoctor(m.Look, m.Fix)
	}
	m.bench = newWorkbench(m.Look, board, b.console)
	m.addPages()
	m.open(m.bench)
	m.layout()
	return m
}

func newSpinner(l look.Look) spinner.Model {
	frames := spinner.Line
	if l.Unicode {
		frames = spinner.MiniDot
	}
	frames.FPS = time.Second / 4 // each turn is a frame over SSH
	return spinner.New(spinner.WithSpinner(frames))
}

// Init implements tea.Model. The list is painted at once, and fills in.
func (m *model) Init() tea.Cmd {
	defer m.layout()
	if m.Only != nil {
		return tea.Batch(m.glance(0), m.runStep(m.Only))
	}
	return tea.Batch(m.glance(0), m.work(component.Looking, m.engine.OfferToKeep))
}

// Update implements tea.Model.
func (m *model) Update(msg tea.Msg) (tea.Model, tea.Cmd) {
	cmd := m.handle(msg)
	m.layout()
	return m, cmd
}

func (m *model) handle(msg tea.Msg) tea.Cmd {
	switch msg := msg.(type) {
	case tea.WindowSizeMsg:
		if msg.Width > 0 && msg.Height > 0 { // serial lines report none
			m.size = component.Size{Width: msg.Width, Height: msg.Height}
		}
	case tea.KeyMsg:
		return m.handleKeys(msg)
	case spinner.TickMsg:
		return m.spin(msg)
	case glanced:
		return m.noteGlance(msg)
	case engine.Event:
		m.noteEvent(msg)
	case asking:
		m.ask(msg)
	case withdrawn:
		if m.reply == msg.reply {
			m.bench.stopAsking()
		}
	case *loan:
		return tea.Exec(msg, nil)
	case leaving:
		backAtOnce := msg.rebooting && m.Simulated
		m.rebooting, m.quitting = msg.rebooting, !backAtOnce
	case actionOver:
		if m.quitting {
			return tea.Quit
		}
	case workDone:
		return m.finish(msg)
	case toolOutput:
		m.bridge.console.ShowTool(steps.ToolOutput(msg))
	case outputReady:
	default:
		return m.toPrompt(msg)
	}
	return nil
}

func (m *model) ask(request asking) {
	m.reply = request.reply
	m.open(m.bench)
	if request.question != nil {
		m.bench.prompt = component.NewPrompt(m.Look, *request.question)
		return
	}
	if m.bench.plan == nil { // the engine proposes first; without that there is nothing to agree to
		m.reply <- component.Answer{Err: steps.ErrDeclined}
		return
	}
	m.bench.approving = true
}

// spin stops while the screen waits for the user, so that it sends nothing.
func (m *model) spin(tick spinner.TickMsg) tea.Cmd {
	if m.idle() || m.bench.asking() {
		return nil
	}
	var cmd tea.Cmd
	m.spinner, cmd = m.spinner.Update(tick)
	return cmd
}

func (m *model) notify(sentence string) { m.now.Notices = append(m.now.Notices, sentence) }

func (m *model) dismiss() { m.now.Problem, m.now.Notices = nil, nil }
