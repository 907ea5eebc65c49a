package tui

import (
	"context"
	"io"

	tea "github.com/charmbracelet/bubbletea"

	"ibwizard/exec/text"
	"ibwizard/steps"
	"ibwizard/steps/engine"
	"ibwizard/tui/component"
)

// bridge carries the engine's calls into the event loop, and the user's answers back.
type bridge struct {
	send    func(tea.Msg)
	console *component.Console
	closed  <-chan struct{}
}

// outputReady asks for a redraw.
type outputReady struct{}

// asking is a question. Where that is nil, it asks for the approval of the plan on the screen.
type asking struct {
	question *steps.Question
	reply    chan component.Answer
}

// withdrawn says that nobody waits for the answer any more.
type withdrawn struct{ reply chan component.Answer }

// Show implements engine.UI. Output goes straight to the console, which tells the loop now and then.
func (b *bridge) Show(event engine.Event) {
	if b.send == nil {
		return
	}
	switch event := event.(type) {
	case engine.Printed:
		b.console.Add(event.Pane, event.Line, func() { b.send(outputReady{}) })
		return
	case engine.Began:
		b.console.Begin(event.Step)
	case engine.Started:
		b.console.Start(event)
	}
	b.send(event)
}

func (b *bridge) wait(ctx context.Context, question *steps.Question) component.Answer {
	reply := make(chan component.Answer, 1)
	b.send(asking{question, reply})
	select {
	case given := <-reply:
		return given
	case <-ctx.Done():
		b.send(withdrawn{reply})
		return component.Answer{Err: ctx.Err()}
	}
}

// Ask implements engine.UI.
func (b *bridge) Ask(ctx context.Context, question steps.Question) ([]string, error) {
	question.Title, question.Help = text.Clean(question.Title), text.Clean(question.Help)
	given := b.wait(ctx, &question)
	return given.Values, given.Err
}

// Approve implements engine.UI.
func (b *bridge) Approve(ctx context.Context) error { return b.wait(ctx, nil).Err }

// loan is a function that needs the plain terminal, in the shape that bubbletea runs such things.
type loan struct {
	use  func() error
	done chan error
}

func (l *loan) Run() error {
	l.done <- l.use()
	return nil
}

func (*loan) SetStdin(io.Reader)  {}
func (*loan) SetStdout(io.Writer) {}
func (*loan) SetStderr(io.Writer) {}

// Lend implements engine.UI.
func (b *bridge) Lend(use func() error) error {
	if b.send == nil { // the screen is not on show yet
		return use()
	}
	l := &loan{use: use, done: make(chan error, 1)}
	b.send(l)
	select {
	case err := <-l.done:
		return err
	case <-b.closed:
		return context.Canceled
	}
}
