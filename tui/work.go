package tui

import (
	"context"

	tea "github.com/charmbracelet/bubbletea"

	"ibwizard/exec/text"
	"ibwizard/steps"
	"ibwizard/steps/engine/survey"
	"ibwizard/tui/component"
)

// actionOver comes between an action and the survey after it.
type actionOver struct{}

// workDone ends a piece of work, with a fresh report.
type workDone struct {
	report survey.Report
	err    error
}

// work does something with the engine, off the event loop, and surveys afterwards.
func (m *model) work(phase component.Phase, do func(context.Context) error) tea.Cmd {
	ctx, stop := context.WithCancel(m.ctx)
	m.stop, m.now.Phase, m.stale = stop, phase, false
	if phase == component.Acting {
		m.dismiss()
		m.bench.detail.Rewind()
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

func (m *model) runStep(step steps.Step) tea.Cmd {
	return m.work(component.Acting, func(ctx context.Context) error {
		_, err := m.engine.Run(ctx, step)
		return err
	})
}

func (m *model) survey() tea.Cmd {
	m.outdate()
	return m.work(component.Looking, func(context.Context) error { return nil })
}

func (m *model) idle() bool { return m.now.Phase == component.Idle }

func (m *model) interrupt() {
	m.stop()
	m.notify(text.T("Stopping. What would do harm if interrupted is left to finish."))
}

func (m *model) finish(done workDone) tea.Cmd {
	settled := component.Settled{First: !m.surveyed, Acted: m.now.Phase == component.Acting, Rebooted: m.rebooting}
	m.surveyed, m.bench.plan = true, nil
	m.now.Report, m.now.Overview, m.now.Phase, m.now.Waits = done.report, done.report.Overview(), component.Idle, nil
	clear(m.now.Outdated)
	if m.bench.asking() {
		m.bench.stopAsking()
	}
	if settled.Acted || done.err != nil {
		m.now.Problem, m.ended = done.err, done.err
		m.bench.detail.Rewind()
	}
	if m.quitting {
		return tea.Quit
	}
	if last := done.report.Env.LastPeer; settled.First && last != "" {
		m.notify(text.F("The last peer was %s. Press p, and Enter, to look at both ends.", last))
	}
	m.rebooting = false // only a simulated host gets here, and it is back at once
	m.bench.board.Show(m.situation())
	cmd := m.serve(m.bench.board.Settle(settled))
	if m.idle() && m.stale {
		return tea.Batch(cmd, m.survey())
	}
	return cmd
}
