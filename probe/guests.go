package probe

import (
	"path"
	"regexp"
	"slices"
	"strings"

	"ibwizard/exec"
)

var (
	// Proxmox names each interface after its guest. With the firewall on, a bridge of its own stands before that.
	proxmoxInterface = regexp.MustCompile(`^(tap|veth)(\d+)i\d+$`)
	proxmoxFirewall  = regexp.MustCompile(`^fw(br|pr|ln)\d+[ipo]\d+$`)

	// A guest's configuration can hold passwords, so only these lines are read.
	proxmoxName   = regexp.MustCompile(`^(name|hostname):`)
	libvirtTarget = regexp.MustCompile(`^\s*<target dev='[^']+'[^<]*$`)
)

// Guest is a running virtual machine or container.
type Guest struct {
	Container bool
	// ID is Proxmox's number, and Name is what its owner calls it. Either may be unknown, and then Link may be all there is.
	ID, Name, Link string
}

// GuestsBehind lists the guests that reach the outside through one of these interfaces, which are a result of Above.
func (h *Host) GuestsBehind(links []string) []Guest {
	var guests []Guest
	for _, link := range h.pluggedInto(links) {
		leadsToGuest := link.Kind == "tuntap" || link.Kind == "macvtap" || (link.Kind == "veth" && h.otherEnd(link) == "")
		if !leadsToGuest {
			continue
		}
		if guest := h.guestAt(link); !slices.Contains(guests, guest) {
			guests = append(guests, guest)
		}
	}
	return guests
}

// IsGuestPlumbing reports an interface that is there only to connect a guest.
func IsGuestPlumbing(link exec.Link) bool {
	return link.Kind == "macvtap" || proxmoxFirewall.MatchString(link.Name)
}

func (h *Host) guestAt(link exec.Link) Guest {
	guest := Guest{Container: link.Kind == "veth"}
	if match := proxmoxInterface.FindStringSubmatch(link.Name); match != nil {
		guest.ID = match[2]
		// Snapshots follow the present settings.
		lines := h.Grep(proxmoxName, "/etc/pve/qemu-server/"+guest.ID+".conf", "/etc/pve/lxc/"+guest.ID+".conf")
		if len(lines) > 0 {
			_, name, _ := strings.Cut(lines[0].Text, ":")
			guest.Name = strings.TrimSpace(name)
		}
		return guest
	}
	for _, line := range h.Grep(libvirtTarget, "/run/libvirt/qemu/*.xml") {
		if strings.Contains(line.Text, "'"+link.Name+"'") {
			guest.Name = strings.TrimSuffix(path.Base(line.File), ".xml")
			return guest
		}
	}
	guest.Link = link.Name
	return guest
}
