package answers

import (
	"regexp"
	"strings"

	"github.com/goccy/go-yaml/ast"
	"github.com/goccy/go-yaml/token"
)

// maskedColon is a noncharacter, which no text holds.
const maskedColon, quotedMaskedColon = "\ufdd0", `\ufdd0`

// maskInnerColons hides the colons inside words, such as those of ports and IPv6 addresses.
// In YAML they separate nothing, but between braces the parser splits a word at them.
func maskInnerColons(text string) string {
	parts := strings.Split(text, ":")
	var masked strings.Builder
	masked.WriteString(parts[0])
	for i, after := range parts[1:] {
		before := strings.TrimRight(parts[i], " ")
		endsWord := strings.IndexAny(after, " \t\n,[]{}\"'") == 0 || (after == "" && i == len(parts)-2)
		followsQuote := strings.HasSuffix(before, `"`) || strings.HasSuffix(before, "'")
		if endsWord || followsQuote {
			masked.WriteString(":" + after)
		} else {
			masked.WriteString(maskedColon + after)
		}
	}
	return masked.String()
}

func unmasked(text string) string { return strings.ReplaceAll(text, maskedColon, ":") }

// holdsPCIAddress marks a word whose first colon may belong to the name of a port.
var holdsPCIAddress = regexp.MustCompile(`(?i)(^|:)[0-9a-f]{2}:[0-9a-f]{2}\.[0-7]\b`)

// keyAndValue also takes {ib0:10.0.0.1/24}, which lacks the space after the colon.
func keyAndValue(entry *ast.MappingValueNode) (string, ast.Node) {
	written := entry.Key.GetToken()
	word := unmasked(written.Value)
	key, value, joined := strings.Cut(word, ":")
	lacksValue := entry.Value.Type() == ast.NullType && written.Next != nil && written.Next.Type != token.MappingValueType
	if !lacksValue || !joined || holdsPCIAddress.MatchString(word) {
		return word, entry.Value
	}
	return strings.TrimSpace(key), ast.String(token.String(value, value, written.Position))
}
