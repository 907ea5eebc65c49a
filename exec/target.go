package exec

import (
	"regexp"

	"ibwizard/exec/text"
)

var sshTarget = regexp.MustCompile(`^([\w.\\$][\w.@\\$-]*@)?[\w:\[][\w.:%\[\]-]*$`)

// CheckTarget accepts [USER@]HOST, and nothing that ssh could take for an option.
func CheckTarget(target string) error {
	if !sshTarget.MatchString(target) {
		return text.Errorf("%q is not a host; write HOST or USER@HOST", target)
	}
	return nil
}
