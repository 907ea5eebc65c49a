package tui

import (
	"context"

	tea "github.com/charmbracelet/bubbletea"

	"ibwizard/steps"
	"ibwizard/steps/engine"
	"ibwizard/steps/engine/survey"
	"ibwizard/tui/component"
	"ibwizard/tui/walk"
)

// serve does what the components ask for, at once and in order, so that the next key finds it done.
func (m *model) serve(requests []component.Request) tea.Cmd {
	var cmds []tea.Cmd
	for _, request := range requests {
		cmds = append(cmds, m.serveOne(request))
	}
	return tea.Batch(cmds...)
}

func (m *model) serveOne(request component.Request) tea.Cmd {
	switch request := request.(type) {
	case component.RunStep:
		step, _ := engine.Find(m.engine.Steps(), request.Name) // the name is from the engine's own report
		return m.runStep(step)
	case component.Mend:
		return m.work(component.Acting, func(ctx context.Context) error { return m.engine.Mend(ctx, request.Finding) })
	case component.FixAll:
		return m.work(component.Acting, func(ctx context.Context) error {
			_, err := m.engine.Fix(ctx)
			return err
		})
	case component.Finish:
		report := m.now.Report
		return m.work(component.Acting, func(ctx context.Context) error { return m.endWalk(ctx, report) })
	case component.Probe:
		m.engine.Forget()
		return m.survey()
	case component.AddPeer:
		return m.work(component.Looking, m.engine.AddPeer)
	case component.Stop:
		m.interrupt()
	case component.Answer:
		m.reply <- request
		m.bench.stopAsking()
		return m.spinner.Tick
	case component.Notice:
		m.notify(request.Text)
	case component.Dismiss:
		m.dismiss()
	case component.ShowTool:
		return func() tea.Msg { return toolOutput(request.Run()) }
	case component.ShowOutput:
		m.open(m.output.page)
	case component.Back:
		m.open(m.bench)
	}
	return nil
}

// toolOutput is a step's own report, for the output pane.
type toolOutput steps.ToolOutput

// leaving ends the wizard from inside a piece of work.
type leaving struct{ rebooting bool }

// endWalk runs off the event loop.
func (m *model) endWalk(ctx context.Context, report survey.Report) error {
	choice, err := walk.End(ctx, m.engine, report, func(offer walk.Offer) (walk.Choice, error) {
		reply, err := m.bridge.Ask(ctx, offer.Question())
		if err != nil {
			return "", err
		}
		return walk.Choice(reply[0]), nil
	})
	if err == nil && choice != walk.Save {
		m.bridge.send(leaving{rebooting: choice == walk.Reboot})
	}
	return err
}
