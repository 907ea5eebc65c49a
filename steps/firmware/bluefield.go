package firmware

import (
	"cmp"
	"slices"
	"strings"

	"ibwizard/exec"
	"ibwizard/probe"
	"ibwizard/steps"
)

// describeNICMode prints the commands that take a BlueField's ports from its Arm cores. Nothing ever runs them.
// The stored settings are nil where they were not read.
func describeNICMode(card *probe.Card, stored []probe.Setting, result *steps.Result) {
	names := card.Model.NICMode
	if len(names) == 0 {
		return
	}
	isUnset := func(name string) bool {
		return !slices.ContainsFunc(stored, func(s probe.Setting) bool { return s.Name == name && strings.HasSuffix(s.Next, "(1)") })
	}
	if !slices.ContainsFunc(names, isUnset) {
		result.Detail("%s is set to be a plain NIC.", card.Label())
		return
	}
	result.Detail("To make %s a plain NIC, leave INTERNAL_CPU_MODEL at EMBEDDED_CPU(1), run the following, and power-cycle the host. "+
		"Whatever its Arm cores do with the traffic then stops. ibwizard never runs this.", card.Label())
	tools, _ := card.Tools()
	tools.Config = cmp.Or(tools.Config, "mstconfig")
	for _, name := range names {
		result.Detail("  %s", exec.Quote(card.ConfigCommand(tools, "set", name+"=1")...))
	}
}
