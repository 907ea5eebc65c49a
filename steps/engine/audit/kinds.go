package audit

import "ibwizard/steps"

var (
	linkSlow = &steps.Kind{
		Code: "fabric-link-slow", Severity: steps.Warning, Status: steps.Warn,
		Symptom: "A cable in the fabric runs below what its ends can do, or below the cables like it",
		Cause:   "A link falls back to fewer lanes or a lower speed when its cable is loose, damaged or made for less. All traffic routed over it is held back.",
		ByHand:  "Reseat both ends of the cable. If that does not help, replace it with one that is rated for the speed.",
	}
	linkErrors = &steps.Kind{
		Code: "fabric-link-errors", Severity: steps.Warning, Status: steps.Warn,
		Symptom: "Error counters of a cable in the fabric rise, or have stopped at their ceiling",
		Cause:   "Damaged packets are dropped and sent again, which slows every job that is routed over the cable.",
		ByHand:  "Reseat both ends of the cable, and clean them if it is optical. If errors still rise, replace it.",
	}
	oldErrors = &steps.Kind{
		Code: "fabric-old-errors", Severity: steps.Info, Status: steps.OK,
		Symptom: "A cable in the fabric has counted errors, which do not rise now",
		Cause:   "Counters keep all since the node started, so the cause may be long gone. Some errors come only under load.",
		ByHand:  "Run `ibwizard fabric --interval 60` while the fabric is busy.",
	}
	unconfigured = &steps.Kind{
		Code: "fabric-port-unconfigured", Severity: steps.Error, Status: steps.Failed,
		Symptom: "A port in the fabric has a link, and no subnet manager has configured it",
		Cause:   "The master passes over a node whose GUID is taken, whose M_Key it lacks, or whose answers get lost. The port carries no traffic.",
		ByHand:  "Look for the port's GUID in the master's log. `pkill -HUP opensm` on its host makes opensm sweep again.",
	}
	nodeSilent = &steps.Kind{
		Code: "fabric-node-silent", Severity: steps.Warning, Status: steps.Warn,
		Symptom: "A node in the fabric has a link, and does not answer",
		Cause:   "It may be protected by an M_Key, and work well. Otherwise it is booting, its driver hangs, or its cable loses packets. Nothing behind it can be seen.",
		ByHand:  "If the subnet manager sets an M_Key, nothing is wrong. Otherwise look at the node, and reseat its cable.",
	}
	duplicateGUID = &steps.Kind{
		Code: "fabric-duplicate-guid", Severity: steps.Error, Status: steps.Failed,
		Symptom: "Two nodes or ports in the fabric have the same GUID",
		Cause:   "The subnet manager knows nodes by their GUIDs, and refuses one of the two or stops. It comes of burning one card's flash onto another.",
		ByHand:  "Unplug one of them. Give it back the GUID on its label, with `mstflint -d DEVICE --guid GUID sg`.",
	}
	noMaster = &steps.Kind{
		Code: "fabric-no-master", Severity: steps.Error, Status: steps.Failed,
		Symptom: "No subnet manager is the master of the fabric",
		Cause:   "Ports that are Active stay so, but any that is plugged in or rebooted stays in Initializing, and new connections fail. It is a warning where that is not sure, as in a file.",
		ByHand:  "Start one with `ibwizard run opensm`, or turn on that of a managed switch.",
	}
	twoMasters = &steps.Kind{
		Code: "fabric-two-masters", Severity: steps.Error, Status: steps.Failed,
		Symptom: "More than one subnet manager is the master of the fabric",
		Cause:   "Managers that differ in their SM_Key do not give way to each other, and each undoes the other's addresses and routes.",
		ByHand:  "Stop all but one, or give them the same sm_key and different priorities.",
	}
	gone = &steps.Kind{
		Code: "fabric-gone", Severity: steps.Warning, Status: steps.Warn,
		Symptom: "`--compare`: a node or a cable is no longer there",
		Cause:   "It is switched off, unplugged or broken.",
		ByHand:  "Look at its power and its cable. If it was meant to go, save the fabric anew.",
	}
	slowed = &steps.Kind{
		Code: "fabric-slowed", Severity: steps.Warning, Status: steps.Warn,
		Symptom: "`--compare`: a cable runs slower than it did",
		Cause:   "The link has come up again with fewer lanes or a lower speed.",
		ByHand:  "Reseat both ends of the cable. If that does not help, replace it.",
	}
	moved = &steps.Kind{
		Code: "fabric-moved", Severity: steps.Info, Status: steps.OK,
		Symptom: "`--compare`: a cable leads to another port than it did",
		Cause:   "One of its ends has been plugged in elsewhere.",
		ByHand:  "If that was meant, save the fabric anew.",
	}
	came = &steps.Kind{
		Code: "fabric-new", Severity: steps.Info, Status: steps.OK,
		Symptom: "`--compare`: a node or a cable was not there before",
		Cause:   "It has been switched on or plugged in.",
		ByHand:  "If that was meant, save the fabric anew.",
	}
)

// Kinds lists all that an audit can find.
var Kinds = []*steps.Kind{
	linkSlow, linkErrors, oldErrors, unconfigured, nodeSilent, duplicateGUID, noMaster, twoMasters, gone, slowed, moved, came,
}
