package probe

import (
	"encoding/binary"
	"math/bits"
	"slices"
	"strings"

	"ibwizard/exec"
	"ibwizard/exec/text"
)

// eepromPage is the first 256 bytes of a cable's memory. What has not been read is zero.
type eepromPage [256]byte

// eepromSpan is at most 48 bytes, which is all that a management packet holds.
type eepromSpan struct{ offset, length int }

// eepromLayout is one standard. Its spans leave out the serial number, so that no bundle holds it.
type eepromLayout struct {
	// identifiers are the values of byte 0 that SFF-8024 gives its plugs.
	identifiers []byte
	spans       []eepromSpan
	parse       func(*eepromPage) Cable
}

var (
	eepromHead    = eepromSpan{0, 24}
	eepromLayouts = []eepromLayout{
		{[]byte{0x03}, []eepromSpan{{24, 32}}, (*eepromPage).asSFP},
		{[]byte{0x0c, 0x0d, 0x11}, []eepromSpan{{128, 48}, {176, 20}}, (*eepromPage).asSFF8636},
		{[]byte{0x18, 0x19, 0x1e}, []eepromSpan{{85, 33}, {128, 36}, {202, 11}}, (*eepromPage).asCMIS},
	}
)

// ParseEEPROM reads as little of a cable's memory as it needs, since the bus to it is slow.
func ParseEEPROM(read func(offset, length int) ([]byte, error)) (Cable, error) {
	var page eepromPage
	fill := func(span eepromSpan) error {
		data, err := read(span.offset, span.length)
		if err == nil && len(data) < span.length {
			return text.Errorf("the cable's memory was read only in part: %w", exec.ErrUnknown)
		}
		copy(page[span.offset:][:span.length], data)
		return err
	}
	if err := fill(eepromHead); err != nil {
		return Cable{}, err
	}
	for _, layout := range eepromLayouts {
		if !slices.Contains(layout.identifiers, page[0]) {
			continue
		}
		for _, span := range layout.spans {
			if err := fill(span); err != nil {
				return Cable{}, err
			}
		}
		return layout.parse(&page), nil
	}
	return Cable{}, text.Errorf("a plug of type %#x: %w", page[0], exec.ErrUnknown)
}

// words reads a name, which is padded with spaces. A memory that was never written holds 0x00 or 0xff.
func (e *eepromPage) words(offset int) string {
	const length = 16
	return strings.TrimSpace(strings.Map(func(r rune) rune {
		if r < ' ' || r > '~' {
			return -1
		}
		return r
	}, string(e[offset:][:length])))
}

func (e *eepromPage) celsius(offset int, kind CableKind) float64 {
	if kind == PassiveCopper {
		return 0
	}
	return float64(int16(binary.BigEndian.Uint16(e[offset:]))) / 256
}

// asSFP follows SFF-8472.
func (e *eepromPage) asSFP() Cable {
	const passiveBit, activeBit, copperPigtail, tenGigabitBits, gigabitBits = 0x04, 0x08, 0x21, 0xf0, 0x0f
	cable := Cable{Maker: e.words(20), Part: e.words(40), Kind: Transceiver}
	switch technology := e[8]; {
	case technology&passiveBit != 0:
		cable.Kind, cable.Metres = PassiveCopper, float64(e[18])
	case technology&activeBit != 0 && e[2] == copperPigtail:
		cable.Kind, cable.Metres = ActiveCable, float64(e[18]) // optical cables claim this connector too
	case technology&activeBit != 0:
		cable.Kind, cable.Metres = ActiveOptical, float64(e[18])
	}
	// Copper cables often name no standard, only their rate in units of 100 MBd.
	switch signalling := e[12]; {
	case extendedCompliance(e[36]).oneLane > 0:
		cable.EthernetGbps = extendedCompliance(e[36]).oneLane
	case e[3]&tenGigabitBits != 0 || (signalling >= 100 && signalling <= 120):
		cable.EthernetGbps = 10
	case e[6]&gigabitBits != 0 && signalling < 100:
		cable.EthernetGbps = 1
	}
	return cable
}

