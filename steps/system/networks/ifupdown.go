package networks

import (
	"cmp"
	"fmt"
	"net/netip"
	"path"
	"regexp"
	"slices"
	"strings"

	"ibwizard/exec"
	"ibwizard/exec/text"
	"ibwizard/probe"
	"ibwizard/steps/system/configfile"
	"ibwizard/steps/system/links"
)

const (
	interfacesFile = "/etc/network/interfaces"
	interfacesDir  = interfacesFile + ".d"
)

// ifupdown serves Debian's original and, with two set, Proxmox's ifupdown2.
type ifupdown struct {
	noDaemon
	two bool
}

func (m ifupdown) Name() string { return "ifupdown" + when(m.two, "2") }

func (m ifupdown) Present(host *probe.Host) bool {
	return host.Has("ifup") && host.Has("ifreload") == m.two && host.Exists(interfacesFile)
}

var (
	sourceLine = regexp.MustCompile(`^\s*source(-directory)?\s`)
	stanzaLine = regexp.MustCompile(`^\s*iface\s`)
)

func (m ifupdown) ConfigFiles(host *probe.Host) []string {
	patterns := []string{interfacesFile}
	for _, line := range host.Grep(sourceLine, interfacesFile) {
		words := strings.Fields(line.Text)
		for _, pattern := range words[1:] {
			if !path.IsAbs(pattern) {
				pattern = path.Join(path.Dir(interfacesFile), pattern)
			}
			if words[0] == "source" {
				patterns = append(patterns, pattern)
			} else if !m.two { // ifupdown2 does not know source-directory
				patterns = append(patterns, path.Join(pattern, "*"))
			}
		}
	}
	return patterns
}

func (m ifupdown) Claims(host *probe.Host, link *exec.Link) bool {
	return slices.ContainsFunc(host.Grep(stanzaLine, m.ConfigFiles(host)...), func(line probe.Line) bool {
		return slices.Index(strings.Fields(line.Text), link.Name) == 1
	})
}

func (m ifupdown) ChildName(parent string, pkey uint16) string {
	if m.two { // it takes a name with a dot for a VLAN
		return fmt.Sprintf("%.10sp%04x", parent, pkey)
	}
	return links.KernelChildName(parent, pkey)
}

// ownInterfacesFile has no dot in its name, since source-directory passes over those.
func ownInterfacesFile(netdev string) string {
	return path.Join(interfacesDir, "ibwizard-"+strings.ReplaceAll(netdev, ".", "-"))
}

func (m ifupdown) reads(host *probe.Host, file string) bool {
	return slices.ContainsFunc(m.ConfigFiles(host), func(pattern string) bool {
		match, _ := path.Match(pattern, file)
		return match
	})
}

// Unread is a file of ibwizard's that no manager reads, with the address that it holds.
type Unread struct {
	File    string
	Address netip.Prefix
}

// FindUnread looks for the file that ibwizard wrote for a port's own interface. Only ifupdown can be made to pass over it.
func FindUnread(port *probe.Port) (Unread, bool) {
	host, file := port.Host(), ownInterfacesFile(port.Netdev)
	m := ifupdown{two: host.Has("ifreload")}
	if _, err := host.Matches(interfacesFile, sourceLine); err != nil || port.Netdev == "" || !m.Present(host) || m.reads(host, file) {
		return Unread{}, false
	}
	for _, line := range host.Grep(addressLine, file) {
		words := strings.Fields(line.Text)
		if address, err := netip.ParsePrefix(words[len(words)-1]); err == nil {
			kept, _ := Persistent(host, address.Addr())
			return Unread{file, address}, !kept
		}
	}
	return Unread{}, false
}

func (m ifupdown) Files(c Config) ([]configfile.File, error) {
	own := configfile.File{Path: ownInterfacesFile(c.Name()), Content: m.stanzas(c)}
	host := c.Port.Host()
	if m.reads(host, own.Path) {
		return []configfile.File{own}, nil
	}
	main, err := withSourceLine(host)
	return []configfile.File{own, main}, err
}

// PlanReading has ifupdown read ibwizard's files again.
func PlanReading(host *probe.Host) (exec.Plan, error) {
	main, err := withSourceLine(host)
	if err != nil {
		return nil, err
	}
	return configfile.Plan(host, main)
}

func withSourceLine(host *probe.Host) (configfile.File, error) {
	if host.Exists(interfacesFile + ".new") {
		return configfile.File{}, text.Errorf(
			"%s.new would overwrite the change; apply or revert the pending network changes in Proxmox first", interfacesFile)
	}
	content, err := host.Text(interfacesFile)
	return configfile.File{Path: interfacesFile, Content: configfile.ReplaceLine(content, 0, "source "+interfacesDir+"/*")}, err
}

func (m ifupdown) stanzas(c Config) string {
	parent, name, child := c.Port.Netdev, c.Name(), c.PKey != 0
	start, mtu := "allow-hotplug ", c.MTU
	parentMTU := 0
	if m.two {
		// ifupdown2 has no hotplug, and sets 1500 where no MTU is given.
		start, parentMTU = "auto ", links.UsualDatagramMTU
		if c.Mode != "" {
			mtu = cmp.Or(mtu, links.UsualDatagramMTU)
		} else {
			mtu = cmp.Or(mtu, c.Port.Link().MTU)
		}
		if c.Port.IPoIBMode() == links.Connected {
			parentMTU = c.Port.Link().MTU
		}
	}
	exists := "test -e /sys/class/net/" + name + " || "
	return lines(
		when(child, start+parent+"\niface "+parent+" inet manual"),
		when(child, mtuLine("\tmtu ", parentMTU)),
		when(child && !m.two, "\tpost-up "+exists+"echo "+c.pkey()+" > /sys/class/net/"+parent+"/create_child"),
		start+name,
		"iface "+name+" "+c.family()+" static",
		"\taddress "+c.Address.String(),
		when(child && m.two, "\tpre-up "+exists+strings.Join(childCommand(c), " ")),
		when(c.Mode != "" && (!child || !m.two), "\tpre-up echo "+c.Mode+" > "+probe.IPoIBModeFile(name)),
		mtuLine("\tmtu ", mtu),
	)
}
