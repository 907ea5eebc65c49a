package exec

import (
	"fmt"
	"io"
	"strings"
	"testing"

	"ibwizard/exec/exectest/check"
)

func TestCollectorReplacesProgressLines(t *testing.T) {
	var lines []Line
	collector := &Collector{Sink: func(line Line) { lines = append(lines, line) }}
	chunks := []string{"dos\r", "\n", "\rburning 1%", "\rburning 99%\r", "done\n\nopen"}
	for _, chunk := range chunks {
		fmt.Fprint(collector, chunk)
	}
	check.Equal(t, "kept", collector.Finish(), strings.Join(chunks, ""))
	check.Equal(t, "lines", lines, []Line{
		{"dos", true}, {"dos", false}, {"burning 1%", true}, {"burning 99%", true}, {"done", false}, {"", false},
		{"open", true}, {"open", false},
	})
}

func TestCollectorStaysSmall(t *testing.T) {
	count := 0
	collector := &Collector{Sink: func(line Line) {
		if count++; len(line.Text) > maxLineLength {
			t.Fatalf("a line of %d bytes", len(line.Text))
		}
	}}
	thousand := strings.Repeat("a line of output\n", 1000)
	for range 1000 {
		fmt.Fprint(collector, thousand)
	}
	check.Equal(t, "lines", count, 1_000_000)
	for range 1000 {
		fmt.Fprint(collector, strings.Repeat("x", 10_000))
	}
	fmt.Fprint(collector, "\nthe end\n")
	if held := cap(collector.kept) + cap(collector.line); held > 4*MaxKeptOutput {
		t.Errorf("it holds %d bytes", held)
	}
	check.Equal(t, "last line", Output{Text: collector.Finish()}.LastLine(), "the end")
}

func FuzzCollector(f *testing.F) {
	f.Add("one\r\n1%\r2%\nopen", uint(4))
	f.Fuzz(func(t *testing.T, text string, cut uint) {
		collect := func(chunks ...string) []string {
			var lines []string
			collector := &Collector{Sink: func(line Line) {
				if !line.Partial {
					lines = append(lines, line.Text)
				}
			}}
			for _, chunk := range chunks {
				_, _ = io.WriteString(collector, chunk)
			}
			collector.Finish()
			return lines
		}
		cut %= uint(len(text) + 1)
		check.Equal(t, "lines from two chunks", collect(text[:cut], text[cut:]), collect(text))
	})
}
