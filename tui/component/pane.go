package component

import (
	"slices"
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
	// stacked boxes lie one above the other, since perftest's table needs the whole width.
	stacked bool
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
		scroll: newScrollKeys(l), first: Bind("home", "g"), last: Bind("end", "G"), back: BackKey("tab", "enter", "d"),
	}
}

// Keys lists the keys that it has as a page.
func (p *Pane) Keys() []Key { return append(p.scroll.all(), p.first, p.last, p.back) }

// Title is for the header.
func (*Pane) Title() string { return text.T("output") }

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

// hiddenLines counts the lines that do not fit, in the fullest box.
func (p *Pane) hiddenLines() (hidden int) {
	for _, box := range p.boxes {
		hidden = max(hidden, box.hidden())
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
	const leastWidth, leastHeight = 80, 6
	size := p.size
	switch p.stacked = size.Width < len(streams)*leastWidth; {
	case !p.stacked:
		size.Width /= len(streams)
	case size.Height < len(streams)*leastHeight: // the client has all that the server says
		streams = streams[len(streams)-1:]
	default:
		size.Height /= len(streams)
	}
	var boxes []outputBox
	for i, s := range streams {
		lines := s.lines
		if len(lines) > 1 && lines[0] == s.title {
			lines = lines[1:] // the frame says it already
		}
		if !p.look.Unicode {
			lines = inASCII(lines)
		}
		if i == 1 && p.stacked {
			size.Height = p.size.Height - size.Height
		} else if i == 1 {
			size.Width = p.size.Width - size.Width
		}
		frame := Box{Look: p.look, Size: size, Title: s.title, Note: elapsed}
		boxes = append(boxes, wrapInto(frame, fitTables(lines, size.Width-FrameWidth)))
	}
	return boxes
}

// View draws the boxes.
func (p *Pane) View() []string {
	var drawn []string
	for _, box := range p.boxes {
		start := max(0, box.hidden()-p.scrolled)
		if p.showsCommands() {
			start = p.scrolled
		}
		lines := box.lines[start:]
		if below := box.hidden() - start; p.showsCommands() && below > 0 {
			lines = append(slices.Clone(lines[:box.rows()-1]), p.look.Faint(moreCommands.F(below+1)))
		}
		if p.stacked {
			drawn = append(drawn, box.frame.Around(lines)...)
		} else {
			drawn = SideBySide(drawn, box.frame.Around(lines))
		}
	}
	return drawn
}

var moreCommands = text.Plural("... %d more line", "... %d more lines")

func (b outputBox) rows() int { return max(1, b.frame.Size.Height-FrameHeight) }

func (b outputBox) hidden() int { return max(0, len(b.lines)-b.rows()) }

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
