package fabric

import (
	"encoding/binary"

	"ibwizard/probe/fabric/chart"
)

// capabilities are PortInfo's two masks. A switch shows them on port 0 only, and they hold for all its ports.
type capabilities struct {
	first  uint32
	second uint16
}

// anySpeeds stands in for the masks of a switch whose port 0 was not asked.
var anySpeeds = capabilities{first: extendedSpeedsBit}

const (
	extendedSpeedsBit = 0x4000
	secondMaskBit     = 0x8000
	xdrSpeedsBit      = 0x0800
)

// portInfo is the data of that attribute, laid out in rdma-core's libibmad/fields.c.
type portInfo []byte

func (p Port) portInfoAt(to route, number int) (portInfo, error) {
	return p.get(to, attrPortInfo, number)
}

func (i portInfo) capabilities() capabilities {
	return capabilities{binary.BigEndian.Uint32(i[20:]), binary.BigEndian.Uint16(i[60:])}
}

func (i portInfo) isSM() bool { return i.capabilities().first&IsSMBit != 0 }

func (i portInfo) state() chart.State { return chart.State(i[32] & 0xf) }

func (i portInfo) linked() bool { return i.state() > chart.Down }

// abilities reads the three pairs of masks.
func (i portInfo) abilities(has capabilities) (supported, enabled, active chart.Abilities) {
	speeds := func(basic, extended, xdr byte) uint16 {
		const firstExtended, xdrBits = 4, 0x3
		mask := uint16(basic & 0x7)
		if has.first&extendedSpeedsBit != 0 {
			mask |= uint16(extended&0xf) << firstExtended
		}
		if has.first&secondMaskBit != 0 && has.second&xdrSpeedsBit != 0 && xdr&xdrBits != 0 {
			mask |= 1 << (2 * firstExtended)
		}
		return mask
	}
	const extendedDisabled = 30
	extendedEnabled := i[63] & 0x1f
	if extendedEnabled == extendedDisabled {
		extendedEnabled = 0
	}
	return chart.Abilities{Widths: i[30], Speeds: speeds(i[32]>>4, i[62], i[56]>>3)},
		chart.Abilities{Widths: i[29], Speeds: speeds(i[35], extendedEnabled, i[56])},
		chart.Abilities{Widths: i[31], Speeds: speeds(i[35]>>4, i[62]>>4, i[56]>>5)}
}

// mayKnowFDR10 lists Mellanox's cards from ConnectX-3 on, and its switches. Another node might not answer at all.
func mayKnowFDR10(id uint16) bool {
	return (id >= 0x1003 && id <= 0x101b) || (id >= 0xc738 && id <= 0xc73b) ||
		id == 0xc839 || id == 0xcb20 || id == 0xcf08 || id == 0xcf09 || id == 0xd2f0 || id == 0xa2d2
}

// fdr10At gives the bit of FDR10 for each mask of speeds. They are 0 where the node refuses.
func (p Port) fdr10At(to route, number int) (supported, enabled, active uint16) {
	data, err := p.get(to, attrVendorPortInfo, number)
	if err != nil {
		return 0, 0, 0
	}
	bit := func(offset int) uint16 { return uint16(data[offset]&1) * chart.SpeedFDR10 }
	return bit(7), bit(11), bit(15)
}

// describe fills in a port of the chart.
func (p Port) describe(port *chart.Port, at route, info portInfo, has capabilities) {
	var active chart.Abilities
	port.Supported, port.Enabled, active = info.abilities(has)
	if active.Speeds == chart.SpeedQDR && port.Number > 0 && mayKnowFDR10(port.Node.DeviceID) {
		supported, enabled, running := p.fdr10At(at, port.Number)
		port.Supported.Speeds |= supported
		port.Enabled.Speeds |= enabled
		active.Speeds |= running
	}
	port.State, port.Rate = info.state(), active.Rate()
	if port == port.Addressed() {
		port.LID, port.LMC, port.IsSM = int(binary.BigEndian.Uint16(info[16:])), int(info[34]&0x7), info.isSM()
	}
}
