// Package plain is the interface without a screen: lines and prompts for people, and JSON for programs.
// It never moves the cursor, so it serves pipes, dumb terminals and screen readers.
package plain

import (
	"bufio"
	"context"
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"

	"ibwizard/exec/text"
	"ibwizard/steps"
	"ibwizard/steps/engine"
	"ibwizard/tui/lang"
	"ibwizard/tui/look"
)

// UI prints the engine's events, and reads answers a line at a time. The end of the input means no.
type UI struct {
	In   io.Reader
	Out  io.Writer
	Look look.Look
	// DryRun prints each plan so that it can be pasted.
	DryRun bool

	mutex        sync.Mutex
	paired       bool
	lastProgress time.Time
	lines        chan string
}

func (u *UI) print(lines ...string) {
	for _, line := range lines {
		_, _ = fmt.Fprintln(u.Out, line) // with the terminal gone, the work goes on
	}
}

// Show implements engine.UI.
func (u *UI) Show(event engine.Event) {
	u.mutex.Lock()
	defer u.mutex.Unlock()
	switch event := event.(type) {
	case engine.Proposed:
		u.propose(event)
	case engine.Started:
		u.paired = len(event.Panes) > 1
		u.print("==> " + look.Title(event.Change))
	case engine.Printed:
		u.output(event)
	case engine.Notice:
		u.print(u.comment() + event.Text)
	case engine.Waiting:
		if !event.Over {
			u.print(u.comment() + event.String())
		}
	}
}

func (u *UI) comment() string {
	if u.DryRun {
		return "# "
	}
	return ""
}

func (u *UI) propose(proposal engine.Proposed) {
	u.print("", u.comment()+text.F("Plan for %s:", proposal.Step))
	for _, change := range proposal.Plan {
		u.print("  # " + look.Title(change))
		diff := u.Look.Diff(change)
		for _, line := range diff {
			u.print("  #   " + line)
		}
		if u.DryRun || len(diff) == 0 {
			u.print("  " + text.Clean(change.Shell()))
		}
	}
	for _, warning := range proposal.Warnings {
		u.print(u.comment() + "! " + warning)
	}
}

func (u *UI) output(event engine.Printed) {
	const progressInterval = 2 * time.Second
	if event.Line.Partial {
		if time.Since(u.lastProgress) < progressInterval || !strings.HasSuffix(event.Line.Text, "%") {
			return
		}
		u.lastProgress = time.Now()
	}
	prefix := "    "
	if u.paired {
		prefix = "  " + []string{text.T("server"), text.T("client")}[event.Pane] + "| "
	}
	u.print(prefix + event.Line.Text)
}

// Lend implements engine.UI. The terminal is free anyway.
func (*UI) Lend(use func() error) error { return use() }

// readLine keeps one reader for all prompts, so that piped answers reach them in turn.
func (u *UI) readLine(ctx context.Context, prompt string) (string, error) {
	_, _ = fmt.Fprint(u.Out, prompt)
	if u.lines == nil {
		u.lines = make(chan string)
		go func() {
			defer close(u.lines)
			for scanner := bufio.NewScanner(u.In); scanner.Scan(); {
				u.lines <- scanner.Text()
			}
		}()
	}
	select {
	case line, more := <-u.lines:
		if more {
			return strings.TrimSpace(line), nil
		}
		u.print("")
		return "", steps.ErrDeclined
	case <-ctx.Done():
		u.print("")
		return "", ctx.Err()
	}
}

// Approve implements engine.UI.
func (u *UI) Approve(ctx context.Context) error {
	line, err := u.readLine(ctx, text.T("Run this plan? [y/N]")+" ")
	if err == nil && !isYes(line) {
		return steps.ErrDeclined
	}
	return err
}

func isYes(line string) bool {
	return slices.Contains([]string{"y", "yes", "是", "是的", "好", "确定", "确认"}, strings.TrimSuffix(strings.ToLower(steps.Tidy(line)), "."))
}

// Ask implements engine.UI.
func (u *UI) Ask(ctx context.Context, question steps.Question) ([]string, error) {
	u.print("", text.Clean(question.Title))
	if question.Help != "" && question.Form != steps.ChooseMany {
		u.print(text.Clean(question.Help))
	}
	if question.Form == steps.YesOrNo {
		line, err := u.readLine(ctx, text.T("[y/N]")+" ")
		return []string{strconv.FormatBool(isYes(line))}, err
	}
	prompt := u.listChoices(question)
	for {
		line, err := u.readLine(ctx, prompt)
		if err != nil {
			return nil, err
		}
		values, err := interpret(question, line)
		if err == nil {
			return values, nil
		}
		u.print(lang.Sentence(text.Clean(err.Error())))
	}
}

func (u *UI) listChoices(question steps.Question) (prompt string) {
	defaults := question.Default
	if len(question.Choices) > 0 {
		defaults = nil
	}
	for i, choice := range question.Choices {
		u.print(fmt.Sprintf("  %d) %s", i+1, text.Clean(choice.Label)))
		if slices.Contains(question.Default, choice.Value) {
			defaults = append(defaults, strconv.Itoa(i+1))
		}
	}
	switch {
	case len(defaults) == 0:
		return "> "
	case len(question.Choices) == 0:
		return text.F("[%s; - for none]", text.Clean(defaults[0])) + " > "
	}
	return "[" + strings.Join(defaults, " ") + "] > "
}

func interpret(question steps.Question, line string) ([]string, error) {
	switch {
	case line == "":
		return question.Default, nil
	case line == "-":
		return nil, nil
	}
	words := []string{line}
	if question.Form == steps.ChooseMany {
		words = strings.Fields(strings.ReplaceAll(steps.Tidy(line), ",", " "))
	}
	for i, word := range words {
		if number, err := strconv.Atoi(steps.Tidy(word)); err == nil && number >= 1 && number <= len(question.Choices) {
			words[i] = question.Choices[number-1].Value
			continue
		}
		value, err := question.Clean(word)
		offered := slices.ContainsFunc(question.Choices, func(choice steps.Choice) bool { return choice.Value == value })
		if len(question.Choices) > 0 && !offered {
			return nil, text.Errorf("type a number from 1 to %d", len(question.Choices))
		}
		if err != nil {
			return nil, err
		}
	}
	return words, nil
}
