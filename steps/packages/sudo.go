package packages

import (
	"ibwizard/probe"
	"ibwizard/steps"
	"ibwizard/steps/system"
)

var beyondSudo = &steps.Kind{
	Code: "not-on-sudo-path", Severity: steps.Info, Status: steps.OK, Rung: steps.RungDriver, Aside: true,
	Symptom: "`ibwizard` starts, and `sudo ibwizard` says `command not found`.",
	Cause:   "On the RHEL family, sudo does not search /usr/local/bin.",
	ByHand:  "Give sudo the whole path, or install the .rpm, which puts the program into /usr/bin.",
}

func probeSudo(host *probe.Host, result *steps.Result) {
	if program, beyond := system.BeyondSudo(host); beyond {
		result.Find(beyondSudo.OnHost(host, "sudo on %s does not search /usr/local/bin by default", host.OS().String()).
			Do("Wherever the advice is `sudo ibwizard`, type `sudo %s`.", program))
	}
}
