package probe

import "strings"

// Maker is who sold a board under its own PSID, and publishes the images for that.
type Maker struct {
	Name string
	// Site is empty for a board that is built into a system, whose updates bring its firmware.
	Site     string
	prefixes []string
}

var makers = []Maker{
	{"NVIDIA (Mellanox)", "https://network.nvidia.com/support/firmware/firmware-downloads/", []string{"MT_"}},
	{"NVIDIA", "", []string{"NVD"}},
	{"HPE", "https://support.hpe.com/", []string{"HP_", "HPE"}},
	{"Dell", "https://www.dell.com/support/", []string{"DEL"}},
	{"Lenovo", "https://datacentersupport.lenovo.com/", []string{"LNV"}},
	{"IBM", "https://www.ibm.com/support/fixcentral/", []string{"IBM"}},
	{"Oracle", "https://support.oracle.com/", []string{"ORC"}},
}

// MakerOf goes by the first letters of a PSID. After another board's image has been burned, it names that board's maker.
func MakerOf(psid string) (Maker, bool) {
	for _, maker := range makers {
		for _, prefix := range maker.prefixes {
			if strings.HasPrefix(psid, prefix) {
				return maker, true
			}
		}
	}
	return Maker{}, false
}

// FasterBoard gives, for a ConnectX-3 board that is sold as QDR and 10 Gb/s Ethernet, the PSID of the FDR board of the same design.
func FasterBoard(psid string) string {
	return map[string]string{
		"MT_1090110018": "MT_1090120019", // MCX354A-QCBT and -FCBT
		"ISL1090110018": "MT_1090120019",
	}[psid]
}
