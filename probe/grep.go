package probe

import (
	"regexp"
	"strconv"
	"strings"

	"ibwizard/exec/text"
)

// Line is one line of a configuration file.
type Line struct {
	File   string
	Number int
	Text   string
}

func (l Line) String() string { return l.File + ":" + strconv.Itoa(l.Number) + ": " + l.Text }

// Grep finds the lines that match, in the files that match.
func (h *Host) Grep(pattern *regexp.Regexp, globs ...string) []Line {
	var found []Line
	for _, glob := range globs {
		for _, file := range h.Glob(glob) {
			lines, _ := h.Matches(file, pattern)
			for _, line := range lines {
				digits, matched, _ := strings.Cut(line, ":")
				number, _ := strconv.Atoi(digits)
				found = append(found, Line{file, number, strings.TrimSpace(text.Clean(matched))})
			}
		}
	}
	return found
}
