package linktype

import "ibwizard/steps"

var (
	// deadEnds leave a card's ports silent, so that the far end of its cable looks unplugged.
	deadEnds = []string{
		"driver-not-bound", "driver-failed", "driver-missing", "card-in-recovery",
		"rdma-driver-not-loaded", "kernel-modules-missing", "ofed-drops-card", "ofed-modules-missing",
	}
	// darkCables are this step's reasons for a port to have no link.
	darkCables = []string{"link-type-mismatch", "port-disabled", "interface-down", "speed-mismatch", "no-link"}
)

var (
	modePending = &steps.Kind{
		Code: "link-type-pending", Severity: steps.Warning, Status: steps.Reboot, Rung: steps.RungMode,
		Symptom: "mlxconfig shows one LINK_TYPE, and the port speaks the other.",
		Cause:   "mlxconfig shows the next boot's mode. The port changes at the next reboot.",
		ByHand:  "Reboot if that mode is meant. Otherwise store the present one: `ibwizard run linktype --link-type ib` or `eth`.",
	}
	modeMismatch = &steps.Kind{
		Code: "link-type-mismatch", Severity: steps.Error, Status: steps.Todo, Rung: steps.RungCable,
		Symptom: "Both ends are down, and the cable is in.",
		Cause:   "One end speaks InfiniBand and the other Ethernet, so the link never trains.",
		ByHand:  "Say which is meant: `ibwizard run linktype --link-type ib` or `eth`.",
	}
	modeUnsupported = &steps.Kind{
		Code: "link-type-unsupported", Severity: steps.Error, Status: steps.Blocked, Rung: steps.RungMode,
		Symptom: "The card has no LINK_TYPE setting, or refuses the mode.",
		Cause:   "The model, or the firmware on this board, has only one protocol.",
		ByHand:  "Use the mode that it has. RoCE gives RDMA over Ethernet.",
	}
	portDisabled = &steps.Kind{
		Code: "port-disabled", Severity: steps.Error, Status: steps.Todo, Rung: steps.RungCable,
		HiddenBy: []string{"link-type-mismatch"},
		Symptom:  "The physical state is Disabled. The far end looks unplugged.",
		Cause:    "The port was switched off, as with ibportstate.",
		ByHand:   "Run `ibportstate -C DEVICE -P PORT -D 0 PORT enable`, or reboot.",
	}
	interfaceDown = &steps.Kind{
		Code: "interface-down", Severity: steps.Error, Status: steps.Todo, Rung: steps.RungCable,
		HiddenBy: []string{"link-type-mismatch"},
		Symptom:  "An Ethernet port is Down and Disabled, as if it had no cable.",
		Cause:    "An Ethernet link trains only while the interfaces at both ends are up.",
		ByHand:   "Run `ip link set INTERFACE up` at both ends. An address from the ip step keeps it up across reboots.",
	}
	noLink = &steps.Kind{
		Code: "no-link", Severity: steps.Error, Status: steps.Blocked, Rung: steps.RungCable, Watched: true,
		HiddenBy: append([]string{"link-type-mismatch", "port-disabled", "interface-down",
			"speed-mismatch", "bond-member-down"}, deadEnds...),
		Symptom: "The port is Down, and Polling.",
		Cause:   "Nothing answers at the other end: no cable, a dead one, or a far end that is off or in the other mode.",
		ByHand:  "Reseat the cable at both ends, then try another. See that the far end is on, has its driver, and is in the same mode.",
	}
	linkSlow = &steps.Kind{
		Code: "link-slow", Severity: steps.Warning, Status: steps.Warn, Rung: steps.RungCable, Watched: true,
		Symptom: "The link works, at less than both ends can do.",
		Cause:   "The cable is rated for less, or has a bad lane. Other firmware rarely helps.",
		ByHand:  "Reseat the cable, then try one that is rated for the full speed.",
	}
	linkErrors = &steps.Kind{
		Code: "link-errors", Severity: steps.Warning, Status: steps.Warn, Rung: steps.RungCable, Watched: true,
		Symptom: "Error counters are rising.",
		Cause:   "A damaged, dirty or overheated cable or module corrupts packets, which costs speed and may drop the link.",
		ByHand:  "Reseat the cable, clean or cool optical modules, then swap the cable.",
	}
	packetsDropped = &steps.Kind{
		Code: "packets-dropped", Severity: steps.Warning, Status: steps.Warn, Rung: steps.RungTraffic,
		Symptom: "The counters of discarded packets are rising.",
		Cause:   "The fabric is congested, another of its cables is bad, or the packets are for another partition.",
		ByHand:  "Look for the busy or faulty port with `ibqueryerrors`.",
	}
	bondMemberDown = &steps.Kind{
		Code: "bond-member-down", Severity: steps.Warning, Status: steps.Warn, Rung: steps.RungCable, Watched: true,
		HiddenBy: []string{"link-type-mismatch", "port-disabled", "interface-down", "speed-mismatch"},
		Symptom:  "A bond works, and its RDMA device is Active, with a member down.",
		Cause:    "It has lost that member's bandwidth, and may not survive the next fault.",
		ByHand:   "Reseat the member's cable, then try another. See that the port at its far end is on, and in the same LACP group.",
	}
	roceRetransmits = &steps.Kind{
		Code: "roce-retransmits", Severity: steps.Info, Status: steps.OK, Rung: steps.RungTraffic,
		Symptom: "RoCE's counters of timeouts and of packets out of sequence are above zero. RDMA may be slower than TCP.",
		Cause:   "Packets have been lost since the driver started, as they are without flow control. A peer that went away counts too.",
		ByHand: "`ibwizard run bandwidth` shows whether they still rise. If so, " +
			"turn on flow control (PFC or pause) at both ends and on every switch.",
	}
	gidsMissing = &steps.Kind{
		Code: "gid-table-empty", Severity: steps.Error, Status: steps.Blocked, Rung: steps.RungAddress,
		Symptom: "An Ethernet port is Active, and RDMA programs fail to modify a QP to RTR.",
		Cause: "RoCE takes its addresses from the port's interface, and has none: " +
			"the interface is in another network namespace, or RoCE is off.",
		ByHand: "In a container, give it the interface itself, or the host's network. " +
			"Otherwise see that RoCE is on, and take the interface down and up.",
	}
	speedMismatch = &steps.Kind{
		Code: "speed-mismatch", Severity: steps.Error, Status: steps.Blocked, Rung: steps.RungCable,
		HiddenBy: append([]string{"link-type-mismatch", "port-disabled", "interface-down"}, deadEnds...),
		Symptom:  "Both Ethernet interfaces are up, and there is no link.",
		Cause:    "A forced speed works only where the other end is forced to the same.",
		ByHand:   "Give both ends the same: `ibwizard run linktype --speed auto`, or one speed.",
	}
	roceMismatch = &steps.Kind{
		Code: "roce-mismatch", Severity: steps.Warning, Status: steps.Warn, Rung: steps.RungMode,
		Symptom: "ping works, and programs that use rdma_cm connect in one direction only.",
		Cause:   "The two ends default to different RoCE versions. ConnectX-3 has only version 1.",
		ByHand:  "Give both ends the same: `ibwizard run linktype --roce 1` or `2`.",
	}
)
