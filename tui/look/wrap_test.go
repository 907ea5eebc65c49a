package look

import (
	"strings"
	"testing"

	"github.com/charmbracelet/x/ansi"
)

func TestChineseWrapsBetweenCharacters(t *testing.T) {
	const sentence = "端口卡在 Initializing（线缆正常）：opensm 已安装，但未运行。请运行 `ibwizard doctor --fix`，或查看/etc/default/opensm。\x1b[2m[sm-stopped]\x1b[0m"
	squeezed := strings.NewReplacer(" ", "").Replace
	for width := 12; width < 130; width++ {
		lines := Wrap("! ", sentence, width)
		for i, line := range lines {
			words := []rune(strings.TrimSpace(ansi.Strip(line)[2:]))
			if ansi.StringWidth(line) > width || strings.ContainsRune("，。：）", words[0]) || words[len(words)-1] == '（' {
				t.Errorf("line %d at %d columns: %q", i, width, line)
			}
		}
		whole := strings.Join(lines, "\n")
		if squeezed(strings.Join(lines, "")) != squeezed("!"+sentence) || (width > 24 && !strings.Contains(whole, "Initializing")) {
			t.Errorf("at %d columns:\n%s", width, whole)
		}
		if ansi.StringWidth(lines[0]) < min(width, ansi.StringWidth(sentence))-22 {
			t.Errorf("the first line at %d columns is short: %q", width, lines[0])
		}
	}
}
