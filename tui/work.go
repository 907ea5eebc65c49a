package tui

import (
	"context"

	tea "github.com/charmbracelet/bubbletea"

	"ibwizard/exec/text"
	"ibwizard/steps"
	"ibwizard/steps/engine"
	"ibwizard/steps/engine/history"
	"ibwizard/steps/engine/recipes"
	"ibwizard/steps/engine/survey"
	"ibwizard/tui/component"
)

// actionOver comes between an action and the survey after it.
type actionOver struct{}

// workDone ends a piece of work, with a fresh report.
type workDone struct {
	report   survey.Report
	sketch   survey.Sketch
	openings []engine.Opening
	given    steps.Sheet
	err      error
}

// historyRead is the list of past actions.
type historyRead []history.Action

func (m *model) readHistory(ctx context.Context) error {
	actions, err := m.engine.History(ctx)
	m.bridge.send(historyRead(actions))
	return err
}

// recipesRead has every topic.
type recipesRead []recipes.Recipe

func (m *model) readRecipes(ctx context.Context) error {
	m.bridge.send(recipesRead(m.engine.Recipes(ctx)))
	return nil
}

// work does something with the engine, off the event loop, and surveys afterwards.
func (m *model) work(phase component.Phase, do func(context.Context) error) tea.Cmd {
	ctx, stop := context.WithCancel(m.ctx)
	m.stop, m.now.Phase, m.stale = stop, phase, false
	if phase == component.Acting {
		m.dismiss()
		m.bench.detail.Rewind()
		m.bridge.console.Begin("")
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
		return m.surveyAfter(err)
	})
}

// surveyAfter runs off the event loop, and reads all that the pages will need.
func (m *model) surveyAfter(err error) workDone {
	var report survey.Report
	if m.Only != nil {
		report = m.engine.SurveyOne(m.ctx, m.Only)
	} else {
		report = m.engine.Survey(m.ctx)
	}
	return workDone{report, report.Sketch(), m.engine.Openings(report), m.engine.Given(), err}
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
	if m.stop(); !m.stopping {
		m.stopping = true
		m.notify(stoppingNotice())
	}
}

func stoppingNotice() string {
	return text.T("Stopping. What would do harm if interrupted is left to finish.")
}

func (m *model) finish(done workDone) tea.Cmd {
	settled := component.Settled{
		First: !m.surveyed, Acted: m.now.Phase == component.Acting, Rebooted: m.rebooting, Guided: m.guided,
		PeerAdded: m.surveyed && len(done.report.Env.Hosts) > m.hosts,
	}
	m.surveyed, m.guided, m.bench.plan, m.hosts = true, false, nil, len(done.report.Env.Hosts)
	m.now.Report, m.now.Overview, m.now.Phase, m.now.Waits = done.report, done.report.Overview(), component.Idle, nil
	m.now.Sketch, m.now.Openings, m.now.Given = done.sketch, done.openings, done.given
	m.stopping, m.now.Notices = false, steps.Where(m.now.Notices, func(notice string) bool { return notice != stoppingNotice() })
	clear(m.now.Outdated)
	if m.asking() {
		m.stopAsking()
	}
	if settled.Acted || done.err != nil {
		m.now.Problem, m.ended = done.err, done.err
		m.bench.detail.Rewind()
	}
	if m.quitting {
		return tea.Quit
	}
	m.rebooting = false // only a simulated host gets here, and it is back at once
	m.bench.board.Show(m.situation())
	cmd := m.settle(settled)
	if m.idle() && m.stale {
		return tea.Batch(cmd, m.survey())
	}
	return cmd
}

// settle decides where the user stands after a piece of work.
func (m *model) settle(settled component.Settled) tea.Cmd {
	if last := m.now.Report.Env.LastPeer; settled.First && last != "" && m.onBench() {
		m.notify(text.F("The last peer was %s. Press p, and Enter, to look at both ends.", last))
	}
	if settled.PeerAdded || settled.Rebooted || m.undoing {
		m.home.Resume()
	}
	if returnTo := m.returnTo; returnTo != nil {
		m.returnTo, settled.Acted = nil, false
		m.standOn(returnTo)
	}
	cmd := m.serve(m.bench.board.Settle(settled))
	if m.undoing {
		cmd = tea.Batch(cmd, m.goTo(component.History))
		m.undoing = false
	}
	return cmd
}
