package ip

import (
	"ibwizard/probe"
	"ibwizard/steps"
	"ibwizard/steps/system/partitions"
)

var noCarrier = &steps.Kind{
	Code: "no-carrier", Severity: steps.Error, Status: steps.Blocked, Rung: steps.RungAddress,
	HiddenBy: []string{
		"sm-not-installed", "sm-stopped", "sm-wrong-port", "sm-failing", "sm-gone", "sm-not-reaching",
		"sm-misconfigured", "sm-partition", "sm-config-stale", "pkey-not-member",
	},
	Symptom: "The port is Active, and its IPoIB interface is up with NO-CARRIER. The kernel may log `multicast join failed`.",
	Cause:   "The interface cannot join its partition's broadcast group: there is none, or its rate or MTU is beyond the port's.",
	ByHand:  "On the subnet manager, give the partition the `ipoib` flag, and a rate and an MTU that every port reaches.",
}

// judgeCarrier needs only sysfs. It comes after the causes, so that it waits for no join that is known to fail.
func judgeCarrier(env steps.Env, result *steps.Result) {
	active := steps.Where(env.Ports, func(port *probe.Port) bool { return port.State == probe.Active && !env.WillBeReplaced(port) })
	for _, port := range result.Unexplained(env, noCarrier.HiddenBy, active) {
		if len(port.IPoIBs()) == 0 {
			continue
		}
		manager := env.Map.ManagerOf(port)
		for _, unjoined := range partitions.Unjoined(port, manager) {
			result.Find(carrierFinding(port, manager, unjoined))
		}
	}
}

func carrierFinding(port, manager *probe.Port, unjoined probe.IPoIB) steps.Finding {
	// A group has this rate unless its rule gives another.
	const usualGroupGbps = 10
	finding := noCarrier.OnPort(port, "%s is up on an Active port, but has no carrier", unjoined.Name).
		Saw("it has not joined the broadcast group of partition 0x%04x", unjoined.Key).Wanted("carrier")
	if member, full := membership(port, unjoined.Key); member && !full {
		finding = finding.Saw("%s is only a limited member, as opensm leaves a port that no rule names", port.Label())
	}
	if port.Rate.Gbps > 0 && port.Rate.Gbps < usualGroupGbps {
		return finding.Saw("the link runs at %s, and a group usually needs %d Gb/s", port.Rate, usualGroupGbps).
			Do("Mend the link first: plug its cable in again, or try another.")
	}
	if file, known := partitions.Of(manager); known {
		if refusal := file.Refusal(partitions.Need{Port: port, IPoIB: unjoined}); refusal != "" {
			finding = finding.Saw("%s", refusal)
		}
		return finding.Saw("no fault was found in %s on %s", file.Path, manager.Host().Label()).
			Do("`dmesg` on %s and opensm's log on %s say why the join fails.", port.Host().Label(), manager.Host().Label())
	}
	return finding.Do("Look at partition 0x%04x on the subnet manager, at LID %d: in opensm's partitions.conf, or in the switch's settings. "+
		"It needs `ipoib`, and a rate and an MTU that this port reaches.", unjoined.Key, port.SMLID)
}
