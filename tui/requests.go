package tui

import (
	"context"

	tea "github.com/charmbracelet/bubbletea"

	"ibwizard/exec/text"
	"ibwizard/steps"
	"ibwizard/steps/engine"
	"ibwizard/steps/engine/survey"
	"ibwizard/tui/component"
	"ibwizard/tui/lang"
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
	case component.SetUp:
		m.standOn(m.bench)
		m.guided = true
		return m.work(component.Acting, m.engine.SetUp)
	case component.Tell:
		m.now.Told = request.Told
	case component.Prepare:
		return m.work(component.Looking, func(ctx context.Context) error { return m.engine.Prepare(ctx, request.Opening, request.Reply) })
	case component.AskOption:
		return m.work(component.Looking, func(ctx context.Context) error { return m.engine.AskOption(ctx, request.Option) })
	case component.Undo:
		return m.undo(request.Step)
	case component.Finish:
		report := m.now.Report
		m.returnTo = m.base
		return m.work(component.Acting, func(ctx context.Context) error { return m.endWalk(ctx, report, request.Choice) })
	case component.Probe:
		m.engine.Forget()
		return m.survey()
	case component.AddPeer:
		return m.work(component.Looking, m.engine.AddPeer)
	case component.Stop:
		m.interrupt()
	case component.Answer:
		m.reply <- request
		m.stopAsking()
		return m.spinner.Tick
	case component.Notice:
		m.notify(request.Text)
	case component.Dismiss:
		m.dismiss()
	case component.ShowTool:
		return func() tea.Msg { return toolOutput{request.Step, request.Run()} }
	case component.Open:
		return m.goTo(request.Place)
	case component.Back:
		return m.goBack()
	}
	return nil
}

func (m *model) undo(name string) tea.Cmd {
	m.undoing, m.returnTo = true, m.base
	m.standOn(m.bench)
	return m.work(component.Acting, func(ctx context.Context) error {
		step, err := engine.Find(m.engine.Steps(), name)
		if err == nil {
			_, err = m.engine.Undo(ctx, step)
		}
		return err
	})
}

// toolOutput is a step's own report, for the output pane.
type toolOutput struct {
	step   string
	output steps.ToolOutput
}

// leaving ends the wizard from inside a piece of work.
type leaving struct{ rebooting bool }

// endWalk runs off the event loop.
func (m *model) endWalk(ctx context.Context, report survey.Report, chosen walk.Choice) error {
	choice, err := walk.End(ctx, m.engine, report, func(offer walk.Offer) (walk.Choice, error) {
		if chosen == walk.Reboot { // it may be the menu's first entry, where one Enter too many would land
			return chosen, m.engine.Confirm(ctx, text.T("Reboot now?"), lang.Sentence(offer.Reason))
		}
		if chosen != "" {
			return chosen, nil
		}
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
