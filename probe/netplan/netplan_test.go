package netplan

import (
	"os"
	"strings"
	"testing"

	"ibwizard/exec"
	"ibwizard/exec/exectest/check"
)

func parsed(t *testing.T, output exec.Output) Config {
	t.Helper()
	config, err := Parse(output)
	check.Must(t, err)
	return config
}

func TestRealOutputIsReadWithAndWithoutItsSecrets(t *testing.T) {
	recorded, err := os.ReadFile("testdata/get-0.106.txt")
	check.Must(t, err)
	printed := "\n** (process:9): WARNING **: Permissions for /etc/netplan/a.yaml are too open.\n" + string(recorded)
	config := parsed(t, exec.Output{Text: printed})
	got := map[string]string{}
	for _, d := range config.Definitions {
		got[d.ID] = strings.Join(strings.Fields(d.Value("addresses")+" "+d.Value("match.driver")+" "+d.Value("renderer")), " ")
	}
	check.Equal(t, "definitions", got, map[string]string{
		"all": "a b", "e0": "", "e1": "NetworkManager", "br0": "NetworkManager", "fast": "10.2.0.1/24 10.1.0.1/24",
	})
	cleared := WithoutSecrets(printed)
	check.Equal(t, "the password before and after", []bool{strings.Contains(printed, "hunter2"), strings.Contains(cleared, "hunter2")},
		[]bool{true, false})
	check.Equal(t, "without secrets", parsed(t, exec.Output{Text: cleared}), config)
}

func TestAnErrorKeepsItsPlaceAndLosesItsLine(t *testing.T) {
	const printed = "netplan.libnetplan.LibNetplanException: /etc/netplan/95-b.yaml:4:7: Error in network definition: " +
		"unknown key 'pasword'\n      pasword: hunter3\n      ^\n"
	cleared := WithoutSecrets(printed)
	check.Equal(t, "the password", strings.Contains(cleared, "hunter3"), false)
	check.Equal(t, "the place", parsed(t, exec.Output{Text: cleared, Exit: 1}).Broken, "/etc/netplan/95-b.yaml:4")
}

func TestOutputThatLacksItsBeginningIsNoEmptyConfiguration(t *testing.T) {
	const printed = "      password: hunter4\n"
	for _, text := range []string{printed, WithoutSecrets(printed)} {
		_, err := Parse(exec.Output{Text: text})
		check.Equal(t, "an error", err != nil, true)
	}
	check.Equal(t, "the password", strings.Contains(WithoutSecrets(printed), "hunter4"), false)
}
