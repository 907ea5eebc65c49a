// Package networks keeps an address across reboots, through the manager that owns the interface.
// Each manager is one file.
package networks

import (
	"fmt"
	"net/netip"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"ibwizard/exec"
	"ibwizard/exec/text"
	"ibwizard/probe"
	"ibwizard/steps/system/configfile"
	"ibwizard/steps/system/links"
)

// Config is an address that is to last. It has no gateway: these links must never take over the default route.
type Config struct {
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
func (c Config) Name() string {
	if c.PKey != 0 {
		return c.Child
	}
	return c.Port.Netdev
}

func (c Config) pkey() string { return fmt.Sprintf("0x%04x", c.PKey) }

// family is ifupdown's word for the address's version.
func (c Config) family() string {
	if c.Address.Addr().Is6() {
		return "inet6"
	}
	return "inet"
}

// Manager is one program that brings interfaces up at boot. A new one is a file, and a line in NetworkManagers.
type Manager interface {
	Name() string
	// Present reports that it is installed and in use.
	Present(*probe.Host) bool
	// Claims reports that it already manages an interface.
	Claims(host *probe.Host, link *exec.Link) bool
	// ConfigFiles gives patterns for the files that it reads.
	ConfigFiles(*probe.Host) []string
	// ChildName names a P_Key child; it is empty where the manager cannot make one.
	ChildName(parent string, pkey uint16) string
	Files(Config) ([]configfile.File, error)
	// Reload makes it read changed files, and leaves other interfaces alone. It is nil where no daemon runs.
	Reload(*probe.Host) exec.Plan
	// Activate applies a configuration now; it is nil where netlink has to do it.
	Activate(Config) exec.Plan
}

// Managers is in the order in which their claims count.
var Managers = []Manager{ifupdown{two: true}, ifupdown{}, netplan{}, networkManager{}, networkd{}, wicked{}, ifcfg{}}

// ManagerNamed finds a manager; nil if there is none of that name.
func ManagerNamed(name string) Manager {
	if i := slices.IndexFunc(Managers, func(m Manager) bool { return m.Name() == name }); i >= 0 {
		return Managers[i]
	}
	return nil
}

func presentManagers(host *probe.Host) []Manager {
	return slices.DeleteFunc(slices.Clone(Managers), func(m Manager) bool { return !m.Present(host) })
}

// ManagerOf finds who owns a port's interface. One that nobody claims goes to the manager of the default route's.
func ManagerOf(port *probe.Port) Manager {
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
	if len(present) == 0 {
		return nil
	}
	return present[0]
}

var plainName = regexp.MustCompile(`^[A-Za-z0-9_][A-Za-z0-9_.-]{0,14}$`)

// PlainName reports an interface name that can go into any configuration file as it is.
func PlainName(name string) bool { return plainName.MatchString(name) }

// lines joins the lines that are not empty, under the header.
func lines(all ...string) string {
	return configfile.Header + strings.Join(slices.DeleteFunc(all, func(line string) bool { return line == "" }), "\n") + "\n"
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

func (noDaemon) Reload(*probe.Host) exec.Plan { return nil }
func (noDaemon) Activate(Config) exec.Plan    { return nil }

// CreateChild makes a P_Key child now, under the name that the manager will give it at boot.
func CreateChild(c Config) exec.Change {
	change := exec.Change{Title: text.F("make the interface %s", c.Child), Op: exec.Run(childCommand(c)...)}
	if c.Child == links.KernelChildName(c.Port.Netdev, c.PKey) {
		change.Op = exec.SetAttribute{Path: "/sys/class/net/" + c.Port.Netdev + "/create_child", Value: c.pkey()}
	}
	return change
}

func childCommand(c Config) []string {
	return []string{"ip", "link", "add", "link", c.Port.Netdev, "name", c.Child, "type", "ipoib", "pkey", c.pkey(), "mode", c.Mode}
}
