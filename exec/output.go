package exec

import (
	"strings"

	"ibwizard/exec/text"
)

// Output is how an operation ended.
type Output struct {
	// Text is the end of what was printed, stdout and stderr together. The log has all of it.
	Text     string   `json:"text,omitempty"`
	Exit     int      `json:"exit,omitempty"`
	Signal   string   `json:"signal,omitempty"`
	TimedOut bool     `json:"timed_out,omitempty"`
	Err      *Failure `json:"err,omitempty"`
	// Server is the other half of a Pair.
	Server *Output `json:"server,omitempty"`
	// StillOpen is the shell line that closes an Opening of a Pair, where that has failed.
	StillOpen string `json:"still_open,omitempty"`
	// Next is the output of the next Pair of a Together. A list would keep outputs from being compared.
	Next *Output `json:"next,omitempty"`
}

// Failed returns nil for a clean exit, and otherwise the most telling reason.
func (o Output) Failed() error {
	switch {
	case o.Err != nil:
		return o.Err
	case o.TimedOut:
		return text.Error("it did not finish in time and was stopped")
	case o.Signal != "":
		return text.Errorf("it ended by a signal (%s)", o.Signal)
	case o.Exit != 0 && o.LastLine() != "":
		return text.Errorf("%s (exit %d)", o.LastLine(), o.Exit)
	case o.Exit != 0:
		return text.Errorf("exit %d, with no output", o.Exit)
	}
	return nil
}

// LastLine is the last line that says anything.
func (o Output) LastLine() string {
	printed := strings.TrimSpace(o.Text)
	return strings.TrimSpace(text.Clean(printed[strings.LastIndexAny(printed, "\r\n")+1:]))
}

// Line is one clean line of output. A partial one, such as a progress figure, is replaced by the next.
type Line struct {
	Text    string `json:"text"`
	Partial bool   `json:"partial,omitempty"`
}

// Sink receives output as it comes.
type Sink func(Line)

// Discard is a Sink that drops everything.
func Discard(Line) {}
