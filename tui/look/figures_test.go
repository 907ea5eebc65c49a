package look

import (
	"strings"
	"testing"

	"github.com/charmbracelet/lipgloss"

	"ibwizard/steps"
)

func TestAChineseLabelTakesTheRoomOfAnyOtherOfItsWidth(t *testing.T) {
	figures := func(label string) []steps.Figure {
		bars := []steps.Bar{{Label: label, Value: 1}, {Label: "b", Value: 2}, {Label: "c", Value: 2}, {Label: label, Value: 3}}
		grid := steps.Grid{Rows: []string{label}, Columns: []string{label, "b"}}
		grid.Cells = map[[2]string]steps.Cell{{label, label}: {Text: label}}
		return []steps.Figure{steps.Gauge{Bars: bars, Unit: label}, steps.Plot{Points: bars}, grid}
	}
	const chinese, latin = "端口", "XXXX"
	for i, figure := range figures(chinese) {
		got := lipgloss.JoinVertical(lipgloss.Left, Look{}.Figure(figure, 60)...)
		want := lipgloss.JoinVertical(lipgloss.Left, Look{}.Figure(figures(latin)[i], 60)...)
		if strings.ReplaceAll(got, chinese, latin) != want {
			t.Errorf("got:\n%s\nwant the layout of:\n%s", got, want)
		}
	}
}
