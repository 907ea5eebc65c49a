package tune

import (
	"regexp"

	"ibwizard/probe"
	"ibwizard/steps"
	"ibwizard/steps/system"
)

var (
	memlockLimited = &steps.Kind{
		Code: "memlock-limited", Severity: steps.Warning, Status: steps.Todo, Rung: steps.RungTraffic,
		Symptom: "RDMA programs fail for users, and work for root.",
		Cause:   "They pin their buffers, and logins may lock only a little memory.",
		ByHand:  "Add `* - memlock unlimited` to a file under /etc/security/limits.d, and log in again.",
	}
	limitsFile    = system.File{Path: "/etc/security/limits.d/90-ibwizard.conf", Content: system.Header + "* - memlock unlimited\n"}
	unlimitedLine = regexp.MustCompile(`^\s*\*\s+(-|soft)\s+memlock\s+(unlimited|-1)`)
)

// judgeLogins speaks of all logins only where the caller's own has enough.
func judgeLogins(env steps.Env, host *probe.Host, result *steps.Result) {
	if !judgeCaller(env, host, result) && !unlimited(host) {
		finding := memlockLimited.OnHost(host, "logins on %s may lock only a little memory", host.Label()).Wanted("unlimited")
		if env.Doctor {
			finding = finding.As(steps.Info, steps.OK)
		}
		result.Find(finding)
	}
}

func judgeCaller(env steps.Env, host *probe.Host, result *steps.Result) (isShort bool) {
	short, isShort := shortageOn(host)
	if isShort {
		result.Find(short.finding(env))
	}
	return isShort
}

func unlimited(host *probe.Host) bool {
	return len(host.Grep(unlimitedLine, "/etc/security/limits.conf", "/etc/security/limits.d/*.conf")) > 0
}
