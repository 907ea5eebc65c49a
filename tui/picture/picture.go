package picture

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/charmbracelet/lipgloss"

	"ibwizard/exec/text"
	"ibwizard/probe"
	"ibwizard/steps"
	"ibwizard/steps/engine/survey"
	"ibwizard/tui/look"
)

// Told is what the user has said to be at the other end.
type Told int

// The answers.
const (
	ToldNothing Told = iota
	ToldHost
	ToldSwitch
	ToldThisHost
)

// Picture takes the ports' states from the overview, which is newer than the sketch.
type Picture struct {
	Look     look.Look
	Overview survey.Overview
	Sketch   survey.Sketch
	Findings []steps.Finding
	Told     Told
	// Doctor marks work that is to be done as a fault.
	Doctor bool
}

// canvas is a picture with the widths of its three columns.
type canvas struct {
	Picture
	box, wire int
}

var moreCards = text.Plural("and %d more card", "and %d more cards")

// Lines draws as many cards as fit into a height, and always the first.
func (p Picture) Lines(width, height int) []string {
	const widestBox, widestWire = 32, 60
	box := min(widestBox, max(width*31/100, min(22, (width-12)/2)))
	c := canvas{p, box, min(widestWire, width-2*box)}
	pairs := p.arrange()
	if len(pairs) == 0 {
		return nil
	}
	heading := p.Look.Bold(p.Overview.Hostname) + " " + p.hostMark("")
	lines := []string{look.Pad(" "+heading, c.box+c.wire) + look.Pad(" "+p.rightHeading(pairs[0]), c.box)}
	for i, band := range pairs {
		forRest := min(1, len(pairs)-1-i)
		if i > 0 && len(lines)+band.height()+forRest > height {
			lines = append(lines, p.Look.Faint(" "+moreCards.F(countCards(pairs[i:]))))
			break
		}
		lines = append(lines, c.band(band)...)
	}
	return lines
}

func countCards(pairs []pair) (count int) {
	for _, band := range pairs {
		if count++; band.left != nil && band.right != nil {
			count++
		}
	}
	return count
}

func (c canvas) border() lipgloss.Border {
	if c.Look.Unicode {
		return lipgloss.NormalBorder()
	}
	return lipgloss.ASCIIBorder()
}

func (c canvas) band(band pair) []string {
	b, blank := c.border(), strings.Repeat(" ", c.box)
	leads := func(r row) bool { return c.used(r.left) }
	hasLeft, hasRight := band.left != nil, band.right != nil || slices.ContainsFunc(band.rows, leads)
	side := func(shown bool, drawn func() string) string {
		if !shown {
			return blank
		}
		return drawn()
	}
	edges := func(first, last, middle string, words func(*survey.CardLine) string) string {
		return side(hasLeft, func() string { return c.edge(first, words(band.left), last) }) + middle +
			side(hasRight, func() string { return c.edge(first, words(band.right), last) })
	}
	gap := strings.Repeat(" ", c.wire)
	lines := []string{edges(b.TopLeft, b.TopRight, gap, c.title)}
	for _, r := range band.rows {
		lines = append(lines, side(hasLeft, func() string { return c.Look.Faint(b.Left) + c.inside(c.port(r.left)) + c.plug(r.left) })+
			c.cable(r)+side(hasRight, func() string { return c.farEnd(r) + c.Look.Faint(b.Right) }))
	}
	if first := steps.First(band.rows, leads); first.left != nil && lipgloss.Width(c.Sketch[first.left.ID].Cable) < c.wire {
		before, words, after := c.Look.Centre(text.Clean(c.Sketch[first.left.ID].Cable), " ", c.wire)
		gap = before + c.Look.Faint(words) + after
	}
	return append(lines, edges(b.BottomLeft, b.BottomRight, gap, func(card *survey.CardLine) string {
		return c.Look.Faint(c.footer(card))
	}))
}

// title has the card's address where there is room, or where nothing else tells two cards apart.
func (c canvas) title(card *survey.CardLine) string {
	if card == nil {
		return ""
	}
	const frame = 4
	mark, address := c.cardMark(card), probe.ShortName("", card.PCI)
	title := strings.TrimSpace(mark + " " + card.Model + " " + c.Look.Faint(address))
	ownCards := steps.Where(c.Overview.Cards, func(other survey.CardLine) bool { return other.Host == card.Host })
	switch {
	case lipgloss.Width(title) <= c.box-frame:
		return title
	case len(ownCards) > 1:
		return strings.TrimSpace(mark + " " + strings.Replace(card.Model, "ConnectX-", "CX-", 1) + " " + c.Look.Faint(address))
	}
	return strings.TrimSpace(mark + " " + card.Model)
}

func (c canvas) edge(first, words, last string) string {
	if words != "" {
		words = " " + c.Look.Shorten(words, c.box-4) + " "
	}
	return c.Look.Faint(first) + words + c.Look.Faint(strings.Repeat(c.border().Top, c.box-2-lipgloss.Width(words))+last)
}

func (c canvas) inside(words string) string {
	return look.Pad(" "+c.Look.Shorten(words, c.box-3), c.box-2)
}

func (c canvas) port(port *survey.PortLine) string {
	if port == nil {
		return ""
	}
	state := cmp.Or(padded(c.portMark(port)), "  ") + c.portWords(port)
	if whole := text.F("port %d", port.Cage) + state; lipgloss.Width(whole) <= c.box-3 {
		return whole
	}
	return strconv.Itoa(port.Cage) + state
}

func padded(mark string) string {
	if mark == "" {
		return ""
	}
	return " " + mark + " "
}

func (c canvas) plug(port *survey.PortLine) string {
	switch {
	case port == nil:
		return c.Look.Faint(c.border().Left)
	case port.Linked:
		return c.paint(port, c.Look.Pick("●", "O"))
	}
	return c.Look.Faint(c.Look.Pick("○", "o"))
}

func (c canvas) paint(port *survey.PortLine, drawn string) string {
	switch {
	case port.Working:
		return c.Look.Paint(look.Green, drawn)
	case port.Linked:
		return c.Look.Paint(look.Yellow, drawn)
	}
	return c.Look.Faint(drawn)
}

func (c canvas) farEnd(r row) string {
	if r.right == nil && c.used(r.left) {
		return c.plug(r.left) + c.inside(text.Clean(c.beyond(r.left)))
	}
	return c.plug(r.right) + c.inside(c.port(r.right))
}

func (c canvas) cable(r row) string {
	port := cmp.Or(r.left, r.right)
	if !c.used(port) {
		return strings.Repeat(" ", c.wire)
	}
	stroke := c.Look.Pick("╌", ".")
	if port.Working {
		stroke = c.Look.Pick("━", "=")
	} else if port.Linked {
		stroke = c.Look.Pick("─", "-")
	}
	long, short := c.cableWords(port)
	label := func(words string) string { return cmp.Or(padded(c.cableMark(port)), " ") + words + " " }
	words := label(long)
	if lipgloss.Width(words) > c.wire-2 {
		words = label(short)
	}
	before, words, after := c.Look.Centre(words, stroke, c.wire)
	return c.paint(port, before) + words + c.paint(port, after)
}
