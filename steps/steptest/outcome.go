package steptest

import (
	"fmt"
	"slices"
	"strings"

	"ibwizard/fixtures"
	"ibwizard/steps"
	"ibwizard/steps/engine/survey"
)

// Outcome is how one command ended. A check that fails ends the test and shows Text; one that holds returns the Outcome.
type Outcome struct {
	T Tester
	survey.Report
	Err error
	// Text is all that a person would have read.
	Text string
	// Ran has the changes that were made, as shell lines.
	Ran []string
}

func (o Outcome) conclusion() string {
	var lines strings.Builder
	for _, step := range o.Steps {
		fmt.Fprintf(&lines, "%s %s: %s %s\n", step.Name, step.Status, step.Summary, strings.Join(slices.Concat(step.Details, step.ToPaste), " | "))
	}
	for _, f := range o.Findings() {
		fmt.Fprintf(&lines, "%s %s: %s | %s | %s\n", f.Severity, f.Kind.Code, f.Summary, strings.Join(f.Evidence, " | "), f.Fix)
	}
	return fmt.Sprintf("%serror: %v", &lines, o.Err)
}

// Want checks any condition. The format says what was wanted.
func (o Outcome) Want(holds bool, format string, args ...any) Outcome {
	o.T.Helper()
	if !holds {
		o.T.Fatalf("want %s, after:\n%s", fmt.Sprintf(format, args...), o.Text)
	}
	return o
}

// After shows an earlier command's text too, should a check fail.
func (o Outcome) After(earlier Outcome) Outcome {
	o.Text = earlier.Text + "\n\n-- and then:\n" + o.Text
	return o
}

// Succeeds checks that there was no error, whatever the exit code. When names the moment, for the message.
func (o Outcome) Succeeds(when string) Outcome {
	o.T.Helper()
	return o.Want(o.Err == nil, "no error %s", when)
}

// Exits checks the exit code of a command that ended without an error.
func (o Outcome) Exits(code int) Outcome {
	o.T.Helper()
	return o.Want(o.Err == nil && o.ExitCode() == code, "exit %d", code)
}

// Blames checks the codes of every error and warning, in order. A code that repeats counts once.
func (o Outcome) Blames(codes ...string) Outcome {
	o.T.Helper()
	var got []string
	for _, f := range steps.Where(o.Findings(), func(f steps.Finding) bool { return f.Severity != steps.Info }) {
		got = append(got, f.Kind.Code)
	}
	return o.Want(o.Err == nil && slices.Equal(slices.Compact(got), codes), "the blame on %v, not on %v", codes, got)
}

// Says checks that Text holds each part.
func (o Outcome) Says(parts ...string) Outcome {
	o.T.Helper()
	for _, part := range parts {
		o.Want(strings.Contains(o.Text, part), "%q", part)
	}
	return o
}

// NeverSays checks that Text holds none of the parts.
func (o Outcome) NeverSays(parts ...string) Outcome {
	o.T.Helper()
	for _, part := range parts {
		o.Want(!strings.Contains(o.Text, part), "no %q", part)
	}
	return o
}

// ChangesNothing checks that no host was changed.
func (o Outcome) ChangesNothing() Outcome {
	o.T.Helper()
	return o.Want(len(o.Ran) == 0, "no change, but ran %q", o.Ran)
}

// Refuses checks for a refusal with a code, before any change.
func (o Outcome) Refuses(code string) Outcome {
	o.T.Helper()
	return o.Want(steps.Refused(o.Err) && steps.ErrorCode(o.Err) == code, "the refusal %s", code).ChangesNothing()
}

// Leaves checks the addresses of a host's first port, written as "[10.9.0.1/24 10.8.0.1/24]".
func (o Outcome) Leaves(h *fixtures.Host, addresses string) Outcome {
	o.T.Helper()
	return o.Want(fmt.Sprint(Near(h).Addresses) == addresses, "the addresses %s, not %v", addresses, Near(h).Addresses)
}

// Keeps checks that a file holds each part exactly once.
func (o Outcome) Keeps(h *fixtures.Host, file string, parts ...string) Outcome {
	o.T.Helper()
	for _, part := range parts {
		o.Want(strings.Count(h.Files[file].Content, part) == 1, "%q once in:\n%s", part, h.Files[file].Content)
	}
	return o
}
