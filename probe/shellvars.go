package probe

import (
	"strings"

	"ibwizard/exec/text"
)

// ParseShellVariables reads lines of NAME=value, as in os-release and /etc/default. The last one of a name counts.
func ParseShellVariables(file string) map[string]string {
	variables := map[string]string{}
	for line := range strings.Lines(file) {
		name, value, found := strings.Cut(strings.TrimSpace(text.Clean(line)), "=")
		if found && !strings.HasPrefix(name, "#") {
			variables[strings.TrimSpace(strings.TrimPrefix(name, "export "))] = shellValue(strings.TrimSpace(value))
		}
	}
	return variables
}

func shellValue(written string) string {
	end := " #"
	if strings.HasPrefix(written, `"`) || strings.HasPrefix(written, "'") {
		end, written = written[:1], written[1:]
	}
	value, _, _ := strings.Cut(written, end)
	return strings.TrimSpace(value)
}
