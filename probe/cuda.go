package probe

import (
	"path"
	"strings"
)

// HasCUDACard looks for a GPU of NVIDIA's on the bus, with or without a driver.
func (h *Host) HasCUDACard() (has, known bool) {
	const nvidia, displayClass = "0x10de", "0x03"
	addresses, err := h.List(pciDevices)
	known = err == nil
	once := h.Live() // hosts can have thousands of functions
	for _, address := range addresses {
		dir := path.Join(pciDevices, address)
		if once.Value(dir, "vendor") != nvidia {
			continue
		}
		class := once.Value(dir, "class")
		if strings.HasPrefix(class, displayClass) {
			return true, true
		}
		known = known && class != ""
	}
	return false, known
}
