package text

import (
	"fmt"
	"regexp"
	"strings"
	"unicode"
)

var escapeSequence = regexp.MustCompile(`\x1b(\[[0-?]*[ -/]*[@-~]|\][^\x07\x1b]*(\x07|\x1b\\)?|[ -/]*[0-~])`)

// Clean makes one line of foreign text safe to print: no escape sequences, controls or direction overrides.
func Clean(line string) string {
	if !strings.ContainsFunc(line, func(r rune) bool { return r < ' ' || r > '~' }) {
		return line
	}
	var clean strings.Builder
	column := 0
	for _, r := range escapeSequence.ReplaceAllString(strings.ToValidUTF8(line, "?"), "") {
		switch {
		case r == '\t':
			width := 8 - column%8
			clean.WriteString(strings.Repeat(" ", width))
			column += width
		case r == '\n':
			clean.WriteByte(' ')
			column++
		case !unicode.IsControl(r) && !unicode.Is(unicode.Bidi_Control, r):
			clean.WriteRune(r)
			column++
		}
	}
	return clean.String()
}

// CleanLines is Clean for text that keeps its line breaks.
func CleanLines(text string) string {
	lines := strings.Split(text, "\n")
	for i, line := range lines {
		lines[i] = Clean(line)
	}
	return strings.Join(lines, "\n")
}

// Size writes a number of bytes in the largest binary unit that divides it.
func Size(bytes int64) string {
	units := []string{"B", "KiB", "MiB", "GiB"}
	for len(units) > 1 && bytes >= 1024 && bytes%1024 == 0 {
		bytes, units = bytes/1024, units[1:]
	}
	return fmt.Sprintf("%d %s", bytes, units[0])
}
