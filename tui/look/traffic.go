package look

import (
	"fmt"
	"maps"
	"math"
	"slices"
	"strings"
	"time"

	"github.com/charmbracelet/lipgloss"

	"ibwizard/exec/text"
	"ibwizard/probe"
	"ibwizard/steps/engine/watch"
)

// Graph draws a port's traffic in both directions, each some rows high. The top of each is the link's rate.
func (l Look) Graph(port watch.Port, width, rows int) []string {
	sent, received := text.T("sent"), text.T("received")
	column := max(columnFor(0, sent, received), len("400.00 Gb/s "))
	draw := func(name string, colour lipgloss.Color, direction watch.Direction) []string {
		labels := []string{l.Faint(name), l.Bold(rateOf(direction)), l.Faint(text.F("%s pkt/s", count(direction.PacketsPerSecond)))}
		room := column + 1
		if rows == 1 {
			labels, room = []string{Pad(labels[0], columnFor(0, sent, received)) + labels[1]}, column+columnFor(0, sent, received)
		}
		lines := l.columns(direction.Gbps, port.Rate.Gbps, width-room-1, rows)
		for i, line := range lines {
			label := ""
			if i < len(labels) {
				label = labels[i]
			}
			lines[i] = Pad(label, room) + l.Faint(l.Pick("│", "|")) + l.Paint(colour, line)
			if i == rows-1 {
				lines[i] += l.Faint(strings.Repeat(l.Pick("▁", "."), max(0, width-lipgloss.Width(lines[i]))))
			}
		}
		return lines
	}
	return append(draw(sent, Green, port.Sent), draw(received, Accent, port.Received)...)
}

func rateOf(direction watch.Direction) string {
	if !direction.Counted {
		return text.T("not counted")
	}
	return fmt.Sprintf("%.2f Gb/s", direction.Now())
}

// columns fills from the left, and then scrolls. An idle interval is a thin line, so that the graph is seen to move.
func (l Look) columns(values []float64, top float64, width, rows int) []string {
	const cellsForValue = 2
	shades := []rune(l.Pick(" ▁▂▃▄▅▆▇█", " _.-=+*##"))
	values = values[max(0, len(values)-max(0, width)/cellsForValue):]
	top = max(top, math.SmallestNonzeroFloat64)
	lines := make([]string, rows)
	for row := range rows {
		var line strings.Builder
		for _, value := range values {
			shade := int(math.Round(min(1, max(0, value/top*float64(rows)-float64(row))) * float64(len(shades)-1)))
			if row == 0 {
				shade = max(shade, 1)
			}
			line.WriteString(strings.Repeat(string(shades[shade]), cellsForValue))
		}
		lines[rows-1-row] = line.String()
	}
	return lines
}

func count(number float64) string {
	switch {
	case number >= 1e6:
		return fmt.Sprintf("%.1fM", number/1e6)
	case number >= 1e4:
		return fmt.Sprintf("%.0fk", number/1e3)
	}
	return fmt.Sprintf("%.0f", number)
}

// WatchedPort is a port's heading: its name, state and rate, and the card's temperature.
func (l Look) WatchedPort(port watch.Port) string {
	facts := []string{l.Bold(port.ID.Label()), port.Netdev, port.State}
	if port.Linked {
		facts = append(facts, port.Rate.String())
	}
	if port.Celsius > 0 {
		facts = append(facts, text.F("%.0f C", port.Celsius))
	}
	return strings.Join(slices.DeleteFunc(facts, func(fact string) bool { return fact == "" }), "  ")
}

// WatchedEvents says what has risen or changed on a port, and who uses it.
func (l Look) WatchedEvents(port watch.Port) []string {
	const shownChanges = 4
	var lines []string
	if len(port.Errors) > 0 {
		lines = append(lines, l.Paint(Red, text.F("errors: %s", rises(port.Errors))))
	}
	if len(port.Retransmissions) > 0 {
		lines = append(lines, l.Paint(Yellow, text.F("retransmissions: %s", rises(port.Retransmissions))))
	}
	var changes, users []string
	for _, change := range port.Changes[max(0, len(port.Changes)-shownChanges):] {
		changes = append(changes, change.Time.Format(time.TimeOnly)+" "+change.State)
	}
	for _, user := range port.Users {
		users = append(users, user.String())
	}
	if len(changes) > 0 {
		lines = append(lines, text.F("changes: %s", text.Series(changes)))
	}
	if len(users) > 0 {
		lines = append(lines, text.F("used by: %s", text.Series(users)))
	}
	return lines
}

func rises(counters probe.Counters) string {
	var each []string
	for _, name := range slices.Sorted(maps.Keys(counters)) {
		each = append(each, fmt.Sprintf("%s +%d", name, counters[name]))
	}
	return text.Series(each)
}

// Rates is a port's traffic in one line.
func (l Look) Rates(port watch.Port) string {
	return text.F("sent %s, received %s", rateOf(port.Sent), rateOf(port.Received))
}
