package networks

import (
	"fmt"
	"regexp"
	"strconv"
	"strings"

	"ibwizard/exec"
	"ibwizard/exec/text"
	"ibwizard/probe"
	"ibwizard/steps/system/configfile"
	"ibwizard/steps/system/links"
	"ibwizard/steps/system/services"
)

// The first file that matches an interface wins, so these sort early.
const networkdPrefix = "/etc/systemd/network/05-ibwizard-"

type networkd struct{}

func (networkd) Name() string { return "networkd" }

func (networkd) Present(host *probe.Host) bool {
	return services.UnitActive(host, "systemd-networkd.service")
}

var networkFileLine = regexp.MustCompile(`^NETWORK_FILE=`)

// networkFile is the file by which networkd manages an interface; empty if it does not.
func networkFile(host *probe.Host, link *exec.Link) string {
	for _, line := range host.Grep(networkFileLine, "/run/systemd/netif/links/"+strconv.Itoa(link.Index)) {
		return strings.TrimPrefix(line.Text, "NETWORK_FILE=")
	}
	return ""
}

func (networkd) Claims(host *probe.Host, link *exec.Link) bool { return networkFile(host, link) != "" }

func (networkd) ConfigFiles(*probe.Host) []string {
	return []string{"/etc/systemd/network/*.network", "/etc/systemd/network/*.network.d/*.conf"}
}

func (networkd) ChildName(parent string, pkey uint16) string {
	return links.KernelChildName(parent, pkey)
}

func (networkd) Files(c Config) ([]configfile.File, error) {
	network := func(name, address string, mtu int) configfile.File {
		return configfile.File{Path: networkdPrefix + name + ".network", Content: lines(
			"[Match]", "Name="+name, "[Link]", "RequiredForOnline=no", mtuLine("MTUBytes=", mtu), "[Network]", address)}
	}
	own := network(c.Name(), "Address="+c.Address.String(), c.MTU)
	if c.PKey == 0 {
		return append(modeRule(c), own), nil
	}
	parent := network(c.Port.Netdev, "", 0)
	parent.IfAbsent = true
	return []configfile.File{
		parent, own,
		{Path: parent.Path + ".d/" + c.Child + ".conf", Content: lines("[Network]", "IPoIB="+c.Child)},
		// With a generated address, the child never gets carrier.
		{Path: networkdPrefix + c.Child + ".netdev", Content: lines(
			"[NetDev]", "Name="+c.Child, "Kind=ipoib", "MACAddress=none", "[IPoIB]", "PartitionKey="+c.pkey(), "Mode="+c.Mode)},
	}, nil
}

// modeRule sets the IPoIB mode through udev: networkd documents a setting for it, and ignores it.
func modeRule(c Config) []configfile.File {
	file := "/etc/udev/rules.d/95-ibwizard-" + c.Name() + ".rules"
	if c.Mode == "" || (c.Mode == links.Datagram && !c.Port.Host().Exists(file)) {
		return nil
	}
	return []configfile.File{{Path: file, Content: lines(fmt.Sprintf(
		`ACTION=="add", SUBSYSTEM=="net", KERNELS=="%s", ATTR{type}=="32", ATTR{dev_port}=="%d", TEST=="create_child", `+
			`RUN+="/bin/sh -c 'echo %s > /sys/class/net/$name/mode'"`, c.Port.ID.PCI, c.Port.ID.Number-1, c.Mode))}}
}

func (networkd) Reload(*probe.Host) exec.Plan {
	return exec.Do(text.T("let networkd read its files again"), "networkctl", "reload")
}

func (networkd) Activate(c Config) exec.Plan {
	plan := exec.Do(text.F("configure %s", c.Port.Netdev), "networkctl", "reconfigure", c.Port.Netdev)
	plan[0].Cuts = []string{c.Port.Netdev}
	return plan
}
