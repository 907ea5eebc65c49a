package component

import (
	"regexp"
	"slices"
	"strings"
	"text/tabwriter"

	"github.com/charmbracelet/x/ansi"

	"ibwizard/exec"
	"ibwizard/exec/text"
	"ibwizard/tui/look"
)

// commandLine is a change for reading. The line for pasting wraps a peer's command in ssh, and a file in printf.
func commandLine(change exec.Change) string {
	if _, writes := change.Op.(exec.WriteFile); writes {
		return "# " + look.Title(change)
	}
	return text.Clean(change.Host) + "$ " + readable(change.Op.Shell())
}

// readable writes a quote inside quotes in the shorter of the shell's two ways.
func readable(line string) string { return text.Clean(strings.ReplaceAll(line, `'"'"'`, `'\''`)) }

var (
	tableHead = regexp.MustCompile(`^\s*#bytes\s`)
	tableRow  = regexp.MustCompile(`^\s*\d+(\s+[\d.]+){3,}\s*$`)
	// A heading may have spaces before its unit, as in "BW peak[Gb/sec]".
	tableCell = regexp.MustCompile(`#\w+|[^\s\[]+(?: [^\s\[]+)*\[[^\]]*\]|\S+`)
)

// fitTables keeps perftest's columns under their headings in a narrow pane. It drops the rules, and cuts what is left over.
func fitTables(lines []string, width int) []string {
	inTable := func(line string) bool { return tableHead.MatchString(line) || tableRow.MatchString(line) }
	if !slices.ContainsFunc(lines, func(line string) bool { return strings.Contains(line, "#bytes") || strings.HasPrefix(line, "-----") }) {
		return lines
	}
	lines = slices.DeleteFunc(slices.Clone(lines), func(line string) bool { return strings.Trim(line, "-* ") == "" })
	for start := 0; start < len(lines); start++ {
		end := start
		for end < len(lines) && inTable(lines[end]) {
			end++
		}
		copy(lines[start:], align(lines[start:end], width))
		start = end
	}
	return lines
}

func align(rows []string, width int) []string {
	var aligned strings.Builder
	table := tabwriter.NewWriter(&aligned, 0, 0, 2, ' ', 0)
	for _, row := range rows {
		_, _ = table.Write([]byte(strings.Join(tableCell.FindAllString(row, -1), "\t") + "\n")) // a builder takes everything
	}
	_ = table.Flush()
	var cut []string
	for line := range strings.Lines(aligned.String()) {
		cut = append(cut, ansi.Truncate(strings.TrimSuffix(line, "\n"), width, ""))
	}
	return cut
}
