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

func TestAManagersFileLosesItsPasswords(t *testing.T) {
	for file, texts := range map[string][2]string{
		"/etc/netplan/50-wifi.yaml":                {"network:\n  renderer: networkd\n  wifis: {wl0: {password: hunter2}}\n", "network:\n  renderer: networkd\n"},
		"/etc/NetworkManager/system-connections/a": {"[802-1x]\npassword=hunter2\nmtu=9000\n", "[802-1x]\npassword=\nmtu=9000\n"},
		"/etc/sysconfig/network/ifcfg-eth0":        {"WIRELESS_WPA_PSK='hunter2'\n", "WIRELESS_WPA_PSK=\n"},
	} {
		cleared := WithoutSecrets(bundle.Recording{Reads: []bundle.Reading{{
			Request: exec.Request{Kind: exec.ReadFile, Subject: file}, Response: exec.Response{Data: exec.Blob(texts[0])},
		}}})
		check.Equal(t, file, string(cleared.Reads[0].Response.Data), texts[1])
	}
}
