package tui

import (
	"slices"
	"strings"
	"sync"
	"time"

	"ibwizard/exec/text"
	"ibwizard/steps/engine"

	tea "github.com/charmbracelet/bubbletea"

	"ibwizard/exec"
	"ibwizard/steps"
)

const (
	// keptLines bounds memory and drawing. The log has everything.
	keptLines     = 2000
	flushInterval = 50 * time.Millisecond
)

// outputReady asks for a redraw.
type outputReady struct{}

// stream is one pane's text.
type stream struct {
	title   string
	lines   []string
	partial bool
}

func (s *stream) add(line exec.Line) {
	if s.partial {
		s.lines = s.lines[:len(s.lines)-1]
	}
	if len(s.lines) >= 2*keptLines {
		s.lines = slices.Delete(s.lines, 0, keptLines)
	}
	s.lines, s.partial = append(s.lines, line.Text), line.Partial
}

// console collects output from the engine's goroutines, without waking the event loop for each line.
type console struct {
	mutex sync.Mutex
	main  stream
	// pair holds the two ends of a test, until the next command.
	pair    []stream
	started time.Time
	due     bool
}

func (c *console) start(event engine.Started) {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	c.closePair()
	c.started = time.Now()
	if len(event.Panes) > 1 {
		c.pair = []stream{{title: text.F("server: %s", text.Clean(event.Panes[0]))}, {title: text.F("client: %s", text.Clean(event.Panes[1]))}}
		return
	}
	c.main.title, c.main.partial = "$ "+text.Clean(event.Panes[0]), false
	c.main.add(exec.Line{Text: c.main.title})
}

// closePair moves a finished test into the transcript.
func (c *console) closePair() {
	for _, end := range c.pair {
		for _, text := range append([]string{"$ " + end.title}, end.lines...) {
			c.main.add(exec.Line{Text: text})
		}
	}
	c.pair = nil
}

func (c *console) add(pane int, line exec.Line, send func(tea.Msg)) {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	if pane < len(c.pair) {
		c.pair[pane].add(line)
	} else {
		c.main.add(line)
	}
	if c.due {
		return
	}
	c.due = true
	time.AfterFunc(flushInterval, func() {
		send(outputReady{})
		c.mutex.Lock()
		defer c.mutex.Unlock()
		c.due = false
		// Lines may have come since the screen was drawn.
		time.AfterFunc(flushInterval, func() { send(outputReady{}) })
	})
}

func (c *console) show(output steps.ToolOutput) {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	if title := "$ " + output.Command; c.main.title != title || c.pair != nil {
		c.closePair()
		c.main.title, c.main.partial = title, false
		for line := range strings.Lines(title + "\n" + output.Text) {
			c.main.add(exec.Line{Text: text.Clean(strings.TrimSuffix(line, "\n"))})
		}
	}
}

func (c *console) empty() bool {
	streams, _ := c.snapshot(1)
	return len(streams) == 1 && len(streams[0].lines) == 0
}

// snapshot copies the last lines of the pane or panes on show.
func (c *console) snapshot(most int) (streams []stream, started time.Time) {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	if streams = slices.Clone(c.pair); streams == nil {
		streams = []stream{c.main}
	}
	for i, s := range streams {
		streams[i].lines = slices.Clone(s.lines[max(0, len(s.lines)-most):])
	}
	return streams, c.started
}
