package probe

import (
	"path"
	"strings"

	"ibwizard/exec"
)

// IOMMUTranslates is false for a function that has no IOMMU, or one in passthrough mode.
func (h *Host) IOMMUTranslates(address string) (translates, known bool) {
	group := path.Join(pciDevices, address, "iommu_group")
	if _, err := h.Link(group); err != nil {
		return false, exec.Missing(err)
	}
	domain := h.Value(group, "type")
	translates = strings.HasPrefix(domain, "DMA") // DMA-FQ too
	return translates, translates || domain == "identity"
}
