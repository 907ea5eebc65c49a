package local

import (
	"errors"
	"math"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"unsafe"

	"github.com/safchain/ethtool"
	"github.com/vishvananda/netlink"
	"github.com/vishvananda/netlink/nl"
	"golang.org/x/sys/unix"

	"ibwizard/exec"
	"ibwizard/exec/text"
)

// The attributes of a module's EEPROM, in linux/ethtool_netlink.h.
const (
	eepromOffset  = 2
	eepromLength  = 3
	eepromPage    = 4
	eepromAddress = 6
	eepromData    = 7
)

// askEthtool puts one question over netlink, and returns the reply's attributes.
// It fails with errors.ErrUnsupported on a kernel that is too old for the question.
func askEthtool(command uint8, link string, arguments ...*nl.RtAttr) (map[uint16][]byte, error) {
	family, err := netlink.GenlFamilyGet(unix.ETHTOOL_GENL_NAME)
	if err != nil {
		return nil, errors.Join(errors.ErrUnsupported, err)
	}
	const headerAttribute, genericHeaderSize = 1, 4
	header := nl.NewRtAttr(unix.NLA_F_NESTED|headerAttribute, nil)
	header.AddRtAttr(unix.ETHTOOL_A_HEADER_DEV_NAME, nl.ZeroTerminated(link))
	request := nl.NewNetlinkRequest(int(family.ID), 0)
	request.AddRawData([]byte{command, unix.ETHTOOL_GENL_VERSION, 0, 0})
	for _, attribute := range append(arguments, header) {
		request.AddRawData(attribute.Serialize())
	}
	replies, err := request.Execute(unix.NETLINK_GENERIC, 0)
	if err != nil {
		return nil, err
	}
	if len(replies) == 0 || len(replies[0]) < genericHeaderSize {
		return nil, exec.ErrUnknown
	}
	return attributesIn(replies[0][genericHeaderSize:]), nil
}

func attributesIn(message []byte) map[uint16][]byte {
	attributes, _ := nl.ParseRouteAttr(message) // what cannot be parsed is absent
	values := map[uint16][]byte{}
	for _, attribute := range attributes {
		values[attribute.Attr.Type&nl.NLA_TYPE_MASK] = attribute.Value
	}
	return values
}

// ethtoolIoctl is the older way to ask. The kernel writes its answer into the message.
func ethtoolIoctl[T any](link string, message *T) error {
	socket, err := unix.Socket(unix.AF_INET, unix.SOCK_DGRAM|unix.SOCK_CLOEXEC, 0)
	if err != nil {
		return err
	}
	defer unix.Close(socket)
	request := struct {
		name    [unix.IFNAMSIZ]byte
		message *T
		_       [16]byte
	}{message: message}
	if copy(request.name[:], link) == unix.IFNAMSIZ {
		return unix.ENODEV
	}
	_, _, errno := unix.Syscall(unix.SYS_IOCTL, uintptr(socket), unix.SIOCETHTOOL, uintptr(unsafe.Pointer(&request)))
	runtime.KeepAlive(message)
	if errno != 0 {
		return errno
	}
	return nil
}

func readSpeeds(link string) (*exec.Speeds, error) {
	var settings ethtool.EthtoolCmd
	speed, err := settings.CmdGet(link)
	if err != nil {
		return nil, err
	}
	if speed == math.MaxUint32 {
		speed = 0
	}
	// These masks end at 25G, which is enough for a ConnectX-3 on a kernel before 5.6.
	supported := ethtool.SupportedLinkModes(uint64(settings.Supported))
	offered := ethtool.SupportedLinkModes(uint64(settings.Advertising))
	if reply, err := askEthtool(unix.ETHTOOL_MSG_LINKMODES_GET, link); err == nil {
		supported, offered = linkModesIn(reply[unix.ETHTOOL_A_LINKMODES_OURS])
	}
	return &exec.Speeds{
		Forced: settings.Autoneg == 0, Speed: int(speed), Supported: speedsOf(supported), Offered: speedsOf(offered),
	}, nil
}

