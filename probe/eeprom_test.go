package probe

import (
	"bytes"
	"os"
	"testing"

	"ibwizard/exec/exectest/check"
	"ibwizard/probe/probetest"
)

const cableSerial = "MT1234SN00567"

// readPage also holds the parser to what a packet and the kernel can carry, and keeps it off the serial number.
func readPage(t *testing.T, page []byte) (Cable, error) {
	t.Helper()
	serial := bytes.Index(page, []byte(cableSerial))
	return ParseEEPROM(func(offset, length int) ([]byte, error) {
		if length > 48 || offset/128 != (offset+length-1)/128 {
			t.Errorf("%d bytes at %d cannot be read at once", length, offset)
		}
		if serial >= 0 && offset < serial+16 && serial < offset+length {
			t.Errorf("%d bytes at %d hold the serial number", length, offset)
		}
		return page[offset:][:length], nil
	})
}

func TestEachKindOfEEPROMIsRead(t *testing.T) {
	for name, c := range map[string]struct {
		bytes map[int]string
		want  Cable
	}{
		"an SFP+ copper cable that names no standard": {
			map[int]string{0: "\x03", 2: "\x21", 8: "\x04", 12: "\x67", 18: "\x03", 20: "Acme  ", 40: "DAC-3", 68: cableSerial},
			Cable{Maker: "Acme", Part: "DAC-3", Kind: PassiveCopper, Metres: 3, EthernetGbps: 10},
		},
		"an SFP28 transceiver": {
			map[int]string{0: "\x03", 2: "\x07", 12: "\xff", 18: "\x0a", 20: "Acme", 36: "\x02", 68: cableSerial},
			Cable{Maker: "Acme", Kind: Transceiver, EthernetGbps: 25},
		},
		"a QSFP+ copper cable": {
			map[int]string{0: "\x0d", 22: "\x20", 130: "\x23\x08", 146: "\x02\xa0Acme", 164: "\x07", 168: "Q-2", 196: cableSerial},
			Cable{Maker: "Acme", Part: "Q-2", Kind: PassiveCopper, Metres: 2, InfiniBand: "QDR", EthernetGbps: 40},
		},
		"a QSFP28 optical cable": {
			map[int]string{0: "\x11", 22: "\x2d\x80", 130: "\x23\x80", 146: "\x0f\x00A\x1b\xffB", 164: "\x1f", 192: "\x01", 196: cableSerial},
			Cable{Maker: "AB", Kind: ActiveOptical, Metres: 15, InfiniBand: "EDR", EthernetGbps: 100, Celsius: 45.5},
		},
		"a QSFP+ transceiver, whose length is its reach": {
			map[int]string{0: "\x0d", 22: "\xfe", 130: "\x0c\x04", 146: "\x4b"},
			Cable{Kind: Transceiver, EthernetGbps: 40, Celsius: -2},
		},
		"an OSFP copper cable": {
			map[int]string{0: "\x19", 86: "\x32", 90: "\x31", 94: "\x48", 98: "\xff", 102: "\x49", 129: "Acme", 148: "O-1",
				166: cableSerial, 202: "\x0f\x23", 212: "\x0a"},
			Cable{Maker: "Acme", Part: "O-1", Kind: PassiveCopper, Metres: 1.5, InfiniBand: "NDR", EthernetGbps: 400},
		},
	} {
		page := make([]byte, 256)
		for offset, value := range c.bytes {
			copy(page[offset:], value)
		}
		cable, err := readPage(t, page)
		check.Must(t, err)
		check.Equal(t, name, cable, c.want)
	}
}

func TestABlankOrShortEEPROMIsNoCable(t *testing.T) {
	for _, data := range [][]byte{make([]byte, 48), bytes.Repeat([]byte{0xff}, 48), {0x0d}, nil} {
		if cable, err := ParseEEPROM(func(_, _ int) ([]byte, error) { return data, nil }); err == nil {
			t.Errorf("% x is read as %+v", data, cable)
		}
	}
}

func FuzzParseEEPROM(f *testing.F) {
	for _, identifier := range []byte{0x03, 0x11, 0x19} {
		f.Add(append([]byte{identifier}, bytes.Repeat([]byte("\x1b[2J\xff"), 51)...))
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		page := make([]byte, 256)
		copy(page, data)
		cable, _ := ParseEEPROM(func(offset, length int) ([]byte, error) { return page[offset:][:length], nil })
		if !probetest.Printable(cable.Describe(InfiniBand), cable.Describe(Ethernet)) {
			t.Errorf("%+v cannot be printed", cable)
		}
	})
}

func TestMlxlinksModuleFromTheField(t *testing.T) {
	printed, err := os.ReadFile("../../shared/field/outputs/mlxlink/bf3-module-dac.txt")
	if err != nil {
		t.Skip("there is no material from the field")
	}
	diagnosis, _ := ParseMlxlink(string(printed))
	check.Equal(t, "cable", diagnosis.Cable, Cable{Maker: "FS", Part: "Q28-PC03", Kind: PassiveCopper, EthernetGbps: 100})
}
