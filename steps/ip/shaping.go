package ip

import (
	"ibwizard/exec"
	"ibwizard/probe"
	"ibwizard/steps"
	"ibwizard/steps/system/reach"
)

var shaped = &steps.Kind{
	Code: "traffic-shaped", Severity: steps.Warning, Status: steps.Warn, Rung: steps.RungTraffic,
	Symptom: "TCP is slow or loses packets, while RDMA runs at full speed.",
	Cause:   "A queueing discipline on the interface limits the rate, or delays and drops packets on purpose.",
	ByHand:  "Unless it is meant, remove it with `tc qdisc del`, and take out the line that sets it at boot.",
}

// Tests leave tbf and netem behind. The others are usually somebody's plan for sharing the link.
var shapers = map[string]steps.Severity{
	"tbf": steps.Warning, "netem": steps.Warning, "htb": steps.Info, "hfsc": steps.Info, "cake": steps.Info,
}

func judgeShaping(port *probe.Port, result *steps.Result) {
	if port.State != probe.Active {
		return
	}
	host := port.Host()
	for _, link := range reach.Interfaces(port) {
		qdisc := steps.First(host.Qdiscs(link.Name), func(q probe.Qdisc) bool { return shapers[q.Kind] != "" })
		if qdisc.Kind == "" {
			continue
		}
		finding := shaped.OnPort(port, "%s holds back the IP traffic of %s on %s", qdisc.Kind, link.Name, host.Label()).Saw("%s", qdisc.Line).
			Do("Unless that is meant, run `%s` on %s.", exec.Quote("tc", "qdisc", "del", "dev", link.Name, "root"), host.Label())
		if shapers[qdisc.Kind] == steps.Info {
			finding = finding.As(steps.Info, steps.OK)
		}
		result.Find(finding)
	}
}
