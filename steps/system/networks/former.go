package networks

import (
	"net/netip"
	"path"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"ibwizard/exec"
	"ibwizard/probe"
	"ibwizard/steps/system/configfile"
)

// Former is what is still configured for the interface that a port had in its other mode.
type Former struct {
	Netdev  string
	Address netip.Prefix
	// Source is the file that holds it, or FILE:LINE.
	Source  string
	manager Manager
}

// udev names an interface by its place, behind a prefix for its kind. Some Ethernet drivers add the port's name.
var nameByPlace = regexp.MustCompile(`^(ib|en)([Ppso]\w+?)(np\d+)?$`)

func formerNames(port *probe.Port) []string {
	match := nameByPlace.FindStringSubmatch(port.Netdev)
	switch {
	case match == nil:
		return nil
	case match[1] == "en":
		return []string{"ib" + match[2]}
	}
	function := port.ID.PCI[len(port.ID.PCI)-1:]
	return []string{"en" + match[2], "en" + match[2] + "np" + function, "en" + match[2] + "np" + strconv.Itoa(port.ID.Number-1)}
}

// FindFormer looks for an address that a change of mode has left behind.
func FindFormer(port *probe.Port) (Former, bool) {
	host := port.Host()
	network, _ := host.Network()
	for _, name := range slices.Compact(formerNames(port)) {
		if network.Link(name) != nil {
			continue
		}
		// Asking a manager takes long, so a file has to name the interface first.
		naming := regexp.MustCompile(`^\s*(iface\s+|[\w-]+=["']?)?` + name + `\b`)
		for _, manager := range presentManagers(host) {
			for _, line := range host.Grep(naming, manager.ConfigFiles(host)...) {
				if address, source := formerAddress(host, name, line.File); address.IsValid() {
					return Former{name, address, source, manager}, true
				}
			}
		}
	}
	return Former{}, false
}

var prefixInLine = regexp.MustCompile(`[0-9a-fA-F.:]+/\d+`)

func formerAddress(host *probe.Host, name, file string) (address netip.Prefix, source string) {
	if isOwnFileOf(file, name) {
		for _, line := range host.Grep(addressLine, file) {
			if address, err := netip.ParsePrefix(prefixInLine.FindString(line.Text)); err == nil {
				return address, file
			}
		}
	}
	if forecast, _ := AtBoot(host, &exec.Link{Name: name}); len(forecast.Addresses) > 0 {
		return forecast.Addresses[0], forecast.Source
	}
	return netip.Prefix{}, ""
}

func isOwnFileOf(file, netdev string) bool {
	base := path.Base(file)
	return strings.HasSuffix(strings.TrimSuffix(base, path.Ext(base)), "ibwizard-"+netdev)
}

// forgetter is a manager that can take ibwizard's lines for an interface out of a person's file.
type forgetter interface {
	Forget(host *probe.Host, netdev string) ([]configfile.File, error)
}

// PlanRemoval takes away what ibwizard wrote for the former interface. What a person wrote or edited stays.
func (f Former) PlanRemoval(host *probe.Host) exec.Plan {
	var files []configfile.File
	if isOwnFileOf(f.Source, f.Netdev) {
		files = []configfile.File{{Path: f.Source, Absent: true}}
	} else if manager, can := f.manager.(forgetter); can {
		files, _ = manager.Forget(host, f.Netdev)
	}
	plan, _ := configfile.Plan(host, files...) // lines for an interface that is gone do little harm
	return plan
}
