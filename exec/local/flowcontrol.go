package local

import (
	"github.com/safchain/ethtool"
	"github.com/vishvananda/netlink/nl"
	"golang.org/x/sys/unix"

	"ibwizard/exec"
	"ibwizard/exec/text"
)

// From linux/dcbnl.h.
const (
	dcbHeaderSize   = 4
	dcbGetIEEE      = 21
	dcbInterface    = 1
	dcbIEEE         = 13
	dcbIEEEPFC      = 2
	pfcEnabledIndex = 1
)

func readPause(link string) (*exec.Pause, error) {
	message := ethtool.Pause{Cmd: unix.ETHTOOL_GPAUSEPARAM}
	if err := ethtoolIoctl(link, &message); err != nil {
		return nil, err
	}
	return &exec.Pause{RX: message.RxPause != 0, TX: message.TxPause != 0}, nil
}

func readPFC(link string) (*exec.PFC, error) {
	request := nl.NewNetlinkRequest(unix.RTM_GETDCB, 0)
	request.AddRawData([]byte{unix.AF_UNSPEC, dcbGetIEEE, 0, 0})
	request.AddRawData(nl.NewRtAttr(dcbInterface, nl.ZeroTerminated(link)).Serialize())
	replies, err := request.Execute(unix.NETLINK_ROUTE, 0)
	if err != nil {
		return nil, err
	}
	if len(replies) == 0 {
		return nil, exec.ErrUnknown
	}
	return pfcIn(replies[0])
}

// pfcIn does not take a missing attribute for "off": the kernel leaves it out when the driver fails.
func pfcIn(reply []byte) (*exec.PFC, error) {
	ieee := attributesIn(reply[min(dcbHeaderSize, len(reply)):])[dcbIEEE]
	pfc := attributesIn(ieee)[dcbIEEEPFC]
	if len(pfc) <= pfcEnabledIndex {
		return nil, text.Errorf("the driver gives no PFC setting: %w", exec.ErrUnknown)
	}
	return &exec.PFC{Enabled: pfc[pfcEnabledIndex]}, nil
}
