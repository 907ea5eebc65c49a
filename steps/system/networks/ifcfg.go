package networks

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"ibwizard/exec"
	"ibwizard/exec/text"
	"ibwizard/probe"
	"ibwizard/steps"
	"ibwizard/steps/system/configfile"
	"ibwizard/steps/system/links"
	"ibwizard/steps/system/services"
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
	scripts, _ := scriptsOf(device{host, link})
	return len(scripts) > 0 || host.Exists(ifcfgPrefix+link.Name)
}

func (ifcfg) ConfigFiles(*probe.Host) []string { return []string{ifcfgPrefix + "*"} }

func (ifcfg) ChildName(parent string, pkey uint16) string { return links.KernelChildName(parent, pkey) }

// Files changes the file that names the interface, whatever that file is called.
func (m ifcfg) Files(c Config) ([]configfile.File, error) {
	if starts, err := startsAtBoot(c.Port.Host(), "network.service"); err == nil && !starts {
		return nil, refuseNotEnabled(c.Port.Host(), "network.service")
	}
	scripts, err := scriptsOf(targetOf(c))
	switch {
	case err != nil:
		return nil, cannotAsk(c.Port.Host(), m.Name(), err)
	case len(scripts) > 1:
		return nil, steps.Refuse(codeCannotConfigure, "both %s and %s on %s configure %s; remove one of them first",
			scripts[0].file, scripts[1].file, c.Port.Host().Label(), c.Name())
	case len(scripts) == 1:
		return m.filesAt(c, scripts[0].file)
	}
	return m.filesAt(c, ifcfgPrefix+c.Name())
}

func (ifcfg) filesAt(c Config, path string) ([]configfile.File, error) {
	if c.Address.Addr().Is6() {
		return nil, text.Error("with network scripts, ibwizard sets IPv4 addresses only")
	}
	file := readVariables(c, path)
	slot, err := file.addressSlot("", "1", "2")
	if err != nil {
		return nil, err
	}
	return file.set(
		"DEVICE="+c.Name(), "TYPE="+string(c.Port.Layer), "BOOTPROTO=none", "ONBOOT=yes",
		when(file.whollyOurs(), "DEFROUTE=no"), // a person's file may hold the default route
		"IPADDR"+slot+"="+c.Address.Addr().String(), "PREFIX"+slot+"="+strconv.Itoa(c.Address.Bits()), mtuLine("MTU=", c.MTU),
		when(c.Mode == links.Connected, "CONNECTED_MODE=yes"), when(c.Mode == links.Datagram, "CONNECTED_MODE=no"),
		when(c.PKey != 0, "PKEY=yes"), when(c.PKey != 0, fmt.Sprintf("PKEY_ID=%d", c.PKey&0x7fff)), when(c.PKey != 0, "PHYSDEV="+c.Port.Netdev))
}

// wicked is openSUSE's manager. It reads files of the same kind.
type wicked struct{ noDaemon }

func (wicked) Name() string { return "wicked" }

func (wicked) Present(host *probe.Host) bool { return services.UnitActive(host, "wickedd.service") }

func (wicked) Claims(host *probe.Host, link *exec.Link) bool {
	return host.Exists(wickedPrefix + link.Name)
}

func (wicked) ConfigFiles(*probe.Host) []string { return []string{wickedPrefix + "*"} }

func (wicked) ChildName(parent string, pkey uint16) string {
	return links.KernelChildName(parent, pkey)
}

func (wicked) Files(c Config) ([]configfile.File, error) {
	if starts, err := startsAtBoot(c.Port.Host(), "wicked.service"); err == nil && !starts {
		return nil, refuseNotEnabled(c.Port.Host(), "wicked.service")
	}
	file := readVariables(c, wickedPrefix+c.Name())
	slot, err := file.addressSlot("", "_ibwizard")
	if err != nil {
		return nil, err
	}
	return file.set(
		when(!wickedStarts(probe.ParseShellVariables(file.text)["STARTMODE"]) || file.whollyOurs(), "STARTMODE=auto"), // nfsroot must stay
		"BOOTPROTO=static", "IPADDR"+slot+"="+c.Address.String(), mtuLine("MTU=", c.MTU),
		when(c.Mode != "", "IPOIB=yes"), when(c.Mode != "", "IPOIB_MODE="+c.Mode),
		when(c.PKey != 0, "IPOIB_DEVICE="+c.Port.Netdev), when(c.PKey != 0, "IPOIB_PKEY="+c.pkey()))
}

// variableFile may be the user's own: these managers have one file an interface, and no drop-ins.
type variableFile struct {
	config     Config
	path, text string
	err        error
}

func readVariables(c Config, path string) variableFile {
	file := variableFile{config: c, path: path}
	file.text, file.err = c.Port.Host().Text(file.path)
	return file
}

func (f variableFile) whollyOurs() bool {
	return exec.Missing(f.err) || strings.Contains(f.text, configfile.Header)
}

// find gives the line that sets a variable; its number is 0 where there is none.
func (f variableFile) find(name string) (number int, line string) {
	for i, each := range configfile.SplitLines(f.text) {
		if strings.HasPrefix(strings.TrimSpace(each), name+"=") {
			number, line = i+1, each
		}
	}
	return number, line
}

func (f variableFile) wrote(line string) bool {
	written, _ := configfile.LastWritten(f.config.Port.Host(), f.path) // a line that cannot be traced counts as a person's
	return slices.Contains(configfile.SplitLines(written.Text), line)
}

// addressSlot picks the ending of the IPADDR variable, so that a person's own address stays beside the new one.
func (f variableFile) addressSlot(slots ...string) (string, error) {
	if f.whollyOurs() {
		return "", nil
	}
	for _, fits := range []func(line string) bool{
		func(line string) bool { return slices.Contains(configfile.AddressesIn(line), f.config.Address.Addr()) },
		func(line string) bool { return line != "" && f.wrote(line) },
		func(line string) bool { return len(configfile.AddressesIn(line)) == 0 },
	} {
		for _, slot := range slots {
			if _, line := f.find("IPADDR" + slot); fits(line) {
				return slot, nil
			}
		}
	}
	number, _ := f.find("IPADDR" + slots[len(slots)-1])
	return "", configfile.InTheWay(f.config.Port.Host(), f.path, f.text, number, false)
}

// set keeps a person's other lines, and as a comment each one that has to give way.
func (f variableFile) set(settings ...string) ([]configfile.File, error) {
	if f.whollyOurs() {
		return []configfile.File{{Path: f.path, Content: lines(settings...)}}, nil
	}
	for _, setting := range settings {
		name, value, _ := strings.Cut(setting, "=")
		number, line := f.find(name)
		if setting == "" || (number > 0 && probe.ParseShellVariables(line)[name] == value) {
			continue
		}
		if number > 0 && !f.wrote(line) {
			setting += "\n# Before ibwizard: " + strings.TrimSpace(line)
		}
		f.text = configfile.ReplaceLine(f.text, number, setting)
	}
	return []configfile.File{{Path: f.path, Content: f.text}}, f.err
}