// asSFF8636 is QSFP+, QSFP28 and most QSFP56. It has no bit for FDR10, so such a cable says QDR.
func (e *eepromPage) asSFF8636() Cable {
	const extendedBit, fortyGigabitBits, infinibandBits = 0x80, 0x0f, 0x3f
	cable := Cable{Maker: e.words(148), Part: e.words(168), Kind: kindOf(e[147]>>4, e[130])}
	if cable.Kind != Transceiver { // there the byte is how far it reaches
		cable.Metres = float64(e[146])
	}
	cable.InfiniBand = []string{"", "SDR", "DDR", "QDR", "FDR", "EDR", "HDR"}[bits.Len8(e[164]&infinibandBits)]
	if e[131]&fortyGigabitBits != 0 {
		cable.EthernetGbps = 40
	}
	if e[131]&extendedBit != 0 {
		cable.EthernetGbps = max(cable.EthernetGbps, extendedCompliance(e[192]).fourLanes)
	}
	cable.Celsius = e.celsius(22, cable.Kind)
	return cable
}

// asCMIS is OSFP, QSFP-DD and QSFP112.
func (e *eepromPage) asCMIS() Cable {
	const applications, applicationSize, endOfList, longerThanItCanSay = 8, 4, 0xff, 0xff
	cable := Cable{Maker: e.words(129), Part: e.words(148), Kind: kindOf(e[212], e[203])}
	if length := e[202]; length != longerThanItCanSay {
		cable.Metres = float64(length&0x3f) * []float64{1, 10, 100, 1000}[length>>6] / 10
	}
	var fastest byte
	for i := 0; i < applications && e[86+i*applicationSize] != endOfList; i++ {
		code := e[86+i*applicationSize]
		cable.EthernetGbps = max(cable.EthernetGbps, hostInterfaceGbps[code])
		if hostInterfaceInfiniBand[code] != "" {
			fastest = max(fastest, code)
		}
	}
	cable.InfiniBand, cable.Celsius = hostInterfaceInfiniBand[fastest], e.celsius(14, cable.Kind)
	return cable
}

// kindOf takes the codes for the technology and the connector, which SFF-8636 and CMIS share.
func kindOf(technology, connector byte) CableKind {
	const notSeparable = 0x23
	switch {
	case technology == 0xa || technology == 0xb:
		return PassiveCopper
	case technology >= 0xc && technology <= 0xf:
		return ActiveCopper
	case technology > 0xf:
		return ""
	case connector == notSeparable:
		return ActiveOptical
	}
	return Transceiver
}

// complianceGbps is what one code means for an SFP and for a QSFP.
type complianceGbps struct{ oneLane, fourLanes int }

// extendedCompliance reads a code of SFF-8024. It is zero for one that is not listed here.
func extendedCompliance(code byte) complianceGbps {
	switch code {
	case 0x16, 0x1c:
		return complianceGbps{oneLane: 10}
	case 0x10, 0x11, 0x12, 0x1f:
		return complianceGbps{fourLanes: 40}
	case 0x01, 0x02, 0x03, 0x04, 0x08, 0x0b, 0x0c, 0x0d, 0x18, 0x19:
		return complianceGbps{25, 100}
	case 0x06, 0x07, 0x17, 0x1a, 0x1b, 0x20, 0x21, 0x22, 0x23, 0x24, 0x25, 0x26, 0x27:
		return complianceGbps{fourLanes: 100}
	case 0x30, 0x31, 0x32, 0x33, 0x40, 0x41, 0x42, 0x43, 0x44, 0x45, 0x46:
		return complianceGbps{50, 200}
	}
	return complianceGbps{}
}

// The host interfaces of SFF-8024, by which a CMIS module lists what it can do.
var (
	hostInterfaceInfiniBand = map[byte]string{44: "SDR", 45: "DDR", 46: "QDR", 47: "FDR", 48: "EDR", 49: "HDR", 50: "NDR"}
	hostInterfaceGbps       = map[byte]int{
		5: 25, 20: 25, 21: 25, 22: 25,
		6: 40, 7: 40, 23: 40,
		8: 50, 9: 50, 10: 50, 24: 50, 67: 50, 68: 50, 69: 50,
		11: 100, 12: 100, 13: 100, 26: 100, 27: 100, 65: 100, 66: 100, 70: 100, 75: 100, 76: 100,
		14: 200, 15: 200, 28: 200, 71: 200, 77: 200, 78: 200,
		16: 400, 17: 400, 29: 400, 72: 400, 79: 400, 80: 400,
		73: 800, 81: 800, 82: 800,
	}
)
