package exec

import (
	"errors"
	"fmt"
	"strconv"
	"strings"
	"syscall"
	"testing"

	"ibwizard/exec/text"
)

func TestClean(t *testing.T) {
	for content, want := range map[string]string{
		"plain 固件":                       "plain 固件",
		"\x1b[31mred\x1b[0m\x1b[2J":      "red",
		"\x1b]0;title\aafter":            "after",
		"\x1b]52;c;Zm9v\x1b\\after":      "after",
		"\x1b]never ended":               "",
		"\x1b\x1b[0m[31m":                "[31m",
		"a\tb":                           "a       b",
		"two\nlines\r\b\x00\x7f":         "two lines",
		"\u009b31m \x9b \u202egnp.exe\n": "31m ? gnp.exe ",
	} {
		equal(t, strconv.Quote(content), text.Clean(content), want)
	}
}

func TestCollectorReplacesProgressLines(t *testing.T) {
	var lines []Line
	collector := &Collector{Sink: func(line Line) { lines = append(lines, line) }}
	chunks := []string{"dos\r", "\n", "\rburning 1%", "\rburning 99%\r", "done\n\nopen"}
	for _, chunk := range chunks {
		fmt.Fprint(collector, chunk)
	}
	equal(t, "kept", collector.Finish(), strings.Join(chunks, ""))
	equal(t, "lines", lines, []Line{
		{"dos", true}, {"dos", false}, {"burning 1%", true}, {"burning 99%", true}, {"done", false}, {"", false}, {"open", true}, {"open", false},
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
	equal(t, "lines", count, 1_000_000)
	for range 1000 {
		fmt.Fprint(collector, strings.Repeat("x", 10_000))
	}
	fmt.Fprint(collector, "\nthe end\n")
	if held := cap(collector.kept) + cap(collector.line); held > 4*MaxKeptOutput {
		t.Errorf("it holds %d bytes", held)
	}
	equal(t, "last line", Output{Text: collector.Finish()}.LastLine(), "the end")
}

func TestFailureKeepsItsKindAndGivesAdviceOnce(t *testing.T) {
	err := Fail(fmt.Errorf("journal: %w", Fail(syscall.ENOSPC)))
	equal(t, "kinds", []bool{errors.Is(err, syscall.ENOSPC), Missing(err), Missing(Fail(syscall.ENOENT))}, []bool{true, false, true})
	equal(t, "message", err.Error(), "journal: no space left on device; free some space there and try again")
}

func TestDiffShowsNoEscapeSequence(t *testing.T) {
	before := Blob("PORTS=\x1b[2JALL\n")
	diff := Diff(WriteFile{Path: "/etc/x", Before: &before, Content: Blob("PORTS=1\n")})
	equal(t, "diff", diff, "--- /etc/x\n+++ /etc/x\n@@ -1 +1 @@\n-PORTS=ALL\n+PORTS=1\n")
}
