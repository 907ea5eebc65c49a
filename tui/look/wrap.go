package look

import (
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/charmbracelet/lipgloss"
	"github.com/charmbracelet/x/ansi"
)

// Wrap breaks a text into lines. Those after the first are indented as far as the lead is wide.
func Wrap(lead, text string, width int) []string {
	indent := lipgloss.Width(lead)
	wrap := wrapAtSpaces
	if strings.ContainsFunc(text, isUnspaced) {
		wrap = wrapBetweenCharacters
	}
	lines := wrap(text, max(width-indent, 10))
	for i, line := range lines {
		lines[i], lead = lead+line, strings.Repeat(" ", indent)
	}
	return lines
}

func wrapAtSpaces(text string, width int) []string {
	// Hyphens belong to flags and codes, so they must not end a line.
	wrapped := ansi.Wrap(strings.ReplaceAll(text, "-", "\u2011"), width, "")
	return strings.Split(strings.ReplaceAll(wrapped, "\u2011", "-"), "\n")
}

// isUnspaced is true for the characters of scripts that put no space between words.
func isUnspaced(r rune) bool {
	return r > unicode.MaxLatin1 && (unicode.In(r, unicode.Han, unicode.Hiragana, unicode.Katakana) || strings.ContainsRune("，。、；：？！（）", r))
}

// character is one grapheme, with the escape sequences before it.
type character struct {
	text  string
	first rune
	width int
}

func (c character) closes() bool {
	return unicode.In(c.first, unicode.Pe, unicode.Pf) || strings.ContainsRune("，。、；：？！,.;:?!%", c.first)
}

func (c character) opens() bool { return unicode.In(c.first, unicode.Ps, unicode.Pi) }

func charactersOf(text string) (characters []character) {
	var escapes string
	for state := ansi.NormalState; text != ""; {
		sequence, width, length, next := ansi.DecodeSequence(text, state, nil)
		if text, state = text[length:], next; width == 0 {
			escapes += sequence
			continue
		}
		first, _ := utf8.DecodeRuneInString(sequence)
		characters, escapes = append(characters, character{escapes + sequence, first, width}), ""
	}
	if len(characters) > 0 {
		characters[len(characters)-1].text += escapes
	}
	return characters
}

// wrapBetweenCharacters keeps words of Latin letters whole, and starts no line with closing punctuation.
func wrapBetweenCharacters(text string, width int) (lines []string) {
	for paragraph := range strings.SplitSeq(text, "\n") {
		for rest := charactersOf(paragraph); ; {
			end := lineEnd(rest, width)
			var line strings.Builder
			for _, c := range rest[:end] {
				line.WriteString(c.text)
			}
			lines = append(lines, strings.TrimRight(line.String(), " "))
			if rest = rest[end:]; len(rest) == 0 {
				break
			}
		}
	}
	return lines
}

// lineEnd counts the characters of the first line, with the spaces after it.
func lineEnd(characters []character, width int) int {
	used := 0
	fits := slices.IndexFunc(characters, func(c character) bool {
		used += c.width
		return used > width && c.first != ' '
	})
	if fits < 0 {
		return len(characters)
	}
	for _, withinWord := range []bool{false, true} {
		for end := fits; end > 0; end-- {
			before, after := characters[end-1], characters[end]
			betweenWords := before.first == ' ' || isUnspaced(before.first) || isUnspaced(after.first)
			if (betweenWords || withinWord) && after.first != ' ' && !after.closes() && !before.opens() {
				return end
			}
		}
	}
	return max(1, fits)
}
