package pages

import (
	"slices"

	"ibwizard/exec/text"
	"ibwizard/probe/fabric/chart"
	"ibwizard/tui/component"
	"ibwizard/tui/lang"
	"ibwizard/tui/look"
	"ibwizard/tui/tree"
)

// wideScreen has room for the details beside the tree.
const wideScreen = 140

// Layout shares the room, and scrolls to the cursor.
func (f *Fabric) Layout(size component.Size) {
	if size.Width >= wideScreen {
		f.list = component.Size{Width: size.Width * 3 / 5, Height: size.Height}
		f.details = component.Size{Width: size.Width - f.list.Width, Height: size.Height}
	} else {
		const mostDetails = 12
		f.details = component.Size{Width: size.Width, Height: min(mostDetails, size.Height*2/5+1)}
		f.list = component.Size{Width: size.Width, Height: size.Height - f.details.Height}
	}
	rows := f.visibleRows()
	f.top = max(0, f.cursor-rows+1, min(f.top, f.cursor, len(f.rows)-rows))
}

func (f *Fabric) searching() bool { return f.TakesLetters() || f.filter.Search != "" }

func (f *Fabric) visibleRows() int {
	rows := f.list.Height - component.FrameHeight
	if f.searching() {
		rows--
	}
	return max(1, rows)
}

// View draws only the rows on show, so that its cost does not grow with the fabric.
func (f *Fabric) View() []string {
	width := f.list.Width - component.FrameWidth
	var lines []string
	if f.searching() {
		lines = append(lines, text.F("Name, GUID or \"lid N\": %s", f.search.View()))
	}
	for i := f.top; i < min(len(f.rows), f.top+f.visibleRows()); i++ {
		pointer := " "
		if i == f.cursor {
			pointer = f.look.Paint(look.Accent, f.look.Pick("▸", ">"))
		}
		lines = append(lines, f.look.Shorten(pointer+f.line(f.rows[i], width-1), width))
	}
	list := component.Box{Look: f.look, Size: f.list, Title: f.tree.Verdict()}
	switch {
	case len(f.rows) == 0 && f.filter.Search != "":
		lines = append(lines, f.look.Faint(text.T("Nothing matches.")))
	case len(f.rows) > f.visibleRows():
		list.Note = text.F("%d of %d", f.cursor+1, len(f.rows))
	}
	details := component.Box{Look: f.look, Size: f.details, Title: f.size}.Around(f.detailLines())
	if f.list.Width != f.details.Width {
		return component.SideBySide(list.Around(lines), details)
	}
	return slices.Concat(list.Around(lines), details)
}

func (f *Fabric) line(row tree.Row, width int) string {
	const aroundName = 28
	switch {
	case row.Fault != nil:
		return f.look.SeverityMark(row.Fault.Severity) + " " + lang.Sentence(row.Fault.Summary)
	case row.Port != nil:
		return "  " + f.tree.PortLine(row.Port, min(f.tree.Column(row.Node), max(width-aroundName, width/3)))
	case row.Folded:
		return f.look.Faint("+") + f.tree.NodeLine(row.Node, true, width-1)
	}
	return f.look.Faint("-") + f.tree.NodeLine(row.Node, false, width-1)
}

func (f *Fabric) detailLines() []string {
	width, row := f.details.Width-component.FrameWidth, f.selected()
	var lines []string
	identify := func(ports ...*chart.Port) {
		for _, port := range ports {
			if port != nil {
				lines = append(lines, look.Wrap("", f.tree.Identity(port), width)...)
			}
		}
	}
	switch {
	case row.Fault != nil:
		lines = f.tree.Fault(*row.Fault, width, look.Voice{Full: true})
	case row.Port != nil:
		identify(row.Port, row.Port.Far)
		for _, fault := range f.tree.FaultsAt(row.Port) {
			lines = append(lines, f.tree.Fault(fault, width, look.Voice{})...)
		}
	default:
		if row.Node != nil {
			identify(row.Node.Own)
		}
		lines = append(lines, f.tree.Remarks(width)...)
	}
	if room := f.details.Height - component.FrameHeight; len(lines) > room && room > 0 {
		lines[room-1] = f.look.Faint(text.T("... the rest is printed when you leave"))
	}
	return lines
}
