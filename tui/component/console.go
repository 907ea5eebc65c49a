package component

import (
	"slices"
	"strings"
	"sync"
	"time"

	"ibwizard/exec"
	"ibwizard/exec/text"
	"ibwizard/steps"
	"ibwizard/steps/engine"
)

const (
	// keptLines bounds memory and drawing. The log has everything.
	keptLines     = 2000
	flushInterval = 50 * time.Millisecond
)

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

// Console collects output from the engine's goroutines, without waking the event loop for each line.
type Console struct {
	mutex sync.Mutex
	main  stream
	// pair holds the two ends of a test, until the next command.
	pair    []stream
	started time.Time
	due     bool
}

// Start begins the output of a change.
func (c *Console) Start(event engine.Started) {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	c.closePair()
	c.started = time.Now()
	if len(event.Panes) > 1 {
		c.pair = []stream{
			{title: text.F("server: %s", text.Clean(event.Panes[0]))},
			{title: text.F("client: %s", text.Clean(event.Panes[1]))},
		}
		return
	}
	c.main.title, c.main.partial = "$ "+text.Clean(event.Panes[0]), false
	c.main.add(exec.Line{Text: c.main.title})
}

// closePair moves a finished test into the transcript.
func (c *Console) closePair() {
	for _, end := range c.pair {
		for _, line := range append([]string{"$ " + end.title}, end.lines...) {
			c.main.add(exec.Line{Text: line})
		}
	}
	c.pair = nil
}

// Add takes a line. It calls redraw a little later, once for all the lines that have come by then.
func (c *Console) Add(pane int, line exec.Line, redraw func()) {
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
		redraw()
		c.mutex.Lock()
		defer c.mutex.Unlock()
		c.due = false
		// Lines may have come since the screen was drawn.
		time.AfterFunc(flushInterval, redraw)
	})
}

// ShowTool adds a step's own report, unless that is on show already.
func (c *Console) ShowTool(output steps.ToolOutput) {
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

// Empty reports that nothing has been printed yet.
func (c *Console) Empty() bool {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	return c.pair == nil && len(c.main.lines) == 0
}

// elapsed is the time since the last change began.
func (c *Console) elapsed() time.Duration {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	return time.Since(c.started)
}

// unfinishedLine is the line that a command keeps redrawing, if there is one.
func (c *Console) unfinishedLine() string {
	if first := c.snapshot(1)[0]; first.partial {
		return first.lines[0]
	}
	return ""
}

// snapshot copies the last lines of the pane or panes on show.
func (c *Console) snapshot(most int) (streams []stream) {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	if streams = slices.Clone(c.pair); streams == nil {
		streams = []stream{c.main}
	}
	for i, s := range streams {
		streams[i].lines = slices.Clone(s.lines[max(0, len(s.lines)-most):])
	}
	return streams
}
