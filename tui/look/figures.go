package look

import (
	"fmt"
	"math"
	"strings"

	"github.com/charmbracelet/lipgloss"

	"ibwizard/exec/text"
	"ibwizard/steps"
)

// Figure draws a gauge, a plot or a grid.
func (l Look) Figure(figure steps.Figure, width int) []string {
	switch figure := figure.(type) {
	case steps.Gauge:
		return l.gauge(figure, width)
	case steps.Plot:
		return l.plot(figure, width)
	case steps.Grid:
		return l.grid(figure, width)
	}
	return nil
}

func extent(bars []steps.Bar) (top float64, labelWidth int) {
	top = math.SmallestNonzeroFloat64
	for _, bar := range bars {
		top, labelWidth = max(top, bar.Value), max(labelWidth, lipgloss.Width(bar.Label))
	}
	return top, labelWidth
}

func (l Look) gauge(gauge steps.Gauge, width int) []string {
	top, labelWidth := extent(gauge.Bars)
	room := max(5, min(width, 80)-labelWidth-lipgloss.Width(gauge.Unit)-8)
	var lines []string
	for _, bar := range gauge.Bars {
		cells := max(0, int(math.Round(float64(room)*bar.Value/top)))
		drawn := l.Paint(Green, strings.Repeat(l.Pick("█", "#"), cells))
		if bar.Limit {
			drawn = l.Faint(strings.Repeat(l.Pick("░", "-"), cells))
		}
		lines = append(lines, fmt.Sprintf("%s %s %5.1f %s", Pad(bar.Label, labelWidth), Pad(drawn, room), bar.Value, gauge.Unit))
	}
	return lines
}

func (l Look) plot(plot steps.Plot, width int) []string {
	const rows, axisWidth = 6, 7
	if len(plot.Points) == 0 {
		return nil
	}
	top, _ := extent(plot.Points)
	column := max(1, min(3, (width-axisWidth)/len(plot.Points)))
	shades := []rune(l.Pick(" ▁▂▃▄▅▆▇█", " ....::::#"))
	lines := Wrap("", text.F("%s, in %s", text.Clean(plot.Title), plot.Unit), width)
	for row := rows - 1; row >= 0; row-- {
		var drawn strings.Builder
		for _, point := range plot.Points {
			fill := min(1, max(0, point.Value/top*rows-float64(row)))
			drawn.WriteString(strings.Repeat(string(shades[int(math.Round(fill*float64(len(shades)-1)))]), column))
		}
		label := ""
		if row%3 == 2 {
			label = fmt.Sprintf("%.1f", top*float64(row+1)/rows)
		}
		lines = append(lines, fmt.Sprintf("%5s %s%s", label, l.Pick("│", "|"), l.Paint(Green, drawn.String())))
	}
	span := column * len(plot.Points)
	first, middle, last := plot.Points[0].Label, plot.Points[len(plot.Points)/2].Label, plot.Points[len(plot.Points)-1].Label
	ticks := Pad(Pad(first, column*(len(plot.Points)/2))+middle, max(0, span-lipgloss.Width(last))) + last
	return append(lines, "    0 "+l.Pick("└", "+")+strings.Repeat(l.Pick("─", "-"), span), strings.Repeat(" ", axisWidth)+ticks)
}

func (l Look) grid(grid steps.Grid, width int) []string {
	cellWidth, marked := 0, false
	for key, cell := range grid.Cells {
		cellWidth = max(cellWidth, lipgloss.Width(key[0]), lipgloss.Width(key[1]), lipgloss.Width(cell.Text)+2)
		marked = marked || cell.Outlier
	}
	cellWidth += 2
	lines := Wrap("", text.Clean(grid.Title), width)
	// A grid that is too wide goes on below.
	perBand := max(1, width/cellWidth-1)
	for start := 0; start < len(grid.Columns); start += perBand {
		columns := grid.Columns[start:min(start+perBand, len(grid.Columns))]
		head := Pad("", cellWidth)
		for _, column := range columns {
			head += Pad(text.Clean(column), cellWidth)
		}
		lines = append(lines, l.Bold(strings.TrimRight(head, " ")))
		for _, row := range grid.Rows {
			line := l.Bold(Pad(text.Clean(row), cellWidth))
			for _, column := range columns {
				line += Pad(l.cell(grid, row, column), cellWidth)
			}
			lines = append(lines, strings.TrimRight(line, " "))
		}
	}
	if marked {
		lines = append(lines, l.Faint(text.T("! marks an outlier")))
	}
	return lines
}

func (l Look) cell(grid steps.Grid, row, column string) string {
	switch cell, tested := grid.Cells[[2]string{row, column}]; {
	case !tested:
		return l.Faint("-")
	case cell.Outlier:
		return l.Paint(Yellow, cell.Text+" !")
	default:
		return cell.Text
	}
}