// linkModesIn reads a bit set, which names each supported mode and flags the offered ones.
func linkModesIn(set []byte) (supported, offered []string) {
	bits, _ := nl.ParseRouteAttr(attributesIn(set)[unix.ETHTOOL_A_BITSET_BITS]) // what cannot be parsed is absent
	for _, bit := range bits {
		parts := attributesIn(bit.Value)
		name := string(parts[unix.ETHTOOL_A_BITSET_BIT_NAME])
		supported = append(supported, name)
		if _, on := parts[unix.ETHTOOL_A_BITSET_BIT_VALUE]; on {
			offered = append(offered, name)
		}
	}
	return supported, offered
}

// speedsOf takes names such as 40000baseCR4/Full. It passes over the bits that are no mode, such as 10000baseR_FEC.
func speedsOf(modes []string) []int {
	var speeds []int
	for _, mode := range modes {
		digits, medium, _ := strings.Cut(mode, "base")
		if mbps, err := strconv.Atoi(digits); err == nil && strings.Contains(medium, "Full") {
			speeds = append(speeds, mbps)
		}
	}
	slices.Sort(speeds)
	return slices.Compact(speeds)
}

func readFEC(link string) (*exec.FEC, error) {
	message := struct{ command, active, set, _ uint32 }{command: unix.ETHTOOL_GFECPARAM}
	if err := ethtoolIoctl(link, &message); err != nil {
		return nil, err
	}
	names := map[uint32]string{
		unix.ETHTOOL_FEC_AUTO: "auto", unix.ETHTOOL_FEC_OFF: "off", unix.ETHTOOL_FEC_RS: "rs",
		unix.ETHTOOL_FEC_BASER: "baser", unix.ETHTOOL_FEC_LLRS: "llrs",
	}
	// Some drivers list beside "auto" the modes that it may choose.
	if message.set&unix.ETHTOOL_FEC_AUTO != 0 {
		message.set = unix.ETHTOOL_FEC_AUTO
	}
	if names[message.set] == "" {
		return nil, text.Errorf("the FEC setting %#x: %w", message.set, exec.ErrUnknown)
	}
	return &exec.FEC{Set: names[message.set], Active: names[message.active&^unix.ETHTOOL_FEC_AUTO]}, nil
}

func readLinkFault(link string) (*exec.LinkFault, error) {
	reply, err := askEthtool(unix.ETHTOOL_MSG_LINKSTATE_GET, link)
	if err != nil {
		return nil, err
	}
	state, substate := reply[unix.ETHTOOL_A_LINKSTATE_EXT_STATE], reply[unix.ETHTOOL_A_LINKSTATE_EXT_SUBSTATE]
	if len(state) == 0 {
		return nil, text.Errorf("the driver of %s gives no reason: %w", link, exec.ErrUnknown)
	}
	fault := &exec.LinkFault{State: int(state[0])}
	if len(substate) > 0 {
		fault.Substate = int(substate[0])
	}
	return fault, nil
}

// readModule tries netlink first, since the ioctl cannot read a CMIS module.
func readModule(link string, offset, length int) (exec.Blob, error) {
	const halfPage, firstAddress = 128, 0x50
	if offset < 0 || length <= 0 || offset >= 2*halfPage || length > halfPage-offset%halfPage {
		return nil, unix.EINVAL
	}
	reply, err := askEthtool(unix.ETHTOOL_MSG_MODULE_EEPROM_GET, link,
		nl.NewRtAttr(eepromOffset, nl.Uint32Attr(uint32(offset))), nl.NewRtAttr(eepromLength, nl.Uint32Attr(uint32(length))),
		nl.NewRtAttr(eepromPage, nl.Uint8Attr(0)), nl.NewRtAttr(eepromAddress, nl.Uint8Attr(firstAddress)))
	if !errors.Is(err, errors.ErrUnsupported) {
		return reply[eepromData], err
	}
	message := struct {
		command, _, offset, length uint32
		data                       [halfPage]byte
	}{command: unix.ETHTOOL_GMODULEEEPROM, offset: uint32(offset), length: uint32(length)}
	if err := ethtoolIoctl(link, &message); err != nil {
		return nil, err
	}
	return message.data[:length], nil
}
