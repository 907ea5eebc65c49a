package fabric

import (
	"encoding/binary"
	"strings"

	"ibwizard/exec/text"
	"ibwizard/probe/fabric/chart"
)

// The attributes that are asked for.
const (
	attrDescription = 0x10
	attrNodeInfo    = 0x11
	attrSwitchInfo  = 0x12
	attrPortInfo    = 0x15
	attrForwarding  = 0x19
	attrManagerInfo = 0x20
	// attrVendorPortInfo is Mellanox's own. It alone tells FDR10 from QDR.
	attrVendorPortInfo = 0xff90
)

const (
	nodeTypeSwitch = 2
	// IsSMBit is set in the capability mask of a port that a subnet manager holds.
	IsSMBit = 0x2
)

// GUID identifies a card or port; 0 if unknown.
type GUID = chart.GUID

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

// nodeInfo is the whole of that attribute.
type nodeInfo struct {
	Node
	nodeType   byte
	systemGUID GUID
	vendor     uint32
}

func (p Port) nodeAt(to route) (nodeInfo, error) {
	data, err := p.get(to, attrNodeInfo, 0)
	if err != nil {
		return nodeInfo{}, err
	}
	guid := func(offset int) GUID { return GUID(binary.BigEndian.Uint64(data[offset:])) }
	node := Node{
		Switch: data[2] == nodeTypeSwitch, Ports: int(data[3]), Port: int(data[36]),
		GUID: guid(12), PortGUID: guid(20), DeviceID: binary.BigEndian.Uint16(data[30:]),
	}
	return nodeInfo{node, data[2], guid(4), binary.BigEndian.Uint32(data[36:]) & 0xffffff}, nil
}

func (p Port) descriptionAt(to route) string {
	data, _ := p.get(to, attrDescription, 0) // a node may have none
	return parseDescription(data)
}

func parseDescription(data []byte) string {
	description, _, _ := strings.Cut(string(data), "\x00")
	return strings.TrimSpace(text.Clean(description))
}

// managedAt reports a switch whose port 0 is enhanced: it has a processor, and can run a subnet manager.
func (p Port) managedAt(to route) bool {
	const enhancedPort0 = 0x08
	data, err := p.get(to, attrSwitchInfo, 0)
	return err == nil && data[16]&enhancedPort0 != 0
}

// Manager is a subnet manager that answered.
type Manager struct {
	GUID     GUID
	Priority int
	Master   bool
}

func (p Port) managerInfoAt(to route) (Manager, chart.ManagerState, error) {
	data, err := p.get(to, attrManagerInfo, 0)
	if err != nil {
		return Manager{}, chart.Silent, err
	}
	state := []chart.ManagerState{chart.Inactive, chart.Discovering, chart.Standby, chart.Master}[data[20]&0x3]
	return Manager{GUID: GUID(binary.BigEndian.Uint64(data)), Priority: int(data[20] >> 4), Master: state == chart.Master}, state, nil
}
