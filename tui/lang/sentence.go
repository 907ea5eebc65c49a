package lang

import (
	"slices"
	"strings"
)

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
