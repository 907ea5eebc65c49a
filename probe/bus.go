package probe

import "slices"

// BusIsWhole reports that every PCI function has shown its vendor, so that a card which is not among them is absent.
func (h *Host) BusIsWhole() bool {
	addresses, err := h.List(pciDevices)
	if _, noProcess := h.Self(); len(addresses) == 0 && noProcess != nil {
		return false // in a copy of sys/, an empty folder is one that was not copied
	}
	return err == nil && !slices.ContainsFunc(addresses, func(address string) bool {
		return pciAddress.MatchString(address) && h.Value(pciDevices, address, "vendor") == ""
	})
}
