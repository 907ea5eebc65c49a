package probe

import (
	"testing"

	"ibwizard/exec/exectest/check"
)

func TestCPUListsAsPeopleTypeThem(t *testing.T) {
	for typed, want := range map[string]string{
		"0-3,8": "0-3,8", "8, 0 - 3": "0-3,8", "0 1 2": "0-2", "0–3,2-5,": "0-5", "0-6:2": "0,2,4,6", "007": "7",
		"": "", ",": "", "3-1": "", "-1": "", "1-": "", "0-3:0": "", "0xff": "", "0-99999999": "", "all": "",
	} {
		cpus, err := ParseCPUs(typed)
		check.Equal(t, typed, []any{cpus.String(), err != nil}, []any{want, want == ""})
	}
}

func TestFieldTreeHasAPlaceAndNoGuesses(t *testing.T) {
	host := openFieldTree(t, "hwloc-cx3-fdr")
	card := host.Cards()[0]
	place := host.PlaceOf(card.PCI)
	check.Equal(t, "place", []any{place.Root, place.Bridges, place.CPUs.String()}, []any{"pci0000:80", []string{"0000:80:02.2"}, card.LocalCPUs()})
	_, interrupts := host.Interrupts(card.Functions[0])
	_, acs := host.ACSRedirects(card.PCI) // it was captured without root
	_, iommu := host.IOMMUTranslates(card.PCI)
	_, module := host.PeerMemoryLoaded()
	check.Equal(t, "known", []bool{interrupts, acs, iommu, module}, make([]bool, 4))
}
