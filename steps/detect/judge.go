package detect

import (
	"ibwizard/probe"
	"ibwizard/steps"
)

func judge(env steps.Env, card *probe.Card, result *steps.Result) {
	switch {
	case card.Recovery:
		result.Find(inRecovery.OnCard(card, "%s is in flash recovery", card.Label()).Saw("its PCI id is %04x", card.DeviceID))
		return
	case card.NVLinkBridge:
		finding := nvlinkBridge.OnCard(card, "%s is the NVLink bridge, and is left to NVIDIA's fabric manager", card.Label()).
			Saw("its vital product data holds %s", probe.NVLinkMark)
		result.Find(leftAlone(env, finding))
		return
	case card.PassedThrough():
		function := steps.First(card.Functions, probe.Function.PassedThrough)
		finding := passedThrough.OnCard(card, "%s is passed through to a virtual machine", probe.ShortName(card.Host.Name(), function.PCI)).
			Saw("driver: %s", function.Driver)
		result.Find(leftAlone(env, finding))
		return
	}
	if finding, broken := judgeDrivers(env, card); broken {
		result.Find(finding)
	}
	judgeComplaints(card, result)
	judgeIdentity(card, result)
	if hot := card.Overheated(); len(hot) > 0 {
		result.Find(cardHot.OnCard(card, "%s is too hot", card.Label()).
			Saw("the sensor %s reads %.0f C", hot[0].Name, hot[0].Now).Wanted("less than %.0f C", hot[0].Limit))
	}
	if card.LooksLikeNVLinkBridge() {
		result.Find(nvlinkBridge.OnCard(card, "%s may be the NVLink bridge, which must get no opensm", card.Label()).
			Saw("it has four InfiniBand functions, and its vital product data could not be read").Do("Run `sudo ibwizard doctor`, which can tell."))
	}
	if card.HasPCI() && !card.Model.Virtual {
		judgeSlot(card, result)
	}
}

// leftAlone makes a card that is not ours to touch an error, where no other has a port to work on.
func leftAlone(env steps.Env, finding steps.Finding) steps.Finding {
	if len(env.AllPorts()) == 0 {
		return finding.As(steps.Error, steps.Blocked)
	}
	return finding
}

func judgeDrivers(env steps.Env, card *probe.Card) (steps.Finding, bool) {
	if finding, broken := crashed(card); broken {
		return finding, true
	}
	for _, function := range card.Functions {
		if finding, broken := judgeDriver(env, card, function); broken {
			return finding, true
		}
	}
	return steps.Finding{}, false
}

func judgeDriver(env steps.Env, card *probe.Card, function probe.Function) (steps.Finding, bool) {
	host, family := card.Host, card.Model.Family
	// A copy of a host's files cannot show that a driver is absent, but its kernel log can.
	if function.Driver == "" && function.Device == "" {
		if finding, late := armWasLate(env, card, function); late {
			return finding, true
		}
		if finding, failed := gaveUp(card, function); failed {
			return finding, true
		}
	}
	if !function.Unbound {
		if finding, old := judgeOldFirmware(card, function); old {
			return finding, true
		}
		// A missing RDMA module is the next step's to name.
		failed := function.NoDevice && !function.Absorbed && !host.ModuleMissing(family.RDMA()) && !host.OFED().Installed
		return driverFailed.OnCard(card, "%s has its drivers, but no RDMA device", card.Label()).
			Saw("%s is bound and %s is loaded", function.Driver, family.RDMA()).
			Do("Read `dmesg | grep mlx`. On an Ethernet card, see that RoCE is not switched off."), failed
	}
	if has, known := host.DriverForID(function); known && !has && len(host.Blacklisted(family.Core())) == 0 {
		return driverMissing.OnCard(card, "kernel %s has no %s driver for the %s", host.Kernel(), family, card.Model.Name).
			Saw("no module matches PCI id 15b3:%04x", card.DeviceID), true
	}
	finding := notBound.OnCard(card, "%s has no driver", card.Label()).Saw("%s/driver is missing", function.Dir()).
		Wanted("%s", family.Core())
	for _, line := range host.Blacklisted(family.Core()) {
		finding = finding.Saw("%s", line)
	}
	return finding.Do("`ibwizard run detect` binds it."), true
}

// judgeOldFirmware reads the Ethernet driver's request for newer firmware. Beside an RDMA device, that only means slower TCP.
func judgeOldFirmware(card *probe.Card, function probe.Function) (steps.Finding, bool) {
	event, logged := sinceStart(card, function, probe.FirmwareTooOld)
	if !logged {
		return steps.Finding{}, false
	}
	finding := driverComplains.OnCard(card, "the driver asks for newer firmware on %s", card.Label())
	switch {
	case function.NoDevice && !card.Host.ModuleMissing(card.Model.Family.RDMA()):
		finding = driverFailed.OnCard(card, "%s has no RDMA device: its firmware is too old for the driver", card.Label())
	case function.Device != "" || function.NoDevice:
		finding = finding.As(steps.Info, steps.OK)
	}
	return finding.Saw("kernel: %s", event.Line).Do("Update the firmware with `ibwizard run firmware`."), true
}

// armWasLate is for a BlueField, whose firmware keeps the host's driver waiting until the Arm side has booted.
func armWasLate(env steps.Env, card *probe.Card, function probe.Function) (steps.Finding, bool) {
	event, found := sinceStart(card, function, probe.FirmwareStuck)
	if !found || !card.Model.DPU {
		return steps.Finding{}, false
	}
	finding := driverFailed.OnCard(card, "the driver gave up on %s before its Arm side had booted", card.Label()).Saw("kernel: %s", event.Line).
		Do("Wait until the Arm side has booted; `%s` then binds the driver again. The card needs no recovery flash.", env.Command("run", "detect"))
	if function.Unbound {
		finding = finding.As(steps.Error, steps.Todo)
	}
	return finding, true
}

// gaveUp gives the finding for a driver that the kernel's log shows to have failed.
func gaveUp(card *probe.Card, function probe.Function) (steps.Finding, bool) {
	for _, known := range []struct {
		kind    probe.KernelEventKind
		finding steps.Finding
	}{
		{probe.MissingUAR, driverFailed.OnCard(card, "the driver gave up on %s: the kernel moved its PCI address space", card.Label()).
			Do("Boot with pci=realloc=off.")},
		{probe.FirmwareStuck, driverFailed.OnCard(card, "the driver gave up on %s: its firmware does not finish starting", card.Label()).
			Do("Power-cycle the host. If it stays so, the firmware needs a recovery flash.")},
		{probe.ProbeFailed, driverFailed.OnCard(card, "the driver gave up on %s: it could not start the card", card.Label())},
	} {
		if event, found := sinceStart(card, function, known.kind); found {
			return known.finding.Saw("kernel: %s", event.Line), true
		}
	}
	return steps.Finding{}, false
}
