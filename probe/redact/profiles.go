package redact

import (
	"path"
	"regexp"

	"ibwizard/exec"
	"ibwizard/probe/netplan"
)

var (
	profileFile  = regexp.MustCompile(`/NetworkManager/system-connections/|^/etc/sysconfig/network(-scripts)?/ifcfg-`)
	secretOfLine = regexp.MustCompile(`(?im)^([^=\n]*(password|secret|psk|private-key|\bpin)[^=\n]*=).*`)
	ownYAML      = regexp.MustCompile(`ibwizard-.*\.yaml$`)
)

// withoutProfileSecrets clears a network manager's file, which is read whole once an address is asked for.
func withoutProfileSecrets(file string, content exec.Blob) exec.Blob {
	switch {
	case len(content) == 0:
	case path.Base(path.Dir(file)) == "netplan" && !ownYAML.MatchString(file):
		return exec.Blob(netplan.WithoutSecrets(string(content)))
	case profileFile.MatchString(file):
		return secretOfLine.ReplaceAll(content, []byte("$1"))
	}
	return content
}
