package exec

import (
	"bytes"
	"strings"

	"ibwizard/exec/text"
)

const (
	MaxKeptOutput = 512 << 10
	maxLineLength = 4 << 10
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
	content := strings.TrimSpace(o.Text)
	return strings.TrimSpace(text.Clean(content[strings.LastIndexAny(content, "\r\n")+1:]))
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

// Collector splits a stream into lines for a sink, and keeps a bounded tail of it.
type Collector struct {
	Sink    Sink
	kept    []byte
	line    []byte
	restart bool // a carriage return came: more text replaces the line
}

func (c *Collector) Write(data []byte) (int, error) {
	c.kept = append(c.kept, data...)
	if len(c.kept) > 2*MaxKeptOutput {
		c.kept = c.kept[:copy(c.kept, c.kept[len(c.kept)-MaxKeptOutput:])]
	}
	for rest := data; len(rest) > 0; {
		end := bytes.IndexAny(rest, "\r\n")
		if end < 0 {
			c.add(rest)
			break
		}
		c.add(rest[:end])
		c.restart = rest[end] == '\r'
		if !c.restart {
			c.endLine()
		}
		rest = rest[end+1:]
	}
	if len(c.line) > 0 {
		c.Sink(Line{Text: text.Clean(string(c.line)), Partial: true})
	}
	return len(data), nil
}

func (c *Collector) add(text []byte) {
	if len(text) > 0 && c.restart {
		c.line, c.restart = c.line[:0], false
	}
	for len(c.line)+len(text) > maxLineLength {
		room := maxLineLength - len(c.line)
		c.line = append(c.line, text[:room]...)
		c.endLine()
		text = text[room:]
	}
	c.line = append(c.line, text...)
}

func (c *Collector) endLine() {
	c.Sink(Line{Text: text.Clean(string(c.line))})
	c.line = c.line[:0]
}

// Finish ends an open line and returns the kept text.
func (c *Collector) Finish() string {
	if len(c.line) > 0 {
		c.endLine()
	}
	return string(c.kept)
}
