package networks

import (
	"cmp"
	"fmt"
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

func (m ifupdown) Files(c Config) ([]configfile.File, error) {
	// source-directory passes over names with a dot.
	own := configfile.File{Path: path.Join(interfacesDir, "ibwizard-"+strings.ReplaceAll(c.Name(), ".", "-")), Content: m.stanzas(c)}
	host := c.Port.Host()
	if slices.ContainsFunc(m.ConfigFiles(host), func(pattern string) bool {
		match, _ := path.Match(pattern, own.Path)
		return match
	}) {
		return []configfile.File{own}, nil
	}
	if host.Exists(interfacesFile + ".new") {
		return nil, text.Errorf("%s.new would overwrite the change; apply or revert the pending network changes in Proxmox first", interfacesFile)
	}
	text, err := host.Text(interfacesFile)
	return []configfile.File{own, {Path: interfacesFile, Content: configfile.ReplaceLine(text, 0, "source "+interfacesDir+"/*")}}, err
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
