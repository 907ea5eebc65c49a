package mft

import "ibwizard/steps"

var (
	missing = &steps.Kind{
		Code: "mft-missing", Severity: steps.Warning, Status: steps.Todo, Rung: steps.RungMode, Aside: true,
		Symptom: "Neither mstflint nor NVIDIA's flint is installed, or it does not start.",
		Cause:   "Without one, the firmware cannot be read or burned, and the card cannot store a port mode.",
		ByHand:  "Install mstflint. It needs no kernel headers and no `mst start`.",
	}
	tooNew = &steps.Kind{
		Code: "mft-too-new", Severity: steps.Warning, Status: steps.Warn, Rung: steps.RungMode, Aside: true,
		Symptom: "mstconfig says \"Unsupported device\", or mstflint crashes.",
		Cause: "Release 4.26 dropped ConnectX-3, and the last for ConnectX-2 was 3.8. " +
			"Debian 13, Proxmox 9 and Ubuntu 24.04 ship later ones.",
		ByHand: "For ConnectX-3, get NVIDIA's mft-4.25*.tgz, or an mstflint package up to 4.25, and name that file with --mft-archive. " +
			"Port modes can be set without.",
	}
	tooOld = &steps.Kind{
		Code: "mft-too-old", Severity: steps.Warning, Status: steps.Warn, Rung: steps.RungMode, Aside: true,
		Symptom: "flint cannot open the card.",
		Cause:   "The tools are older than the card.",
		ByHand:  "Get a newer MFT or mstflint package, and name that file with --mft-archive.",
	}
	lockdown = &steps.Kind{
		Code: "kernel-lockdown", Severity: steps.Warning, Status: steps.Warn, Rung: steps.RungMode, Aside: true,
		Symptom: "The firmware tools cannot open the card, even as root, and blame a semaphore or crspace.",
		Cause:   "Secure Boot makes the kernel forbid direct PCI access. Links work all the same.",
		ByHand:  "To burn firmware or store a mode in the card, switch Secure Boot off, or load a signed access module.",
	}
)
