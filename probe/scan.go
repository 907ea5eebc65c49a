package probe

import (
	"strings"

	"ibwizard/exec/text"
)

// fields reads lines of "Key: value". The first of a repeated key wins.
func fields(printed string) map[string]string {
	values := map[string]string{}
	for line := range strings.Lines(printed) {
		key, value, found := strings.Cut(text.Clean(line), ":")
		if key = strings.TrimSpace(key); found && values[key] == "" {
			values[key] = strings.TrimSpace(value)
		}
	}
	return values
}

func containsAny(whole string, parts ...string) bool {
	for _, part := range parts {
		if strings.Contains(whole, part) {
			return true
		}
	}
	return false
}
