package probe

import (
	"encoding/binary"
	"path"
)

// From linux/pci_regs.h.
const (
	configSize           = 4096
	extendedCapabilities = 0x100
	acsCapability        = 0x0d
	acsControl           = 6
	// acsRedirects are the bits for requests and for completions.
	acsRedirects = 0x04 | 0x08
)

// ACSRedirects reports a bridge that sends its devices' traffic for each other up to the processor.
// It is known only to root: others get the first 64 bytes of the configuration space, and no error.
func (h *Host) ACSRedirects(bridge string) (redirects, known bool) {
	config, _ := h.Bytes(path.Join(pciDevices, bridge, "config"), configSize)
	control, known := acsControlIn(config)
	return control&acsRedirects != 0, known
}

// acsControlIn is 0 for a function without ACS.
func acsControlIn(config []byte) (control uint16, known bool) {
	if len(config) < configSize {
		return 0, false
	}
	// The count ends a list that loops, such as the ones that a vanished device gives.
	for at, left := extendedCapabilities, configSize/8; left > 0; left-- {
		if at < extendedCapabilities {
			return 0, true
		}
		header := binary.LittleEndian.Uint32(config[at:])
		if header&0xffff == acsCapability {
			if at+acsControl+2 > configSize {
				break
			}
			return binary.LittleEndian.Uint16(config[at+acsControl:]), true
		}
		at = int(header>>20) &^ 3
	}
	return 0, false
}

// OnlyACS makes a configuration space that says the same of ACS, and nothing else. A real one can hold a serial number.
func OnlyACS(config []byte) []byte {
	control, known := acsControlIn(config)
	if !known {
		return nil
	}
	bare := make([]byte, configSize)
	binary.LittleEndian.PutUint16(bare[extendedCapabilities:], acsCapability)
	binary.LittleEndian.PutUint16(bare[extendedCapabilities+acsControl:], control)
	return bare
}
