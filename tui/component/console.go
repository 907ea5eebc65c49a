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

// transcript is the output of one step.
type transcript struct {
	main stream
	// pair holds the two ends of a test, until the next command.
	pair []stream
}

// closePair moves a finished test into the main stream.
func (t *transcript) closePair() {
	for _, end := range t.pair {
		for _, line := range append([]string{"$ " + end.title}, end.lines...) {
			t.main.add(exec.Line{Text: line})
		}
	}
	t.pair = nil
}

// Console collects each step's output from the engine's goroutines, without waking the event loop for each line.
type Console struct {
	mutex  sync.Mutex
	byStep map[string]*transcript
	// writing is the step at work, and shown the one whose output the pane has.
	writing, shown string
	started        time.Time
	due            bool
}

func (c *Console) of(step string) *transcript {
	if c.byStep == nil {
		c.byStep = map[string]*transcript{}
	}
	if c.byStep[step] == nil {
		c.byStep[step] = &transcript{}
	}
	return c.byStep[step]
}

// Begin drops a step's earlier output, and files all that comes under that step.
func (c *Console) Begin(step string) {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	c.writing = step
	*c.of(step) = transcript{}
}

// Show chooses the step whose output the pane has.
func (c *Console) Show(step string) {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	c.shown = step
}

// Start begins the output of a change.
func (c *Console) Start(event engine.Started) {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	t := c.of(c.writing)
	t.closePair()
	c.started = time.Now()
	if len(event.Panes) > 1 {
		t.pair = []stream{
			{title: text.F("server: %s", readable(event.Panes[0]))},
			{title: text.F("client: %s", readable(event.Panes[1]))},
		}
		return
	}
	t.main.title, t.main.partial = commandLine(event.Change), false
	t.main.add(exec.Line{Text: t.main.title})
}

// DenyReboot answers a tool that has asked for a reboot, where the step has found that none is needed.
func (c *Console) DenyReboot(step string) {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	main := &c.of(step).main
	for i, line := range main.lines {
		if strings.Contains(line, "Please reboot") {
			main.lines[i] = text.T("(The tool asks for a reboot here. None is needed: the change is in effect.)")
		}
	}
}

// Add takes a line. It calls redraw a little later, once for all the lines that have come by then.
func (c *Console) Add(pane int, line exec.Line, redraw func()) {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	if t := c.of(c.writing); pane < len(t.pair) {
		t.pair[pane].add(line)
	} else {
		t.main.add(line)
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

// ShowTool gives a step that has no output yet its own report.
func (c *Console) ShowTool(step string, output steps.ToolOutput) {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	if t := c.of(step); len(t.main.lines) == 0 {
		t.main.title = "$ " + output.Command
		for line := range strings.Lines(t.main.title + "\n" + output.Text) {
			t.main.add(exec.Line{Text: text.Clean(strings.TrimSuffix(line, "\n"))})
		}
	}
}

// Empty reports that the step on show has printed nothing.
func (c *Console) Empty() bool {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	t := c.of(c.shown)
	return t.pair == nil && len(t.main.lines) == 0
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
	if streams = slices.Clone(c.of(c.shown).pair); streams == nil {
		streams = []stream{c.of(c.shown).main}
	}
	for i, s := range streams {
		streams[i].lines = slices.Clone(s.lines[max(0, len(s.lines)-most):])
	}
	return streams
}
