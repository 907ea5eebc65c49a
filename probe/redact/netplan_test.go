package redact

import (
	"testing"

	"ibwizard/exec"
	"ibwizard/exec/bundle"
	"ibwizard/exec/exectest/check"
)

func TestNetplansPasswordsStayOutOfABundle(t *testing.T) {
	const kept = "network:\n  ethernets:\n    eno1:\n      dhcp4: true\n"
	get := exec.Run("netplan", "get")
	cleared := WithoutSecrets(bundle.Recording{Reads: []bundle.Reading{{
		Request:  exec.Request{Kind: exec.ReadCommand, Command: &get},
		Response: exec.Response{Output: &exec.Output{Text: kept + "      auth:\n        password: hunter2\n"}},
	}}})
	check.Equal(t, "output", cleared.Reads[0].Response.Output.Text, kept)
}
