package system

import (
	"errors"
	"fmt"
	"strconv"
	"strings"

	"ibwizard/exec"
	"ibwizard/probe"
)

const (
	ifcfgPrefix  = "/etc/sysconfig/network-scripts/ifcfg-"
	wickedPrefix = "/etc/sysconfig/network/ifcfg-"
)

// ifcfg is the RHEL family's network scripts, where NetworkManager does not run.
type ifcfg struct{ noDaemon }

func (ifcfg) Name() string { return "ifcfg" }

func (ifcfg) Present(host *probe.Host) bool {
	return host.Exists("/etc/sysconfig/network-scripts/ifup-ib")
}

func (ifcfg) Claims(host *probe.Host, link *exec.Link) bool {
	return host.Exists(ifcfgPrefix + link.Name)
}

func (ifcfg) ConfigFiles(*probe.Host) []string { return []string{ifcfgPrefix + "*"} }

func (ifcfg) ChildName(parent string, pkey uint16) string { return kernelChildName(parent, pkey) }

func (ifcfg) Files(c LinkConfig) ([]File, error) {
	if c.Address.Addr().Is6() {
		return nil, errors.New("with network scripts, ibwizard sets IPv4 addresses only")
	}
	return mergeVariables(c.Port.Host(), ifcfgPrefix+c.Name(),
		"DEVICE="+c.Name(), "TYPE="+string(c.Port.Layer), "BOOTPROTO=none", "ONBOOT=yes", "DEFROUTE=no",
		"IPADDR="+c.Address.Addr().String(), "PREFIX="+strconv.Itoa(c.Address.Bits()), mtuLine("MTU=", c.MTU),
		when(c.Mode == Connected, "CONNECTED_MODE=yes"), when(c.Mode == Datagram, "CONNECTED_MODE=no"),
		when(c.PKey != 0, "PKEY=yes"), when(c.PKey != 0, fmt.Sprintf("PKEY_ID=%d", c.PKey&0x7fff)), when(c.PKey != 0, "PHYSDEV="+c.Port.Netdev))
}

// wicked is openSUSE's manager. It reads files of the same kind.
type wicked struct{ noDaemon }

func (wicked) Name() string { return "wicked" }

func (wicked) Present(host *probe.Host) bool { return UnitActive(host, "wickedd.service") }

func (wicked) Claims(host *probe.Host, link *exec.Link) bool {
	return host.Exists(wickedPrefix + link.Name)
}

func (wicked) ConfigFiles(*probe.Host) []string { return []string{wickedPrefix + "*"} }

func (wicked) ChildName(parent string, pkey uint16) string { return kernelChildName(parent, pkey) }

func (wicked) Files(c LinkConfig) ([]File, error) {
	return mergeVariables(c.Port.Host(), wickedPrefix+c.Name(),
		"STARTMODE=auto", "BOOTPROTO=static", "IPADDR="+c.Address.String(), mtuLine("MTU=", c.MTU),
		when(c.Mode != "", "IPOIB=yes"), when(c.Mode != "", "IPOIB_MODE="+c.Mode),
		when(c.PKey != 0, "IPOIB_DEVICE="+c.Port.Netdev), when(c.PKey != 0, "IPOIB_PKEY="+c.pkey()))
}

// mergeVariables keeps the other lines of a user's file: these managers have one file an interface, and no drop-ins.
func mergeVariables(host *probe.Host, file string, settings ...string) ([]File, error) {
	text, err := host.Text(file)
	if exec.Missing(err) || strings.HasPrefix(text, Header) {
		return []File{{Path: file, Content: lines(settings...)}}, nil
	}
	for _, setting := range settings {
		name, _, _ := strings.Cut(setting, "=")
		number := 0
		for i, line := range strings.Split(text, "\n") {
			if strings.HasPrefix(strings.TrimSpace(line), name+"=") {
				number = i + 1
			}
		}
		if setting != "" {
			text = ReplaceLine(text, number, setting)
		}
	}
	return []File{{Path: file, Content: text}}, err
}
