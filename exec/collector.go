package exec

import (
	"bytes"

	"ibwizard/exec/text"
)

const (
	// MaxKeptOutput is how much of its end a Collector keeps at least. It may keep twice as much.
	MaxKeptOutput = 512 << 10
	maxLineLength = 4 << 10
)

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

func (c *Collector) add(part []byte) {
	if len(part) > 0 && c.restart {
		c.line, c.restart = c.line[:0], false
	}
	for len(c.line)+len(part) > maxLineLength {
		room := maxLineLength - len(c.line)
		c.line = append(c.line, part[:room]...)
		c.endLine()
		part = part[room:]
	}
	c.line = append(c.line, part...)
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
