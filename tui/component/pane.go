package component

import (
	"strings"
	"unicode"

	tea "github.com/charmbracelet/bubbletea"
	"github.com/charmbracelet/lipgloss"

	"ibwizard/exec/text"
	"ibwizard/tui/look"
)

// Pane shows the output of commands, or the commands that wait for approval.
// It follows the end of the output until the user scrolls. It serves as a page too.
type Pane struct {
	look              look.Look
	scroll            scrollKeys
	first, last, back Key
	console           *Console

	now   Situation
	size  Size
	boxes []outputBox
	// held is the output as it was when the user began to scroll; nil while following.
	held []stream
	// scrolled counts the lines from where the pane opens: the end of output, or the start of commands.
	scrolled int
}

// outputBox is one stream, wrapped to its frame.
type outputBox struct {
	frame Box
	lines []string
}

// NewPane makes a pane on a console.
func NewPane(l look.Look, console *Console) *Pane {
	return &Pane{
		look: l, console: console,
		scroll: newScrollKeys(l), first: Bind("home", "g"), last: Bind("end", "G"), back: backKey(),
	}
}

// Keys lists the keys that it has as a page.
func (p *Pane) Keys() []Key { return append(p.scroll.all(), p.first, p.last, p.back) }

// Open follows the output again.
func (p *Pane) Open() { p.held, p.scrolled = nil, 0 }

// Press scrolls, or closes the page.
func (p *Pane) Press(msg tea.KeyMsg) []Request {
	if Pressed(msg, p.back) {
		return []Request{Back{}}
	}
	if p.held == nil && Pressed(msg, p.Keys()...) {
		p.held = p.console.snapshot(keptLines)
		p.Layout(p.now, p.size)
	}
	down := p.scroll.distance(msg)
	switch {
	case Pressed(msg, p.first):
		down = -p.hiddenLines()
	case Pressed(msg, p.last):
		down = p.hiddenLines()
	}
	if p.showsCommands() {
		p.scrollTo(p.scrolled + down)
	} else {
		p.scrollTo(p.scrolled - down)
	}
	return nil
}

func (p *Pane) scrollTo(lines int) { p.scrolled = max(0, min(lines, p.hiddenLines())) }

func (p *Pane) showsCommands() bool { return p.now.Commands != nil }

func (p *Pane) rows() int { return max(0, p.size.Height-FrameHeight) }

// hiddenLines counts the lines that do not fit, in the fullest box.
func (p *Pane) hiddenLines() (hidden int) {
	for _, box := range p.boxes {
		hidden = max(hidden, len(box.lines)-p.rows())
	}
	return hidden
}

// Layout gives the pane its size, and takes in the latest output.
func (p *Pane) Layout(now Situation, size Size) {
	p.now, p.size = now, size
	if p.showsCommands() {
		p.boxes = []outputBox{wrapInto(Box{Look: p.look, Size: size, Title: text.T("What will run")}, now.Commands)}
	} else {
		p.boxes = p.streamBoxes()
	}
	p.scrollTo(p.scrolled)
}

func (p *Pane) streamBoxes() []outputBox {
	streams := p.held
	if streams == nil {
		streams = p.console.snapshot(p.size.Height)
	}
	var elapsed string
	if p.now.Running {
		elapsed = text.F("%d s", int(p.console.elapsed().Seconds()))
	}
	var boxes []outputBox
	for i, s := range streams {
		lines := s.lines
		if len(lines) > 1 && lines[0] == s.title {
			lines = lines[1:] // the frame says it already
		}
		if len(streams) > 1 {
			lines = squeeze(lines)
		}
		if !p.look.Unicode {
			lines = inASCII(lines)
		}
		size := Size{Width: (p.size.Width + i) / len(streams), Height: p.size.Height}
		boxes = append(boxes, wrapInto(Box{Look: p.look, Size: size, Title: s.title, Note: elapsed}, lines))
	}
	return boxes
}

// View draws the boxes side by side.
func (p *Pane) View() []string {
	var drawn []string
	for _, box := range p.boxes {
		hidden := max(0, len(box.lines)-p.rows())
		start := max(0, hidden-p.scrolled)
		if p.showsCommands() {
			start = p.scrolled
		}
		drawn = SideBySide(drawn, box.frame.Around(box.lines[start:]))
	}
	return drawn
}

func wrapInto(frame Box, lines []string) outputBox {
	box, width := outputBox{frame: frame}, frame.Size.Width-FrameWidth
	for _, line := range lines {
		if lipgloss.Width(line) <= width {
			box.lines = append(box.lines, line)
		} else {
			box.lines = append(box.lines, look.Wrap("", line, width)...)
		}
	}
	return box
}

// inASCII keeps a tool's arrows and accents from tearing the frame on a terminal that cannot show them.
func inASCII(lines []string) []string {
	plain := make([]string, len(lines))
	for i, line := range lines {
		plain[i] = strings.Map(func(r rune) rune {
			if r > unicode.MaxASCII {
				return '?'
			}
			return r
		}, strings.ReplaceAll(line, "→", "->"))
	}
	return plain
}

// squeeze fits wide tables into half the screen: it drops their rules and their padding.
func squeeze(lines []string) []string {
	var tight []string
	for _, line := range lines {
		if strings.Trim(line, "-* ") != "" {
			tight = append(tight, strings.Join(strings.Fields(line), " "))
		}
	}
	return tight
}
