package component

import (
	"strings"
	"testing"

	"github.com/charmbracelet/lipgloss"

	"ibwizard/steps/engine/survey"
	"ibwizard/tui/look"
)

func TestChineseLabelsAreMeasuredInCells(t *testing.T) {
	const width = 30
	l := look.Look{Unicode: true}
	compact := newList(l, true)
	compact.items = []item{{label: "总结"}}
	compact.Layout(Size{Width: compactWidth, Height: 3}, "")
	if view := compact.View(); view[1] != "│ ▸· 总 │" {
		t.Errorf("the compact list is %q", view)
	}

	box := Box{Look: l, Size: Size{Width: width, Height: 3}, Title: strings.Repeat("标题", 20), Note: "3 秒"}
	header := Header{Look: l, Width: width, Overview: survey.Overview{Host: []string{"主机"}}, Position: "第 1 步"}
	for _, line := range append(box.Around([]string{"内容"}), header.View()) {
		if lipgloss.Width(line) != width {
			t.Errorf("%q is %d cells wide, want %d", line, lipgloss.Width(line), width)
		}
	}

	keys := []Key{Bind("a").OnLine("a", strings.Repeat("探测", 20)).AsMinor(), Bind("q").OnLine("q", "退出")}
	if line := (HelpLine{Look: l, Width: 80, Keys: keys}).View(); line != " q 退出" {
		t.Errorf("the help line is %q", line)
	}
}
