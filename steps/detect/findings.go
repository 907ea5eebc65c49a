package detect

import "ibwizard/steps"

var (
	noCard = &steps.Kind{
		Code: "no-card", Severity: steps.Error, Status: steps.Blocked, Rung: steps.RungCard,
		Symptom: "No ConnectX card is on the PCI bus.",
		Cause:   "The card is not seated, the slot is switched off, or this is a virtual machine without it.",
		ByHand:  "Reseat the card or try another slot; `lspci -d 15b3:` must list it. To try ibwizard without a card: `ibwizard demo`.",
	}
	notBound = &steps.Kind{
		Code: "driver-not-bound", Severity: steps.Error, Status: steps.Todo, Rung: steps.RungDriver,
		Symptom: "The card has no driver. The far end of its cable looks unplugged.",
		Cause:   "The driver is not loaded, is blacklisted, or was unbound from the card.",
		ByHand:  "Load mlx4_core or mlx5_core, and write the PCI address to the driver's `bind` file.",
	}
	driverFailed = &steps.Kind{
		Code: "driver-failed", Severity: steps.Error, Status: steps.Blocked, Rung: steps.RungDriver,
		Symptom: "The driver tried the card and gave up.",
		Cause:   "The firmware does not start, or the card did not get its PCI address space.",
		ByHand:  "Read `dmesg | grep mlx`. Power-cycle the host, and try another slot.",
	}
	driverMissing = &steps.Kind{
		Code: "driver-missing", Severity: steps.Error, Status: steps.Blocked, Rung: steps.RungDriver,
		Symptom: "The running kernel has no driver for the card.",
		Cause:   "RHEL 8 dropped ConnectX-2 and RHEL 10 dropped ConnectX-3; some cloud kernels have neither.",
		ByHand:  "Boot a kernel that has the driver. On the RHEL family, AlmaLinux's has it, and ELRepo offers kmod-mlx4.",
	}
	passedThrough = &steps.Kind{
		Code: "card-passed-through", Severity: steps.Info, Status: steps.OK, Rung: steps.RungCard,
		Symptom: "The card's driver is vfio-pci.",
		Cause:   "It is reserved for a virtual machine, so ibwizard leaves it alone.",
		ByHand:  "Run ibwizard inside that machine, or take the card out of its settings and out of vfio-pci's ids.",
	}
	nvlinkBridge = &steps.Kind{
		Code: "nvlink-bridge", Severity: steps.Info, Status: steps.OK, Rung: steps.RungCard,
		Symptom: "An HGX board shows InfiniBand ports that have no cable, and may stay in Initializing.",
		Cause:   "They manage the NVLink switches. NVIDIA's fabric manager runs their subnet manager, nvlsm.",
		ByHand:  "Never start opensm on them. If they stay in Initializing, see `systemctl status nvidia-fabricmanager`.",
	}
	inRecovery = &steps.Kind{
		Code: "card-in-recovery", Severity: steps.Error, Status: steps.Blocked, Rung: steps.RungCard,
		Symptom: "lspci shows a memory controller named Flash Recovery.",
		Cause:   "The flash holds no firmware that starts, or the recovery jumper is set.",
		ByHand: "Remove the jumper if there is one. Otherwise follow NVIDIA's recovery procedure; " +
			"it needs flags that ibwizard never uses.",
	}
	pcieLimited = &steps.Kind{
		Code: "pcie-limited", Severity: steps.Warning, Status: steps.Warn, Rung: steps.RungCard,
		Symptom: "The PCIe link is narrower or slower than the card can do.",
		Cause:   "The slot, a riser or the chipset's uplink caps the bandwidth.",
		ByHand:  "Move the card to a slot that is wired to the processor with enough lanes.",
	}
	driverComplains = &steps.Kind{
		Code: "driver-complains", Severity: steps.Warning, Status: steps.Warn, Rung: steps.RungDriver,
		Symptom: "The port has a link, and the kernel logs firmware errors, timeouts, heat or a bad cable.",
		Cause: "The card fails now and then, which stalls or ends connections. What is old, " +
			"or was followed by a restart of the card, is only a remark.",
		ByHand: "Power-cycle the host. If it comes again, see to the card's cooling, update its firmware, and try another slot.",
	}
	cardHot = &steps.Kind{
		Code: "card-hot", Severity: steps.Warning, Status: steps.Warn, Rung: steps.RungCard,
		Symptom: "The link drops under load, or the card stops.",
		Cause:   "The chip or a cable's module has reached the limit at which the firmware protects it.",
		ByHand:  "Give the card more air. It is made for a server's fans.",
	}
	guidZero = &steps.Kind{
		Code: "guid-zero", Severity: steps.Warning, Status: steps.Warn, Rung: steps.RungCard,
		Symptom: "ping and plain perftest work, and programs that use rdma_cm crash or find no device.",
		Cause:   "librdmacm knows a device by its node GUID, and takes zero for none. A virtual function starts without one.",
		ByHand: "On the host that owns the card, give the virtual function a node_guid and a port_guid with `ip link`, " +
			"and bind its driver again.",
	}
	slotPowerLow = &steps.Kind{
		Code: "slot-power-low", Severity: steps.Warning, Status: steps.Warn, Rung: steps.RungCard,
		Symptom: "The kernel logs insufficient power on the PCIe slot.",
		Cause:   "The card may keep its ports down, above all with optical modules.",
		ByHand:  "Move the card to an x16 slot, which gives 75 W.",
	}
)
