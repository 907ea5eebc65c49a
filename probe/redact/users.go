package redact

import (
	"path"
	"regexp"
	"slices"
	"strings"
)

var (
	// The probes look at these variables. The rest of an environment often holds passwords.
	sessionVariable = regexp.MustCompile(`^(SSH_CONNECTION|TMUX|STY|ZELLIJ)=`)
	userVariable    = regexp.MustCompile(`^(SUDO_USER|LOGNAME|USER)=`)

	limitedUser  = regexp.MustCompile(`(?m)^(\s*)([^\s#*@%:][^\s:]*)(\s)`)
	groupMembers = regexp.MustCompile(`(?m)^((?:[^:\n]*:){3}).*$`)
)

const groupFile = "/etc/group"

func isEnvironment(file string) bool {
	return strings.HasPrefix(file, "/proc/") && path.Base(file) == "environ"
}

func isLimitsFile(file string) bool { return strings.HasPrefix(file, "/etc/security/limits.") }

func neededVariables(environment string) []string {
	return slices.DeleteFunc(strings.Split(environment, "\x00"), func(setting string) bool {
		return !sessionVariable.MatchString(setting) && !userVariable.MatchString(setting)
	})
}

func (r *redactor) environment(text string) string {
	return strings.Join(mapped(neededVariables(text), func(setting string) string {
		if name := userVariable.FindString(setting); name != "" {
			return name + r.user(setting[len(name):])
		}
		return r.prose(setting)
	}), "\x00")
}

// limits replaces the user whom a line of limits.conf is about, and drops its comment.
func (r *redactor) limits(line string) string {
	line, _, _ = strings.Cut(line, "#")
	if match := limitedUser.FindStringSubmatch(line); match != nil {
		return match[1] + r.user(match[2]) + match[3] + line[len(match[0]):]
	}
	return line
}

func withoutMembers(group string) string { return groupMembers.ReplaceAllString(group, "$1") }
