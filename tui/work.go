package tui

import (
	"context"
	"slices"
	"time"

	"ibwizard/exec/text"
	"ibwizard/steps/engine"
	"ibwizard/steps/engine/survey"

	tea "github.com/charmbracelet/bubbletea"

	"ibwizard/exec"
	"ibwizard/steps"
)

// workDone ends a piece of work, with a fresh report.
type workDone struct {
	report survey.Report
	err    error
}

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

// work does something with the engine, off the event loop, and surveys afterwards.
func (m *model) work(acting bool, do func(context.Context) error) tea.Cmd {
	ctx, stop := context.WithCancel(m.ctx)
	m.stop, m.acting, m.stale = stop, acting, false
	if acting {
		m.problem, m.notices, m.scroll = nil, nil, 0
	}
	return tea.Batch(m.spinner.Tick, func() tea.Msg {
		m.working.Lock()
		defer m.working.Unlock()
		defer stop()
		if m.ctx.Err() != nil {
			return nil
		}
		err := do(ctx)
		m.bridge.send(actionOver{})
		if m.Only != nil {
			return workDone{m.engine.SurveyOne(m.ctx, m.Only), err}
		}
		return workDone{m.engine.Survey(m.ctx), err}
	})
}

// actionOver comes between an action and the survey after it.
type actionOver struct{}

func (m *model) runStep(step steps.Step) tea.Cmd {
	return m.work(true, func(ctx context.Context) error {
		_, err := m.engine.Run(ctx, step)
		return err
	})
}

func (m *model) survey() tea.Cmd {
	m.outdate()
	return m.work(false, func(context.Context) error { return nil })
}

func (m *model) idle() bool { return m.stop == nil }

func (m *model) noteGlance(msg glanced) tea.Cmd {
	before := m.overview.Ports
	m.overview = msg.overview
	next := m.glance(watchInterval)
	if before == nil || slices.Equal(before, m.overview.Ports) {
		return next
	}
	m.outdate()
	if m.acting {
		return next
	}
	m.notices = nil
	for _, port := range m.overview.Ports {
		if !slices.Contains(before, port) {
			m.notices = append(m.notices, text.Clean(text.F("%s has changed: it is %s now.", port.Label, port.State)))
		}
	}
	if m.stale = !m.idle(); m.stale {
		return next
	}
	return tea.Batch(next, m.survey())
}

func (m *model) show(event engine.Event) {
	switch event := event.(type) {
	case engine.Looked:
		m.report.Env = event.Env
		m.outdate()
	case engine.Waiting:
		m.noteWait(event)
	case engine.Probed:
		m.outdated[event.Outcome.Name] = m.stale
		m.report.Steps = slices.Clone(m.report.Steps)
		for i := range m.report.Steps {
			if m.report.Steps[i].Name == event.Outcome.Name {
				m.report.Steps[i] = event.Outcome
			}
		}
	case engine.Proposed:
		m.plan, m.scroll = &planView{Proposed: event, current: -1}, 0
	case engine.Started:
		if m.plan != nil {
			m.plan.current = event.Index
		}
	case engine.Finished:
		if m.plan != nil && event.Err == nil {
			m.plan.done = event.Index + 1
		}
	case engine.Notice:
		m.notices = append(m.notices, event.Text)
	}
}

func (m *model) finish(done workDone) tea.Cmd {
	first := !m.surveyed
	m.report, m.overview, m.surveyed = done.report, done.report.Overview(), true
	m.stop, m.plan, m.prompt, m.waits = nil, nil, nil, nil
	clear(m.outdated)
	if m.acting || done.err != nil {
		m.problem, m.ended, m.scroll = done.err, done.err, 0
	}
	if m.quitting {
		return tea.Quit
	}
	cmd := m.board.settled(first)
	if m.idle() {
		m.acting = false
		if m.stale {
			return tea.Batch(cmd, m.survey())
		}
	}
	return cmd
}
