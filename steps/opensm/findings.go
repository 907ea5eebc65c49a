package opensm

import "ibwizard/steps"

const whyNeeded = "An InfiniBand link stays in Initializing until a subnet manager gives its ports their addresses. "

var (
	notInstalled = &steps.Kind{
		Code: "sm-not-installed", Severity: steps.Error, Status: steps.Todo, Rung: steps.RungManager,
		Symptom: "The port is LinkUp and Initializing.",
		Cause:   whyNeeded + "None runs on the link, and opensm is not installed.",
		ByHand:  "Put the port's GUID in PORTS= of /etc/default/opensm, then install opensm.",
	}
	stopped = &steps.Kind{
		Code: "sm-stopped", Severity: steps.Error, Status: steps.Todo, Rung: steps.RungManager,
		Symptom: "The port is LinkUp and Initializing. The unit may say `enabled`.",
		Cause:   whyNeeded + "opensm is installed, but stopped or masked.",
		ByHand:  "Run `systemctl unmask opensm` and `systemctl restart opensm`.",
	}
	wrongPort = &steps.Kind{
		Code: "sm-wrong-port", Severity: steps.Error, Status: steps.Todo, Rung: steps.RungManager,
		Symptom: "The port is Initializing, and systemd shows opensm as active.",
		Cause:   "One opensm serves one port and the fabric behind it. This one is set to another port, or to a card that is gone.",
		ByHand:  "Put one GUID for each cable in PORTS= of /etc/default/opensm. Then stop opensm and start it: a restart keeps the old instance.",
	}
	failing = &steps.Kind{
		Code: "sm-failing", Severity: steps.Error, Status: steps.Todo, Rung: steps.RungManager,
		Symptom: "opensm runs on the right port, or keeps exiting, and the port stays in Initializing.",
		Cause:   "An opensm whose card was reset under it never recovers. Otherwise its log says why.",
		ByHand:  "Kill it with SIGKILL and start it again. Its log is /var/log/opensm*.log.",
	}
	misconfigured = &steps.Kind{
		Code: "sm-misconfigured", Severity: steps.Error, Status: steps.Todo, Rung: steps.RungManager,
		Symptom: "opensm exits, or runs and does nothing, however often it is started.",
		Cause:   "A line of opensm.conf, of its unit or of an environment file keeps it from working, or it cannot write its log or its cache.",
		ByHand:  "Correct the line that is named. Then run `systemctl daemon-reload` and `systemctl restart opensm`.",
	}
	noGroup = &steps.Kind{
		Code: "sm-partition", Severity: steps.Error, Status: steps.Todo, Rung: steps.RungManager,
		Symptom: "The port is Active. IPoIB has no carrier or reaches nobody, and rdma_cm fails.",
		Cause:   "opensm's partitions.conf makes no IPoIB broadcast group, or one with a rate or an MTU beyond the port's.",
		ByHand:  "Give the partition a rule such as `Default=0x7fff,ipoib : ALL=full ;`, and restart opensm: a reload keeps a group's rate and MTU.",
	}
	stale = &steps.Kind{
		Code: "sm-config-stale", Severity: steps.Error, Status: steps.Todo, Rung: steps.RungManager,
		Symptom: "A file of opensm has been put right, and the fault is still there.",
		Cause:   "opensm takes some settings, and a group's rate and MTU, only when it starts.",
		ByHand:  "Run `systemctl daemon-reload` and `systemctl restart opensm`.",
	}
	flawed = &steps.Kind{
		Code: "sm-config-flawed", Severity: steps.Warning, Status: steps.Todo, Rung: steps.RungManager,
		Symptom: "The link works, but is slow, has none of its partitions, or fails when opensm next starts.",
		Cause:   "A line that opensm is given limits the speed, cannot be read, or is wrong and not yet in force.",
		ByHand:  "Correct the line that is named.",
	}
	gone = &steps.Kind{
		Code: "sm-gone", Severity: steps.Error, Status: steps.Todo, Rung: steps.RungManager,
		Symptom: "The port is Active, and sminfo gets no answer.",
		Cause:   "Ports stay Active after their subnet manager dies. New IPoIB and rdma_cm connections fail, and the next replug ends in Initializing.",
		ByHand:  "Run `systemctl restart opensm`.",
	}
	notAtBoot = &steps.Kind{
		Code: "sm-not-at-boot", Severity: steps.Warning, Status: steps.Todo, Rung: steps.RungManager,
		Symptom: "All is well until a reboot, though the unit says `enabled`.",
		Cause:   "Debian's unit waits for network-online.target, which a plain server never reaches.",
		ByHand:  "Start it from a udev rule on the issm devices; `ibwizard run opensm --dry-run` prints the files.",
	}
	unheard = &steps.Kind{
		Code: "sm-not-reaching", Severity: steps.Error, Status: steps.Blocked, Rung: steps.RungManager,
		Symptom: "The port is LinkUp and not Active, and the cause is not on this host, or cannot be seen.",
		Cause:   "No subnet manager has configured the port: there is none, it is stuck or a standby, or it does not serve virtual functions.",
		ByHand:  "Look at the subnet manager's own log, on its host or switch. Given that host with --peer, the doctor looks there for you.",
	}
	noMaster = &steps.Kind{
		Code: "sm-standby-only", Severity: steps.Warning, Status: steps.Warn, Rung: steps.RungManager,
		Symptom: "The port is Active, and new connections fail. A port that is plugged in now stays in Initializing.",
		Cause:   "The fabric's master is gone, and the manager that is left has not taken over.",
		ByHand:  "Look again in a minute. If it is still no master, read its log, on its host or switch.",
	}
	stalePort = &steps.Kind{
		Code: "sm-stale-port", Severity: steps.Info, Status: steps.OK, Rung: steps.RungManager,
		HiddenBy: []string{"sm-wrong-port"},
		Symptom:  "An opensm unit fails again and again, beside a link that works.",
		Cause:    "Its configuration names a port that is gone, or is Ethernet now.",
		ByHand:   "Take that GUID out of the configuration; `ibwizard run opensm` does.",
	}
	tooOld = &steps.Kind{
		Code: "sm-too-old", Severity: steps.Warning, Status: steps.Warn, Rung: steps.RungManager,
		Symptom: "On an NDR or XDR link, small pings pass and large packets are lost.",
		Cause:   "The opensm that systems ship is reported not to run such fabrics properly.",
		ByHand:  "Use the switch's subnet manager, or NVIDIA's opensm.",
	}
)
