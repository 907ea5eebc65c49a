package fabric

import (
	"encoding/binary"
	"strings"

	"ibwizard/exec/text"
)

// The attributes that are asked for.
const (
	attrDescription = 0x10
	attrNodeInfo    = 0x11
	attrPortInfo    = 0x15
	attrManagerInfo = 0x20
	// attrVendorPortInfo is Mellanox's own. It alone tells FDR10 from QDR.
	attrVendorPortInfo = 0xff90
)

const (
	nodeTypeSwitch = 2
	// IsSMBit is set in the capability mask of a port that a subnet manager holds.
	IsSMBit           = 0x2
	extendedSpeedsBit = 0x4000
)

// Node is what answers at some place in a fabric, seen through one of its ports.
type Node struct {
	Switch      bool
	Ports       int
	GUID        GUID
	PortGUID    GUID
	Port        int
	Description string
	DeviceID    uint16
}

func (p Port) nodeAt(to route) (Node, error) {
	data, err := p.get(to, attrNodeInfo, 0)
	if err != nil {
		return Node{}, err
	}
	return Node{
		Switch: data[2] == nodeTypeSwitch, Ports: int(data[3]), Port: int(data[36]),
		GUID: GUID(binary.BigEndian.Uint64(data[12:])), PortGUID: GUID(binary.BigEndian.Uint64(data[20:])),
		DeviceID: binary.BigEndian.Uint16(data[30:]),
	}, nil
}

func (p Port) descriptionAt(to route) string {
	data, _ := p.get(to, attrDescription, 0) // a node may have none
	return parseDescription(data)
}

func parseDescription(data []byte) string {
	description, _, _ := strings.Cut(string(data), "\x00")
	return strings.TrimSpace(text.Clean(description))
}

type portInfo struct {
	isSM, linked bool
	// widths is the mask of the enabled widths.
	widths byte
	// speeds is the mask of the supported speeds. From bit 0: SDR, DDR, QDR, unused, FDR, EDR, HDR, NDR.
	speeds byte
}

func (p Port) portInfoAt(to route, node Node, number int) (portInfo, error) {
	data, err := p.get(to, attrPortInfo, number)
	if err != nil {
		return portInfo{}, err
	}
	capabilities := binary.BigEndian.Uint32(data[20:])
	info := portInfo{isSM: capabilities&IsSMBit != 0, linked: data[32]&0xf > 1, widths: data[29], speeds: data[32] >> 4}
	// A switch shows its capabilities on port 0 only.
	if node.Switch || capabilities&extendedSpeedsBit != 0 {
		info.speeds |= data[62] << 4
	}
	return info, nil
}

// mayKnowFDR10 lists Mellanox's cards from ConnectX-3 on, and its switches. Another node might not answer at all.
func (n Node) mayKnowFDR10() bool {
	id := n.DeviceID
	return (id >= 0x1003 && id <= 0x101b) || (id >= 0xc738 && id <= 0xc73b) || id == 0xcb20 || id == 0xcf08 || id == 0xd2f0
}

func (p Port) supportsFDR10At(to route, number int) bool {
	data, err := p.get(to, attrVendorPortInfo, number)
	return err == nil && data[7]&1 != 0
}

// Manager is a subnet manager that answered.
type Manager struct {
	GUID     GUID
	Priority int
	Master   bool
}

func (p Port) managerAt(to route) (Manager, error) {
	const stateNotActive, stateMaster = 0, 3
	data, err := p.get(to, attrManagerInfo, 0)
	if err != nil {
		return Manager{}, err
	}
	state := data[20] & 0xf
	if state == stateNotActive {
		return Manager{}, errNoReply
	}
	return Manager{GUID: GUID(binary.BigEndian.Uint64(data)), Priority: int(data[20] >> 4), Master: state == stateMaster}, nil
}
