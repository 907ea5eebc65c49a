package tui

import (
	"context"
	"io"

	"ibwizard/exec/text"
	"ibwizard/steps/engine"

	tea "github.com/charmbracelet/bubbletea"

	"ibwizard/steps"
)

// bridge carries the engine's calls into the event loop, and the user's answers back.
type bridge struct {
	send    func(tea.Msg)
	console *console
	closed  <-chan struct{}
}

type answer struct {
	values []string
	err    error
}

// asking is a question, or with none the approval of the plan on the screen.
type asking struct {
	question *steps.Question
	reply    chan answer
}

// withdrawn says that nobody waits for the answer any more.
type withdrawn struct{ reply chan answer }

// Show implements steps.UI. Output goes straight to the console, which tells the loop now and then.
func (b *bridge) Show(event engine.Event) {
	if b.send == nil {
		return
	}
	switch event := event.(type) {
	case engine.Printed:
		b.console.add(event.Pane, event.Line, b.send)
		return
	case engine.Started:
		b.console.start(event)
	}
	b.send(event)
}

func (b *bridge) wait(ctx context.Context, question *steps.Question) answer {
	reply := make(chan answer, 1)
	b.send(asking{question, reply})
	select {
	case given := <-reply:
		return given
	case <-ctx.Done():
		b.send(withdrawn{reply})
		return answer{err: ctx.Err()}
	}
}

// Ask implements steps.UI.
func (b *bridge) Ask(ctx context.Context, question steps.Question) ([]string, error) {
	question.Title, question.Help = text.Clean(question.Title), text.Clean(question.Help)
	given := b.wait(ctx, &question)
	return given.values, given.err
}

// Approve implements steps.UI.
func (b *bridge) Approve(ctx context.Context) error { return b.wait(ctx, nil).err }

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

// Lend implements steps.UI.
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
