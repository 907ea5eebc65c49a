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
	"ibwizard/steps/engine/watch"
	"ibwizard/tui/component"
	"ibwizard/tui/look"
	"ibwizard/tui/pages"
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
	// page is on show. It is the last of above, or else base, which is the home page or the workbench.
	page, base page
	above      []page
	pages      map[component.Place]page
	links      []link
	bench      *workbench
	steps      *component.StepList
	home       *pages.Home
	options    *pages.Options
	help       *pages.Help
	// monitor is nil while no graph is on show.
	monitor *watch.Monitor

	now      component.Situation
	surveyed bool
	// hosts counts those of the last survey.
	hosts int
	// stale is true when a port has changed since the last survey began.
	stale bool
	// stop cancels the work in hand, and reply takes the answer that it waits for.
	stop  context.CancelFunc
	reply chan component.Answer
	// prompt is the question that it asks, and promptPage the page that has it.
	prompt     *component.Prompt
	promptPage page
	// guided is true while the whole set-up runs, and undoing while an undo does.
	guided, undoing bool
	// returnTo is the page to stand on again after work that is no step of the walk.
	returnTo page
	// ended is how the last action did.
	ended error

	// language is the one that the user has asked for. Every text is made anew then, with a new screen.
	language string

	quitting, rebooting, stopping bool
}

func newModel(ctx context.Context, e *engine.Engine, b *bridge, options Options) *model {
	b.closed = ctx.Done()
	m := &model{
		Options: options, ctx: ctx, engine: e, bridge: b,
		size: usualSize, keys: newScreenKeys(), spinner: newSpinner(options.Look),
		now: component.Situation{Outdated: map[string]bool{}, Doctor: e.Doctor(), Given: e.Given()},
	}
	var checklist []steps.Description
	for _, step := range e.Steps() {
		description := step.Describe()
		checklist = append(checklist, description)
		if m.Only == nil || m.Only.Describe().Name == description.Name {
			m.now.Report.Steps = append(m.now.Report.Steps, survey.Outcome{Description: description})
		}
	}
	m.steps = component.NewStepList(m.Look, checklist, m.Only != nil)
	m.bench = newWorkbench(m.Look, m.steps, b.console)
	if e.Doctor() {
		m.bench.board = component.NewDoctor(m.Look, m.Fix)
	}
	m.addPages(checklist)
	m.standOn(m.bench)
	if m.bench.hasHome = !e.Doctor() && m.Only == nil; m.bench.hasHome {
		m.standOn(m.home)
	}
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

// Init implements tea.Model. The page is painted at once, and fills in.
func (m *model) Init() tea.Cmd {
	defer m.layout()
	if m.Only != nil {
		return tea.Batch(m.glance(0), m.runStep(m.Only))
	}
	return tea.Batch(m.glance(0), m.work(component.Looking, m.engine.OfferToKeep))
}

// Update implements tea.Model.
func (m *model) Update(msg tea.Msg) (tea.Model, tea.Cmd) {
	cmd := tea.Batch(m.handle(msg), m.followTraffic())
	m.layout()
	return m, cmd
}

func (m *model) handle(msg tea.Msg) tea.Cmd {
	switch msg := msg.(type) {
	case tea.WindowSizeMsg:
		m.size = resized(m.size, msg)
	case tea.KeyMsg:
		return m.handleKeys(msg)
	case spinner.TickMsg:
		return m.spin(msg)
	case glanced:
		return m.noteGlance(msg)
	case sampled:
		return m.noteSample(msg)
	case recipesRead:
		m.now.Recipes = msg
	case historyRead:
		m.now.History = msg
	case engine.Event:
		m.noteEvent(msg)
	case asking:
		m.ask(msg)
	case withdrawn:
		if m.reply == msg.reply {
			m.stopAsking()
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
		m.bridge.console.ShowTool(msg.step, msg.output)
	case outputReady:
	default:
		return m.toPrompt(msg)
	}
	return nil
}

func (m *model) ask(request asking) {
	m.reply = request.reply
	// The home page and the options ask their own questions. All else is the workbench's.
	if asksItself := m.page == page(m.home) || m.page == page(m.options); !asksItself || request.question == nil {
		m.standOn(m.bench)
	}
	if request.question != nil {
		m.prompt, m.promptPage = component.NewPrompt(m.Look, *request.question), m.page
		return
	}
	if m.bench.plan == nil { // the engine proposes first; without that there is nothing to agree to
		m.reply <- component.Answer{Err: steps.ErrDeclined}
		return
	}
	m.bench.approving = true
}

// asking reports that the engine waits for the user.
func (m *model) asking() bool { return m.prompt != nil || m.bench.approving }

// prompting reports that a question is on show, and has the keys.
func (m *model) prompting() bool { return m.prompt != nil && m.page == m.promptPage }

func (m *model) stopAsking() {
	m.prompt, m.bench.approving = nil, false
	m.bench.detail.Rewind()
}

// spin stops while the screen waits for the user, so that it sends nothing.
func (m *model) spin(tick spinner.TickMsg) tea.Cmd {
	if m.idle() || m.asking() {
		return nil
	}
	var cmd tea.Cmd
	m.spinner, cmd = m.spinner.Update(tick)
	return cmd
}

func (m *model) notify(sentence string) { m.now.Notices = append(m.now.Notices, sentence) }

func (m *model) dismiss() { m.now.Problem, m.now.Notices = nil, nil }
