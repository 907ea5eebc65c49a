package tui

import (
	"fmt"
	"strings"
	"time"
	"unicode"
)

func (m *model) outputBoxes(height int) []string {
	if m.prompt != nil && m.plan != nil {
		return m.box("What will run", "", m.pane.draw(m.commands(), m.width-4, height-frame, true), m.width, height)
	}
	streams := m.pane.streams(height)
	if first := streams[0]; len(first.lines) > 1 && first.lines[0] == first.title {
		streams[0].lines = first.lines[1:] // the frame says it already
	}
	var elapsed string
	if _, started := m.bridge.console.snapshot(0); m.plan != nil && m.plan.current >= m.plan.done {
		elapsed = fmt.Sprintf("%d s", time.Since(started)/time.Second)
	}
	joined := make([]string, height)
	for i, s := range streams {
		width := (m.width + i) / len(streams)
		lines := s.lines
		if len(streams) > 1 {
			lines = squeeze(lines)
		}
		if !m.Look.Unicode {
			lines = inASCII(lines)
		}
		for row, line := range m.box(s.title, elapsed, m.pane.draw(lines, max(1, width-4), height-frame, false), width, height) {
			joined[row] += line
		}
	}
	return joined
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
