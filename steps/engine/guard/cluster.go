package guard

import (
	"strconv"

	"ibwizard/exec"
	"ibwizard/exec/text"
	"ibwizard/probe"
)

var cutsCluster = text.Plural(
	"corosync's link %[2]s runs over %[3]s, which the change may cut; %[4]s",
	"corosync's links %[2]s run over %[3]s, which the change may cut; %[4]s")

// EndangersCluster says which of a host's cluster links a plan may cut, and what follows. It is empty where there is none.
func EndangersCluster(host *probe.Host, plan exec.Plan) (danger string) {
	cut := liveCutLinks(host, plan)
	if len(cut) == 0 {
		return ""
	}
	var lost, interfaces []string
	spare := false
	for _, link := range host.ClusterLinks() {
		carriers := host.ClusterCarriers(link)
		if name, found := firstOf(carriers, cut); found {
			lost, interfaces = append(lost, strconv.Itoa(link.Number)), append(interfaces, name)
		} else if len(carriers) > 0 && !host.Dark(carriers[0]) {
			spare = true
		}
	}
	if len(lost) == 0 {
		return ""
	}
	outcome := withoutCluster(host)
	if spare {
		outcome = text.F("unless `corosync-cfgtool -s` shows another link as connected, %s", outcome)
	}
	return cutsCluster.F(len(lost), text.List(lost), text.List(distinct(interfaces)), outcome)
}

func withoutCluster(host *probe.Host) string {
	switch host.Fencing() {
	case probe.FencesItself:
		return text.T("this node, on which HA is active, reboots itself 60 seconds after it loses quorum, before any timed revert")
	case probe.FencesOthers:
		return text.T("this node leaves the cluster, and any node with HA services that loses quorum by that reboots itself")
	case probe.FencedByPacemaker:
		return text.T("this node leaves the cluster, and Pacemaker may fence it")
	default:
		return text.T("this node leaves the cluster, which may lose its quorum")
	}
}
