package networks

import (
	"bytes"
	"net"
	"path"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"ibwizard/exec"
	"ibwizard/probe"
)

// device is an interface with the facts by which a manager matches it. Each is read only if a file asks for it.
type device struct {
	host *probe.Host
	*exec.Link
}

// targetOf is the interface that gets the address, which may be a child that is yet to be made.
func targetOf(c Config) device {
	host := c.Port.Host()
	network, _ := host.Network()
	if link := network.Link(c.Name()); link != nil {
		return device{host, link}
	}
	return device{host, &exec.Link{Name: c.Child, Kind: "ipoib", Parent: c.Port.Netdev, PKey: c.PKey}}
}

// others lists the host's other interfaces.
func (d device) others() []device {
	network, _ := d.host.Network()
	var others []device
	for i, link := range network.Links {
		if link.Name != d.Name {
			others = append(others, device{d.host, &network.Links[i]})
		}
	}
	return others
}

func (d device) isPKeyChild() bool { return d.Kind == "ipoib" && d.Parent != "" }

// isPhysical is false for a bridge, a VLAN and the like, which only borrow a hardware address.
func (d device) isPhysical() bool { return d.Parent == "" && (d.kind() == "" || d.Kind == "ipoib") }

// hardware is the parent of a P_Key child, whose card, driver and GUID it shares.
func (d device) hardware() device {
	network, _ := d.host.Network()
	if parent := network.Link(d.Parent); d.isPKeyChild() && parent != nil {
		return device{d.host, parent}
	}
	return d
}

func (d device) attribute(name string) string {
	return d.host.Value("/sys/class/net", d.hardware().Name, name)
}

var udevProperty = regexp.MustCompile(`^E:(ID_PATH|ID_NET_DRIVER|ID_NET_NAME_(ONBOARD|SLOT|PATH))=`)

func (d device) property(name string) string {
	found, _ := matchingLines(d.host, "/run/udev/data/n"+strconv.Itoa(d.hardware().Index), udevProperty)
	for _, line := range found {
		if value, named := strings.CutPrefix(line.Text, "E:"+name+"="); named {
			return value
		}
	}
	return ""
}

func (d device) driver() string  { return d.property("ID_NET_DRIVER") }
func (d device) busPath() string { return d.property("ID_PATH") }

// names includes the alternative ones that udev gives by default.
func (d device) names() []string {
	names := []string{d.Name}
	for _, scheme := range []string{"ONBOARD", "SLOT", "PATH"} {
		if name := d.property("ID_NET_NAME_" + scheme); name != "" && d.Parent == "" {
			names = append(names, name)
		}
	}
	return names
}

// kind is empty for an interface that the kernel gives none.
func (d device) kind() string {
	if d.Kind == "device" {
		return ""
	}
	return d.Kind
}

// linkType is systemd's word.
func (d device) linkType() string {
	switch {
	case d.Kind == "ipoib" || (d.Index == 0 && strings.HasPrefix(d.Name, "ib")): // one that is gone has only its name
		return "infiniband"
	case d.Name == "lo":
		return "loopback"
	case slices.Contains([]string{"bond", "bridge", "vlan", "vxlan", "wireguard"}, d.Kind):
		return d.Kind
	case strings.HasPrefix(d.Name, "wl"):
		return "wlan"
	}
	return "ether"
}

// hasMAC compares the last bytes of the hardware address, of which an IPoIB one has 20.
// A P_Key child differs from its parent in the first ones.
func (d device) hasMAC(written string, significant int) bool {
	if d.isPKeyChild() && significant == wholeMAC {
		return false
	}
	own, err := net.ParseMAC(d.attribute("address"))
	other, _ := net.ParseMAC(written)
	from := max(0, len(own)-significant)
	return err == nil && len(own) == len(other) && bytes.Equal(own[from:], other[from:])
}

const wholeMAC, guidLength = 20, 8

func (d device) holdsLease(v6 bool) bool {
	return slices.ContainsFunc(d.Addresses, func(a exec.Address) bool { return a.Leased && a.Prefix.Addr().Is6() == v6 })
}

func globMatches(pattern, value string) bool {
	matches, _ := path.Match(strings.ReplaceAll(pattern, "[!", "[^"), value)
	return matches && value != ""
}

// globsAdmit needs one of the plain patterns to match, if there are any, and none of those that start with "!".
func globsAdmit(patterns []string, value string) bool {
	needsOne, hasOne := false, false
	for _, pattern := range patterns {
		pattern, excludes := strings.CutPrefix(pattern, "!")
		matches := globMatches(pattern, value)
		if excludes && matches {
			return false
		}
		needsOne, hasOne = needsOne || !excludes, hasOne || matches
	}
	return hasOne || !needsOne
}
