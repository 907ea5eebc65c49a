package topofile

import (
	"iter"
	"strings"

	"ibwizard/probe/fabric/chart"
)

// unwrapped gives the tidied lines with their numbers. One that a terminal or a mail program has wrapped is whole again.
func unwrapped(content string) iter.Seq2[int, string] {
	return func(yield func(int, string) bool) {
		for number := 1; content != ""; {
			line, rest, _ := strings.Cut(content, "\n")
			taken := 1
			if isPartial(tidy(line)) || endsInFDR10(line, rest) {
				line, rest, taken = completed(line, rest)
			}
			if !yield(number, tidy(line)) {
				return
			}
			content, number = rest, number+taken
		}
	}
}

// completed joins the next lines to one, if that makes it whole. A wrap at a space may have dropped that space.
func completed(line, rest string) (whole, after string, taken int) {
	const mostLines = 4
	for _, between := range []string{"", " "} {
		whole, after = line, rest
		for taken = 2; taken <= mostLines && after != ""; taken++ {
			var next string
			next, after, _ = strings.Cut(after, "\n")
			if startsAnew(tidy(next)) {
				break
			}
			if whole += between + withoutMargin(next); !isPartial(tidy(whole)) && !endsInFDR10(whole, after) {
				return whole, after, taken
			}
		}
	}
	return line, rest, 1
}

// endsInFDR10 reports a line that only seems whole, since it was broken within that name.
func endsInFDR10(line, rest string) bool {
	return strings.HasSuffix(line, "xFDR") && strings.HasPrefix(rest, "10\n")
}

func withoutMargin(line string) string {
	if strings.HasPrefix(line, ">") {
		return tidy(line)
	}
	return line
}

func startsAnew(line string) bool {
	return line == "" || looksLikePort.MatchString(line) || looksLikeNode.MatchString(line) || keyLine.MatchString(line)
}

// isPartial reports a node's or a cable's line that lacks its end.
func isPartial(line string) bool {
	_, comment, _ := strings.Cut(line, "#")
	switch {
	case strings.HasPrefix(line, "[") && looksLikePort.MatchString(line):
		said := parseRemark(comment)
		_, afterNumber, _ := strings.Cut(line, "]")
		lacksOwnAddress := strings.HasPrefix(afterNumber, "(") && said.lidBefore == chart.NoLID
		return said.rate.Gbps == 0 || said.lid == chart.NoLID || lacksOwnAddress
	case strings.HasPrefix(line, "Switch") && looksLikeNode.MatchString(line):
		return !strings.Contains(comment, " lmc ")
	}
	return looksLikeNode.MatchString(line) && strings.Count(comment, `"`) < 2
}
