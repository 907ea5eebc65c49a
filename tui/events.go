package tui

import (
	"slices"
	"time"

	tea "github.com/charmbracelet/bubbletea"

	"ibwizard/exec"
	"ibwizard/exec/text"
	"ibwizard/steps"
	"ibwizard/steps/engine"
	"ibwizard/steps/engine/survey"
	"ibwizard/tui/component"
)

// glanced is a look at the ports.
type glanced struct{ overview survey.Overview }

const watchInterval = time.Second

func (m *model) glance(after time.Duration) tea.Cmd {
	return func() tea.Msg {
		if !(exec.WallClock{}).Sleep(m.ctx, after) {
			return nil
		}
		return glanced{m.engine.Glance(m.ctx)}
	}
}

// noteGlance surveys again when a port has changed by itself.
func (m *model) noteGlance(msg glanced) tea.Cmd {
	before := m.now.Overview.Ports
	m.now.Overview = msg.overview
	next := m.glance(watchInterval)
	if before == nil || slices.Equal(before, msg.overview.Ports) {
		return next
	}
	if m.now.Phase == component.Acting { // the survey after it sees the change
		return next
	}
	m.outdate()
	m.now.Notices = nil
	for _, port := range msg.overview.Ports {
		i := slices.IndexFunc(before, func(old survey.PortLine) bool { return old.ID == port.ID })
		if i >= 0 && before[i].String() != port.String() {
			m.notify(text.Clean(text.F("%s has changed: it is %s now.", port.Label, port.State)))
		}
	}
	if m.stale = !m.idle(); m.stale {
		return next
	}
	return tea.Batch(next, m.survey())
}

// outdate withdraws every step's result from the screen, until that step has been probed again.
func (m *model) outdate() {
	for _, step := range m.now.Report.Steps {
		m.now.Outdated[step.Name] = true
	}
}

func (m *model) noteEvent(event engine.Event) {
	switch event := event.(type) {
	case engine.Looked:
		m.now.Report.Env = event.Env
		m.outdate()
	case engine.Began:
		m.bench.plan = nil
		m.bench.board.Follow(event.Step)
	case engine.Waiting:
		m.noteWait(event)
	case engine.Probed:
		m.noteOutcome(event.Outcome)
	case engine.Proposed:
		m.bench.plan = component.NewPlan(m.Look, event, m.bridge.console)
		m.bench.detail.Rewind()
	case engine.Started, engine.Finished:
		if m.bench.plan != nil {
			m.bench.plan.Follow(event)
		}
	case engine.Notice:
		m.notify(event.Text)
	}
}

func (m *model) noteOutcome(outcome survey.Outcome) {
	m.now.Outdated[outcome.Name] = m.stale
	awaitsReboot := slices.ContainsFunc(outcome.Result.Findings, func(f steps.Finding) bool { return f.Status == steps.Reboot })
	if m.now.Phase == component.Acting && !outcome.Status.Worse(steps.Blocked) && !awaitsReboot {
		m.bridge.console.DenyReboot(outcome.Name)
	}
	outcomes := slices.Clone(m.now.Report.Steps) // work in hand may hold the old report
	if i := slices.IndexFunc(outcomes, func(old survey.Outcome) bool { return old.Name == outcome.Name }); i >= 0 {
		outcomes[i] = outcome
	}
	m.now.Report.Steps = outcomes
}

func (m *model) noteWait(wait engine.Waiting) {
	if !wait.Over {
		m.now.Waits = append(m.now.Waits, wait)
		return
	}
	wait.Over = false
	if i := slices.Index(m.now.Waits, wait); i >= 0 {
		m.now.Waits = slices.Concat(m.now.Waits[:i], m.now.Waits[i+1:])
	}
}
