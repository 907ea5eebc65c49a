package firmware

import "ibwizard/steps"

var (
	outdated = &steps.Kind{
		Code: "firmware-outdated", Severity: steps.Info, Status: steps.OK, Rung: steps.RungCard,
		Symptom: "The card runs firmware older than the last release for its chip.",
		Cause:   "That is no fault while the link works. Before 2.31.5000, a ConnectX-3 cannot store a port mode.",
		ByHand:  "If you want it, get the image for the card's PSID from its maker, and give that file to the firmware step with --image.",
	}
	pending = &steps.Kind{
		Code: "firmware-pending", Severity: steps.Warning, Status: steps.Reboot, Rung: steps.RungCard, Aside: true,
		Symptom: "flint shows one version on the flash and another running.",
		Cause:   "A card loads its firmware only when it is reset.",
		ByHand:  "Reboot.",
	}
	guidBlank = &steps.Kind{
		Code: "guid-blank", Severity: steps.Error, Status: steps.Blocked, Rung: steps.RungCard,
		Symptom: "The card's GUIDs are all f. Of two such cards on a fabric, only one comes up.",
		Cause:   "It was made as an Ethernet card, and keeps its empty GUIDs under InfiniBand firmware.",
		ByHand:  "Give it unique ones with `mstflint -d ADDRESS -guid 0x... sg`, and reboot. ibwizard never rewrites a card's identity.",
	}
	burnRunning = &steps.Kind{
		Code: "burn-running", Severity: steps.Warning, Status: steps.Todo, Rung: steps.RungCard, Aside: true,
		Symptom: "A burn that was started earlier is still at work.",
		Cause:   "It runs apart from the wizard, so that a dropped connection cannot stop it.",
		ByHand:  "Do not reboot or cut the power. `ibwizard run firmware` follows it to its end.",
	}
	burnInterrupted = &steps.Kind{
		Code: "burn-interrupted", Severity: steps.Warning, Status: steps.Warn, Rung: steps.RungCard, Aside: true,
		Symptom: "The last burn failed, or the host lost power during it.",
		Cause:   "A failsafe burn makes the new image valid only at its end, so the card keeps the old one.",
		ByHand:  "If the flash reads well, burn again. If it does not, do not reboot before you have burned the backup.",
	}
	semaphoreHeld = &steps.Kind{
		Code: "flash-semaphore-held", Severity: steps.Warning, Status: steps.Warn, Rung: steps.RungCard, Aside: true,
		Symptom: "flint cannot obtain the flash semaphore.",
		Cause:   "Another firmware tool is at work on the card, or one was killed before it let go.",
		ByHand:  "Wait for that tool. Only if none is running, reboot or run `mstflint -d ADDRESS --clear_semaphore`.",
	}
)
