package tune

import (
	"slices"

	"ibwizard/exec/text"
	"ibwizard/probe"
	"ibwizard/steps"
)

// These are only notes: a host with a GPU need not want GPUDirect, and its virtual machines need ACS and the IOMMU.
var (
	acsRedirects = &steps.Kind{
		Code: "gpudirect-acs", Severity: steps.Info, Status: steps.OK, Rung: steps.RungTraffic, Aside: true,
		Symptom: "GPUDirect is slow, hangs, or ends with completion error 4.",
		Cause:   "ACS on a PCIe switch sends the traffic between GPU and card up to the processor.",
		ByHand:  "Switch ACS off in the BIOS, unless the host passes devices to virtual machines, which need it.",
	}
	iommuTranslates = &steps.Kind{
		Code: "gpudirect-iommu", Severity: steps.Info, Status: steps.OK, Rung: steps.RungTraffic, Aside: true,
		Symptom: "GPUDirect is slow or fails.",
		Cause:   "The IOMMU translates the addresses that GPU and card use for each other.",
		ByHand:  "On x86, boot with `iommu=pt`. The host's memory is then no longer shielded from its devices.",
	}
)

func judgeACS(host *probe.Host, routes []route, result *steps.Result) {
	var bridges []string
	for _, r := range routes {
		bridges = append(bridges, r.bridges...)
	}
	redirecting, unread := sift(bridges, host.ACSRedirects)
	if len(redirecting) > 0 {
		finding := acsRedirects.OnHost(host, "ACS redirects the traffic between GPU and card on %s", host.Label())
		for _, r := range routes {
			if own := steps.Where(r.bridges, func(bridge string) bool { return slices.Contains(redirecting, bridge) }); len(own) > 0 {
				finding = finding.Saw("between GPU %s and card %s: at %s", r.gpu.PCI, r.function.PCI, text.List(own))
			}
		}
		result.Find(finding)
	}
	switch {
	case len(unread) > 0 && !host.Root():
		result.Detail("ACS on %s could not be read; that needs root.", host.Label())
	case len(unread) > 0:
		result.Detail("ACS on %s could not be read at %s.", host.Label(), text.List(unread))
	case len(bridges) > 0 && len(redirecting) == 0:
		result.Detail("ACS on %s redirects nothing within the switches that GPU and card share.", host.Label())
	}
}

func judgeIOMMU(host *probe.Host, routes []route, result *steps.Result) {
	var devices []string
	for _, r := range routes {
		devices = append(devices, r.gpu.PCI, r.function.PCI)
	}
	translated, unread := sift(devices, host.IOMMUTranslates)
	if len(translated) > 0 {
		result.Find(iommuTranslates.OnHost(host, "the IOMMU of %s translates for a GPU or its card", host.Label()).
			Saw("it translates for %s", text.List(translated)).Wanted("passthrough, or no IOMMU"))
	}
	if len(unread) > 0 {
		result.Detail("The IOMMU's mode on %s could not be read for %s.", host.Label(), text.List(unread))
	} else if len(translated) == 0 {
		result.Detail("The IOMMU of %s is off, or in passthrough mode.", host.Label())
	}
}

// sift asks about each PCI address once.
func sift(addresses []string, ask func(string) (holds, known bool)) (holding, unread []string) {
	for _, address := range slices.Compact(slices.Sorted(slices.Values(addresses))) {
		if holds, known := ask(address); !known {
			unread = append(unread, address)
		} else if holds {
			holding = append(holding, address)
		}
	}
	return holding, unread
}
