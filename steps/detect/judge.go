package detect

import (
	"context"
	"path"
	"slices"
	"time"

	"ibwizard/exec"
	"ibwizard/exec/text"
	"ibwizard/probe"
	"ibwizard/steps"
	"ibwizard/steps/system/packages"
	"ibwizard/steps/system/services"
)

func judge(env steps.Env, card *probe.Card, result *steps.Result) {
	switch {
	case card.Recovery:
		result.Find(inRecovery.OnCard(card, "%s is in flash recovery", card.Label()).Saw("its PCI id is %04x", card.DeviceID))
		return
	case card.PassedThrough():
		finding := passedThrough.OnCard(card, "%s is passed through to a virtual machine", card.Label()).Saw("driver: %s", card.Functions[0].Driver)
		if len(env.AllPorts()) == 0 {
			finding = finding.As(steps.Error, steps.Blocked)
		}
		result.Find(finding)
		return
	}
	for _, function := range card.Functions {
		if finding, broken := judgeDriver(card, function); broken {
			result.Find(finding)
			break
		}
	}
	if card.HasPCI() && !card.Model.Virtual {
		judgeSlot(card, result)
	}
}

func judgeDriver(card *probe.Card, function probe.Function) (steps.Finding, bool) {
	host, family := card.Host, card.Model.Family
	if !function.Unbound {
		// A missing RDMA module is the next step's to name.
		failed := function.NoDevice && !card.Bonded() && !host.ModuleMissing(family.RDMA()) && !host.OFED().Installed
		return driverFailed.OnCard(card, "%s has its drivers, but no RDMA device", card.Label()).
			Saw("%s is bound and %s is loaded", function.Driver, family.RDMA()).
			Do("Read `dmesg | grep mlx`. On an Ethernet card, see that RoCE is not switched off."), failed
	}
	for _, known := range driverFailures {
		if event, found := host.LastKernelEvent(function.PCI, known.kind); found {
			finding := driverFailed.OnCard(card, "the driver gave up on %s: %s", card.Label(), known.cause)
			return finding.Saw("kernel: %s", event.Line).Do("%s", known.fix), true
		}
	}
	if has, known := host.DriverForID(function); known && !has && len(host.Blacklisted(family.Core())) == 0 {
		return driverMissing.OnCard(card, "kernel %s has no %s driver for the %s", host.Kernel(), family, card.Model.Name).
			Saw("no module matches PCI id 15b3:%04x", card.DeviceID), true
	}
	finding := notBound.OnCard(card, "%s has no driver", card.Label()).Saw("%s/driver is missing", function.Dir()).Wanted("%s", family.Core())
	for _, line := range host.Blacklisted(family.Core()) {
		finding = finding.Saw("%s", line)
	}
	return finding.Do("`ibwizard run detect` binds it."), true
}

var driverFailures = []struct {
	kind       probe.KernelEventKind
	cause, fix string
}{
	{probe.MissingUAR, "the kernel moved its PCI address space", "Boot with pci=realloc=off."},
	{probe.FirmwareStuck, "its firmware does not finish starting", "Power-cycle the host. If it stays so, the firmware needs a recovery flash."},
	{probe.ProbeFailed, "it could not start the card", driverFailed.ByHand},
}

func judgeSlot(card *probe.Card, result *steps.Result) {
	if card.Model.Family == probe.Mlx5 {
		if event, found := card.Host.LastKernelEvent(card.PCI, probe.SlotPowerLow); found {
			finding := slotPowerLow.OnCard(card, "the slot of %s gives it too little power", card.Label()).Saw("kernel: %s", event.Line)
			// Many boards say so and work, so a link settles it.
			if slices.ContainsFunc(card.Ports, (*probe.Port).Linked) {
				finding = finding.As(steps.Info, steps.OK)
			}
			result.Find(finding)
		}
	}
	pcie := card.PCIe()
	if !pcie.Limited() {
		return
	}
	finding := pcieLimited.OnCard(card, "%s is held to about %.0f Gb/s by %s", card.Label(), pcie.Narrowest.PayloadGbps(), pcie.Narrowest).
		Saw("%s at %s", pcie.Narrowest, pcie.Slot).Wanted("%s", pcie.Capable)
	linked := steps.Where(card.Ports, (*probe.Port).Linked)
	if len(linked) > 0 && !slices.ContainsFunc(linked, func(port *probe.Port) bool { return port.Rate.DataGbps() > pcie.Narrowest.PayloadGbps() }) {
		finding = finding.As(steps.Info, steps.OK).Saw("that is enough for the link of %s", linked[0].Rate)
	}
	result.Find(finding)
}

// Plan implements steps.Step.
func (Step) Plan(_ context.Context, env steps.Env, result steps.Result) (exec.Plan, error) {
	var plan exec.Plan
	for _, host := range env.Hosts {
		var loaded []probe.Family
		var binds exec.Plan
		for _, card := range host.Cards() {
			family := card.Model.Family
			switch {
			case !slices.ContainsFunc(result.Findings, func(f steps.Finding) bool { return f.Kind == notBound && f.Host == host.Name() && f.Card == card.PCI }):
			case !host.ModuleMissing(family.Core()):
				binds = append(binds, bind(card)...)
			case !slices.Contains(loaded, family):
				load, err := packages.LoadModules(host, family.Core())
				if err != nil {
					return nil, err
				}
				loaded, binds = append(loaded, family), append(binds, load...)
			}
		}
		if len(binds) > 0 {
			plan = append(plan, append(binds, services.Settle()).On(host.Name())...)
		}
	}
	return plan, nil
}

func bind(card *probe.Card) exec.Plan {
	var plan exec.Plan
	driver := card.Model.Family.Core()
	for _, function := range steps.Where(card.Functions, func(f probe.Function) bool { return f.Unbound }) {
		plan = append(plan, exec.Change{
			Title: text.F("bind %s to %s", driver, function.PCI), Permanent: text.F("the binding of the driver to %s", function.PCI),
			Op: exec.SetAttribute{Path: path.Join("/sys/bus/pci/drivers", driver, "bind"), Value: function.PCI},
			Until: &exec.Wait{For: text.T("a link"), Limit: 10 * time.Second, Optional: true, Done: func(context.Context) bool {
				return slices.ContainsFunc(card.Ports, func(port *probe.Port) bool { return port.Again().Linked() })
			}},
		})
	}
	return plan
}
