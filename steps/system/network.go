package system

import (
	"fmt"
	"net/netip"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"ibwizard/exec"
	"ibwizard/probe"
	"ibwizard/steps"
)

// The IPoIB modes.
const (
	Datagram  = "datagram"
	Connected = "connected"
)

// LinkConfig is an address that is to last. It has no gateway: these links must never take over the default route.
type LinkConfig struct {
	Port    *probe.Port
	Address netip.Prefix
	// Mode is empty on Ethernet. An MTU of 0 leaves it to the kernel.
	Mode string
	MTU  int
	// With a PKey, the address goes on the interface Child.
	PKey  uint16
	Child string
}

// Name is the interface that gets the address.
func (c LinkConfig) Name() string {
	if c.PKey != 0 {
		return c.Child
	}
	return c.Port.Netdev
}

func (c LinkConfig) pkey() string { return fmt.Sprintf("0x%04x", c.PKey) }

// family is ifupdown's word for the address's version.
func (c LinkConfig) family() string {
	if c.Address.Addr().Is6() {
		return "inet6"
	}
	return "inet"
}

// NetworkManager is one program that brings interfaces up at boot. A new one is a file, and a line in NetworkManagers.
type NetworkManager interface {
	Name() string
	// Present reports that it is installed and in use.
	Present(*probe.Host) bool
	// Claims reports that it already manages an interface.
	Claims(host *probe.Host, link *exec.Link) bool
	// ConfigFiles gives patterns for the files that it reads.
	ConfigFiles(*probe.Host) []string
	// ChildName names a P_Key child; it is empty where the manager cannot make one.
	ChildName(parent string, pkey uint16) string
	Files(LinkConfig) ([]File, error)
	// Reload makes it read changed files, and leaves other interfaces alone. It is nil where no daemon runs.
	Reload(*probe.Host) exec.Plan
	// Activate applies a configuration now; it is nil where netlink has to do it.
	Activate(LinkConfig) exec.Plan
}

// NetworkManagers is in the order in which their claims count.
var NetworkManagers = []NetworkManager{ifupdown{two: true}, ifupdown{}, netplan{}, networkManager{}, networkd{}, wicked{}, ifcfg{}}

// ManagerNamed finds a manager; nil if there is none of that name.
func ManagerNamed(name string) NetworkManager {
	if i := slices.IndexFunc(NetworkManagers, func(m NetworkManager) bool { return m.Name() == name }); i >= 0 {
		return NetworkManagers[i]
	}
	return nil
}

func presentManagers(host *probe.Host) []NetworkManager {
	return slices.DeleteFunc(slices.Clone(NetworkManagers), func(m NetworkManager) bool { return !m.Present(host) })
}

// ManagerOf finds who owns a port's interface. One that nobody claims goes to the manager of the default route's.
func ManagerOf(port *probe.Port) NetworkManager {
	host := port.Host()
	network, _ := host.Network()
	links := []*exec.Link{port.Link()}
	for _, child := range port.Children() {
		links = append(links, &child)
	}
	for _, route := range network.Routes {
		if route.To.Bits() == 0 {
			links = append(links, network.Link(route.Link))
		}
	}
	present := presentManagers(host)
	for _, link := range links {
		for _, manager := range present {
			if link != nil && manager.Claims(host, link) {
				return manager
			}
		}
	}
	return append(present, nil)[0]
}

var addressLine = regexp.MustCompile(`(?i)^[^#;]*(address|ipv?6?addr|ip +a\w* +add|ifconfig)|^\s*-\s+["']?[0-9a-f.:]+/`)

// Persistent tells whether any manager's files hold an address.
func Persistent(host *probe.Host, address netip.Addr) (persistent, known bool) {
	known = host.Root() // some managers keep their files from users
	for _, manager := range presentManagers(host) {
		for _, line := range host.Grep(addressLine, manager.ConfigFiles(host)...) {
			if slices.Contains(addressesIn(line.Text), address) {
				return true, true
			}
		}
	}
	return false, known
}

func wordsIn(text string) []string {
	return strings.FieldsFunc(text, func(r rune) bool { return strings.ContainsRune(" \t\r\n=,;/[]\"'", r) })
}

func addressesIn(text string) []netip.Addr {
	var addresses []netip.Addr
	for _, word := range wordsIn(text) {
		if address, err := netip.ParseAddr(word); err == nil {
			addresses = append(addresses, address)
		}
	}
	return addresses
}

// Addresses lists those in the lines that ibwizard wrote.
func (w Written) Addresses() []netip.Addr {
	return addressesIn(strings.Join(steps.Where(splitLines(w.Text), inEffect), ""))
}

// Holds reports whether a planned file has an address in a line that counts.
func Holds(content exec.Blob, address netip.Addr) bool {
	return slices.Contains(Written{Text: string(content)}.Addresses(), address)
}

var plainName = regexp.MustCompile(`^[A-Za-z0-9_][A-Za-z0-9_.-]{0,14}$`)

// PlainName reports an interface name that can go into any configuration file as it is.
func PlainName(name string) bool { return plainName.MatchString(name) }

// kernelChildName is the name that the kernel gives a child made through sysfs.
func kernelChildName(parent string, pkey uint16) string {
	return fmt.Sprintf("%.10s.%04x", parent, pkey)
}

// lines joins the lines that are not empty, under the header.
func lines(all ...string) string {
	return Header + strings.Join(slices.DeleteFunc(all, func(line string) bool { return line == "" }), "\n") + "\n"
}

// when gives a line only if it applies.
func when(applies bool, line string) string {
	if applies {
		return line
	}
	return ""
}

func mtuLine(prefix string, mtu int) string { return when(mtu != 0, prefix+strconv.Itoa(mtu)) }

// noDaemon is for managers that are only scripts at boot.
type noDaemon struct{}

func (noDaemon) Reload(*probe.Host) exec.Plan  { return nil }
func (noDaemon) Activate(LinkConfig) exec.Plan { return nil }

// CreateChild makes a P_Key child now, under the name that the manager will give it at boot.
func CreateChild(c LinkConfig) exec.Change {
	change := exec.Change{Title: "make the interface " + c.Child, Op: exec.Run(childCommand(c)...)}
	if c.Child == kernelChildName(c.Port.Netdev, c.PKey) {
		change.Op = exec.SetAttribute{Path: "/sys/class/net/" + c.Port.Netdev + "/create_child", Value: c.pkey()}
	}
	return change
}

func childCommand(c LinkConfig) []string {
	return []string{"ip", "link", "add", "link", c.Port.Netdev, "name", c.Child, "type", "ipoib", "pkey", c.pkey(), "mode", c.Mode}
}
