// Package look draws what the screen and the plain output have in common: marks, findings and figures.
// It knows what the terminal can show, and measures in cells.
package look

import (
	"cmp"
	"strings"

	"github.com/charmbracelet/lipgloss"
	"github.com/charmbracelet/x/ansi"

	"ibwizard/steps"
)

// Look is what the terminal can show. State never rests on colour alone.
type Look struct{ Unicode, Colour bool }

// Detect reads the locale and the terminal's type. Consoles and serial lines lack the marks even in a UTF-8 locale.
func Detect(getenv func(string) string) Look {
	locale, term := strings.ToLower(cmp.Or(getenv("LC_ALL"), getenv("LC_CTYPE"), getenv("LANG"), getenv("LC_MESSAGES"))), getenv("TERM")
	basic := term == "linux" || term == "dumb" || strings.HasPrefix(term, "vt")
	utf8 := strings.Contains(strings.ReplaceAll(locale, "-", ""), "utf8")
	return Look{Unicode: utf8 && !basic, Colour: getenv("NO_COLOR") == ""}
}

// Pick chooses between a glyph and its ASCII stand-in.
func (l Look) Pick(unicode, ascii string) string {
	if l.Unicode {
		return unicode
	}
	return ascii
}

// Only the basic ANSI colours are used: a terminal's theme keeps those readable, on a light background too.
const (
	Red    = lipgloss.Color("1")
	Green  = lipgloss.Color("2")
	Yellow = lipgloss.Color("3")
	Accent = lipgloss.Color("6")
)

func (l Look) styled(style lipgloss.Style, text string) string {
	if !l.Colour || text == "" {
		return text
	}
	return style.Render(text)
}

// Paint colours a text.
func (l Look) Paint(colour lipgloss.Color, text string) string {
	return l.styled(lipgloss.NewStyle().Foreground(colour), text)
}

// Bold stresses a text.
func (l Look) Bold(text string) string { return l.styled(lipgloss.NewStyle().Bold(true), text) }

// Faint sets a text back.
func (l Look) Faint(text string) string { return l.styled(lipgloss.NewStyle().Faint(true), text) }

// Mark is one character for a status.
func (l Look) Mark(status steps.Status) string {
	switch status {
	case steps.OK:
		return l.Paint(Green, l.Pick("✓", "+"))
	case steps.Warn:
		return l.Paint(Yellow, "!")
	case steps.Todo:
		return l.Paint(Accent, l.Pick("•", "*"))
	case steps.Reboot:
		return l.Paint(Yellow, l.Pick("↻", "R"))
	case steps.Blocked:
		return l.Paint(Yellow, "=")
	case steps.Failed:
		return l.Paint(Red, l.Pick("✗", "x"))
	case steps.Skipped:
		return l.Faint("-")
	case steps.Unknown:
		return l.Faint("?")
	}
	return l.Faint(l.Pick("·", "."))
}

// Centre puts a text into the middle of a width, with a filling on both sides.
func (l Look) Centre(text, filling string, width int) (before, middle, after string) {
	middle = l.Shorten(text, width)
	spare := max(0, width-lipgloss.Width(middle))
	return strings.Repeat(filling, spare/2), middle, strings.Repeat(filling, spare-spare/2)
}

// Pad fills or cuts a line to a width.
func Pad(line string, width int) string {
	line = ansi.Truncate(line, width, "")
	return line + strings.Repeat(" ", max(0, width-lipgloss.Width(line)))
}

// Shorten cuts a line to a width, and shows that it did.
func (l Look) Shorten(line string, width int) string {
	return ansi.Truncate(line, max(0, width), l.Pick("…", "..."))
}

// columnFor is the width of a column that holds each of some labels and a space.
func columnFor(least int, labels ...string) int {
	for _, label := range labels {
		least = max(least, lipgloss.Width(label)+1)
	}
	return least
}
