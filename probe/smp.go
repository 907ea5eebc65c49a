package probe

import (
	"encoding/binary"
	"path"
	"strconv"
	"strings"
	"time"

	"ibwizard/exec"
	"ibwizard/exec/text"
)

// A subnet management packet is sent through /dev/infiniband/umadN, as sminfo and iblinkinfo send theirs.
// The layouts are those of the kernel's ib_user_mad.h and ib_smi.h. Only Get is ever sent, which changes nothing.
const (
	madClass = "/sys/class/infiniband_mad"

	registerAgent     = 0xc0281b04 // IB_USER_MAD_REGISTER_AGENT2
	registrationSize  = 40
	UmadHeaderSize    = 64
	packetSize        = 256
	PacketDataOffset  = 64
	PacketPathOffset  = 128
	classLIDRouted    = 0x01
	classDirected     = 0x81
	methodGet         = 0x01
	permissiveLID     = 0xffff
	directionBit      = 0x8000
	replyTimeout      = time.Second
	replyRetries      = 1
	AttrDescription   = 0x10
	AttrNodeInfo      = 0x11
	AttrPortInfo      = 0x15
	AttrManagerInfo   = 0x20
	nodeTypeSwitch    = 2
	extendedSpeedsBit = 0x4000
)

var errNoReply = text.Error("no reply")

// UmadMissing is true only where ib_umad is known not to be loaded.
func (h *Host) UmadMissing() bool { return h.Lacks(madClass + "/abi_version") }

// route leads to a node: by the ports to leave through, or by its LID.
type route struct {
	hops []byte
	lid  uint16
}

func (r route) through(port int) route {
	return route{hops: append(r.hops[:len(r.hops):len(r.hops)], byte(port))}
}

func (p *Port) umadDevice() (string, error) {
	h := p.Host()
	for _, dir := range h.Glob(path.Join(pciDevices, p.ID.PCI, "infiniband_mad/umad*")) {
		if h.Value(dir, "port") == strconv.Itoa(p.ID.Number) {
			return "/dev/infiniband/" + path.Base(dir), nil
		}
	}
	return "", text.Errorf("no management device for %s: %w", p.Label(), exec.ErrUnknown)
}

// get returns the 64 data bytes of an attribute.
func (p *Port) get(to route, attribute uint16, modifier int) ([]byte, error) {
	device, err := p.umadDevice()
	if err != nil {
		return nil, err
	}
	class, lid := byte(classDirected), uint16(permissiveLID)
	if to.lid != 0 {
		class, lid = classLIDRouted, to.lid
	}
	registration := make([]byte, registrationSize)
	registration[8], registration[9] = class, 1

	message := make([]byte, UmadHeaderSize+packetSize)
	binary.NativeEndian.PutUint32(message[8:], uint32(replyTimeout.Milliseconds()))
	binary.NativeEndian.PutUint32(message[12:], replyRetries)
	binary.BigEndian.PutUint16(message[28:], lid)
	packet := message[UmadHeaderSize:]
	copy(packet, []byte{1, class, 1, methodGet})
	packet[15] = 1 // the transaction id; the kernel makes it unique
	binary.BigEndian.PutUint16(packet[16:], attribute)
	binary.BigEndian.PutUint32(packet[20:], uint32(modifier))
	if class == classDirected {
		packet[7] = byte(len(to.hops))
		binary.BigEndian.PutUint32(packet[32:], permissiveLID<<16|permissiveLID)
		copy(packet[PacketPathOffset+1:], to.hops)
	}

	reply, err := p.Host().Exchange(device, exec.Exchange{
		Ioctl: registerAgent, Argument: registration, Message: message, Timeout: (replyRetries + 3) * replyTimeout,
	})
	if err != nil {
		return nil, err
	}
	return ParseReply(reply)
}

// ParseReply returns the data of what a umad device gave back.
func ParseReply(reply []byte) ([]byte, error) {
	if len(reply) < UmadHeaderSize+PacketPathOffset || binary.NativeEndian.Uint32(reply[4:]) != 0 {
		return nil, errNoReply
	}
	packet := reply[UmadHeaderSize:]
	if status := binary.BigEndian.Uint16(packet[4:]) &^ directionBit; status != 0 {
		return nil, text.Errorf("the query was refused with status %#x", status)
	}
	return packet[PacketDataOffset:PacketPathOffset], nil
}

// Node is what answers at some place in a fabric, seen through one of its ports.
type Node struct {
	Switch      bool
	Ports       int
	GUID        GUID
	PortGUID    GUID
	Port        int
	Description string
}

func (p *Port) nodeAt(to route) (Node, error) {
	data, err := p.get(to, AttrNodeInfo, 0)
	if err != nil {
		return Node{}, err
	}
	return Node{
		Switch: data[2] == nodeTypeSwitch, Ports: int(data[3]), Port: int(data[36]),
		GUID: GUID(binary.BigEndian.Uint64(data[12:])), PortGUID: GUID(binary.BigEndian.Uint64(data[20:])),
	}, nil
}

func (p *Port) descriptionAt(to route) string {
	data, _ := p.get(to, AttrDescription, 0) // a node may have none
	return ParseDescription(data)
}

func ParseDescription(data []byte) string {
	content, _, _ := strings.Cut(string(data), "\x00")
	return strings.TrimSpace(text.Clean(content))
}

type portInfo struct {
	isSM, linked bool
	// widths is a mask of what is enabled. speeds is one of what is supported: SDR, DDR, QDR, a gap, FDR, EDR, HDR, NDR.
	widths, speeds byte
}

func (p *Port) portInfoAt(to route, node Node, number int) (portInfo, error) {
	data, err := p.get(to, AttrPortInfo, number)
	if err != nil {
		return portInfo{}, err
	}
	capabilities := binary.BigEndian.Uint32(data[20:])
	info := portInfo{isSM: capabilities&isSMBit != 0, linked: data[32]&0xf > 1, widths: data[29], speeds: data[32] >> 4}
	// A switch shows its capabilities on port 0 only.
	if node.Switch || capabilities&extendedSpeedsBit != 0 {
		info.speeds |= data[62] << 4
	}
	return info, nil
}

// Manager is a subnet manager that answered.
type Manager struct {
	GUID     GUID
	Priority int
	Master   bool
}

func (p *Port) managerAt(to route) (Manager, error) {
	const stateNotActive, stateMaster = 0, 3
	data, err := p.get(to, AttrManagerInfo, 0)
	if err != nil {
		return Manager{}, err
	}
	state := data[20] & 0xf
	if state == stateNotActive {
		return Manager{}, errNoReply
	}
	return Manager{GUID: GUID(binary.BigEndian.Uint64(data)), Priority: int(data[20] >> 4), Master: state == stateMaster}, nil
}
