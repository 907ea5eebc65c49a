package packages

import "ibwizard/steps"

// A broken NVIDIA stack explains every module and package, and a kernel without the modules explains each of them.
var (
	stackFaults  = []string{"ofed-modules-missing", "ofed-drops-card", "ofed-pending"}
	moduleFaults = append([]string{"kernel-modules-missing"}, stackFaults...)
)

var (
	packageMissing = &steps.Kind{
		Code: "package-missing", Severity: steps.Warning, Status: steps.Todo, Rung: steps.RungTraffic, Aside: true,
		HiddenBy: stackFaults,
		Symptom:  "Tools such as ibstat or ib_write_bw are not there.",
		Cause:    "They are needed to look at a link and to measure it. rdma-core also loads the modules at boot.",
		ByHand:   "Install pciutils, rdma-core, ibverbs-utils, rdmacm-utils, infiniband-diags and perftest.",
	}
	packageUnfinished = &steps.Kind{
		Code: "package-unfinished", Severity: steps.Warning, Status: steps.Todo, Rung: steps.RungTraffic, Aside: true,
		Symptom: "apt says that dpkg was interrupted, or a tool is there and does not work.",
		Cause:   "An installation was cut off, as by a power cut, or is still running.",
		ByHand: "Run `dpkg --configure -a`, and `apt-get install --reinstall` for a half-installed package. " +
			"Set PORTS= in /etc/default/opensm first: configuring opensm starts it.",
	}
	rdmaDriverNotLoaded = &steps.Kind{
		Code: "rdma-driver-not-loaded", Severity: steps.Error, Status: steps.Todo, Rung: steps.RungDriver,
		HiddenBy: moduleFaults,
		Symptom:  "lspci shows a driver in use, but there is no RDMA device, and ibstat prints nothing.",
		Cause:    "The RDMA half of the driver, mlx4_ib or mlx5_ib, is not loaded.",
		ByHand:   "Remove any blacklist line for it under /etc/modprobe.d, and load it with modprobe.",
	}
	umadNotLoaded = &steps.Kind{
		Code: "umad-not-loaded", Severity: steps.Error, Status: steps.Todo, Rung: steps.RungManager,
		HiddenBy: moduleFaults,
		Symptom:  "The port stays in Initializing, and opensm's unit starts without error and runs nothing.",
		Cause:    "opensm and the diagnostics reach the port through the ib_umad module.",
		ByHand:   "Run `modprobe ib_umad`, and list it in /etc/rdma/modules/infiniband.conf.",
	}
	verbsNotLoaded = &steps.Kind{
		Code: "verbs-not-loaded", Severity: steps.Error, Status: steps.Todo, Rung: steps.RungTraffic,
		HiddenBy: moduleFaults,
		Symptom:  "The port is Active, but RDMA programs find no device.",
		Cause:    "Programs reach the card through the ib_uverbs module, and most of them connect through rdma_ucm.",
		ByHand:   "Load the module with modprobe, and list it in /etc/rdma/modules/rdma.conf.",
	}
	ipoibNotLoaded = &steps.Kind{
		Code: "ipoib-not-loaded", Severity: steps.Error, Status: steps.Todo, Rung: steps.RungAddress,
		HiddenBy: moduleFaults,
		Symptom:  "The port is Active, and has no interface. The far end's pings get no answer, and rdma_cm fails.",
		Cause:    "The ib_ipoib module makes the interface.",
		ByHand:   "Remove any blacklist line for it under /etc/modprobe.d, and load it with modprobe.",
	}
	moduleNotLoaded = &steps.Kind{
		Code: "module-not-loaded", Severity: steps.Warning, Status: steps.Todo, Rung: steps.RungTraffic, Aside: true,
		HiddenBy: moduleFaults,
		Symptom:  "There is no interface for the port, or rping finds no device.",
		Cause:    "ib_ipoib and mlx4_en make the interfaces, rdma_ucm serves rdma_cm, and ib_umad the diagnostics.",
		ByHand:   "Load it with modprobe.",
	}
	moduleNotAtBoot = &steps.Kind{
		Code: "module-not-at-boot", Severity: steps.Warning, Status: steps.Todo, Rung: steps.RungTraffic,
		HiddenBy: moduleFaults,
		Symptom:  "All is well until a reboot.",
		Cause:    "A module is loaded now, but nothing loads it at boot.",
		ByHand:   "List it in a file under /etc/modules-load.d, and remove any blacklist line for it.",
	}
	kernelModulesMissing = &steps.Kind{
		Code: "kernel-modules-missing", Severity: steps.Error, Status: steps.Blocked, Rung: steps.RungDriver,
		HiddenBy: stackFaults,
		Symptom:  "modprobe does not find the RDMA modules.",
		Cause:    "Ubuntu keeps them in linux-modules-extra, which cloud images lack. A kernel update can also remove the running kernel's.",
		ByHand:   "On Ubuntu install `linux-modules-extra-$(uname -r)`. Elsewhere, reboot into the newest kernel.",
	}
	providerMissing = &steps.Kind{
		Code: "provider-missing", Severity: steps.Error, Status: steps.Todo, Rung: steps.RungTraffic,
		HiddenBy: stackFaults,
		Symptom:  "ibstat looks healthy, but ibv_devinfo and every RDMA program find no device.",
		Cause:    "libibverbs needs its own driver for the card, which is a package apart.",
		ByHand:   "Install ibverbs-providers (libibverbs on the RHEL family and openSUSE).",
	}
	ofedModulesMissing = &steps.Kind{
		Code: "ofed-modules-missing", Severity: steps.Error, Status: steps.Blocked, Rung: steps.RungDriver,
		HiddenBy: []string{"ofed-drops-card"},
		Symptom:  "NVIDIA's driver stack is installed, but RDMA stopped working after an update.",
		Cause:    "Its modules are built for one kernel, and a newer one is running.",
		ByHand:   "Boot the earlier kernel, or give the stack's archive to the packages step again, with --ofed.",
	}
	ofedDropsCard = &steps.Kind{
		Code: "ofed-drops-card", Severity: steps.Error, Status: steps.Blocked, Rung: steps.RungDriver,
		Symptom: "A ConnectX-3 has no RDMA device since NVIDIA's driver stack was installed.",
		Cause:   "From 5.1 on, that stack replaces the card's driver with a dummy.",
		ByHand:  "Run `ofed_uninstall.sh` and reboot. The kernel's own driver serves these cards.",
	}
	ofedPending = &steps.Kind{
		Code: "ofed-pending", Severity: steps.Warning, Status: steps.Reboot, Rung: steps.RungDriver,
		HiddenBy: []string{"ofed-drops-card"},
		Symptom:  "NVIDIA's driver stack is installed, and the kernel's own modules are still loaded.",
		Cause:    "Its libraries and the loaded modules do not match until the driver restarts.",
		ByHand:   "Reboot. `/etc/init.d/openibd restart` does it too, but drops every ConnectX link.",
	}
	openibdNotAtBoot = &steps.Kind{
		Code: "openibd-not-at-boot", Severity: steps.Warning, Status: steps.Todo, Rung: steps.RungDriver,
		Symptom: "With NVIDIA's driver stack, all is well until a reboot.",
		Cause:   "Its openibd service loads the modules, and is not enabled.",
		ByHand:  "Run `systemctl enable openibd`.",
	}
)
