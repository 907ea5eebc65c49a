package engine

import (
	"regexp"
	"strings"

	"ibwizard/exec"
	"ibwizard/steps"
)

// changingCommand is a quoted command of ibwizard that changes a host. Commands are the same in every language.
var changingCommand = regexp.MustCompile("`ibwizard (run|undo|doctor --fix)[^`]*`")

// addPeerToAdvice makes the commands in the advice see both hosts, as this run does. Without that they would mend the wrong one.
func addPeerToAdvice(findings []steps.Finding, peer string) {
	if peer == "" {
		return
	}
	for i := range findings {
		findings[i].Fix = changingCommand.ReplaceAllStringFunc(findings[i].Fix, func(command string) string {
			if strings.Contains(command, " --peer ") {
				return command
			}
			return strings.TrimSuffix(command, "`") + " " + exec.Quote("--peer", peer) + "`"
		})
	}
}
