package steps

import (
	"fmt"
	"slices"
	"strings"

	"ibwizard/exec/text"
	"ibwizard/probe"
)

// List joins words as a sentence does: "a, b and c".
func List(words []string) string {
	if len(words) < 2 {
		return strings.Join(words, "")
	}
	return text.F("%s and %s", strings.Join(words[:len(words)-1], ", "), words[len(words)-1])
}

// Count writes "1 port" or "2 ports".
func Count(n int, noun string) string {
	if n == 1 {
		return "1 " + noun
	}
	return fmt.Sprintf("%d %ss", n, noun)
}

// Labels names ports in a sentence.
func Labels(ports []*probe.Port) string {
	labels := make([]string, len(ports))
	for i, port := range ports {
		labels[i] = port.Label()
	}
	return text.List(labels)
}

// Sentence gives a message its capital and its full stop. A name at its start is left as it is.
func Sentence(text string) string {
	first, _, _ := strings.Cut(text, " ")
	names := []string{"opensm", "ibwizard", "mstflint", "flint", "perftest", "apt", "mlxconfig", "mstconfig", "libibverbs", "openibd"}
	if first != "" && !strings.ContainsFunc(first, func(r rune) bool { return r < 'a' || r > 'z' }) && !slices.Contains(names, first) {
		text = strings.ToUpper(text[:1]) + text[1:]
	}
	if text == "" || strings.HasSuffix(text, ".") || strings.HasSuffix(text, "?") {
		return text
	}
	return text + "."
}

func hostPrefix(host string) string {
	if host == "" {
		return ""
	}
	return text.F("on %s: ", host)
}
