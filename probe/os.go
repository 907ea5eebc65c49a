package probe

import (
	"fmt"
	"slices"
	"strings"
)

// OS is /etc/os-release.
type OS struct {
	ID      string
	Like    []string
	Name    string
	Version Version
	Proxmox bool
}

// OS names the system.
func (h *Host) OS() OS {
	release, _ := h.Text("/etc/os-release")
	values := ParseShellVariables(release)
	return OS{
		ID: values["ID"], Like: strings.Fields(values["ID_LIKE"]), Version: Version(values["VERSION_ID"]),
		Name: strings.TrimSuffix(values["NAME"], " GNU/Linux"), Proxmox: h.Exists("/etc/pve"),
	}
}

// Is reports whether the system is one of these, or is built on one.
func (o OS) Is(ids ...string) bool {
	return slices.ContainsFunc(ids, func(id string) bool { return o.ID == id || slices.Contains(o.Like, id) })
}

func (o OS) String() string {
	name := strings.TrimSpace(o.Name + " " + string(o.Version))
	if o.Proxmox {
		return fmt.Sprintf("Proxmox (%s)", name)
	}
	return name
}

// HostnameFile holds the kernel's name for the host.
const HostnameFile = "/proc/sys/kernel/hostname"

// Hostname is the kernel's name for the host.
func (h *Host) Hostname() string { return h.Value(HostnameFile) }

// Kernel is the running release.
func (h *Host) Kernel() string { return h.Value("/proc/sys/kernel/osrelease") }

// InVM reports a guest, whose reboot does not reset a card that was passed to it.
func (h *Host) InVM() bool {
	if containsAny(h.Value("/sys/class/dmi/id/sys_vendor"), "QEMU", "VMware", "Xen", "Microsoft", "innotek") {
		return true
	}
	const hypervisorFeature = ",009F"
	processor := h.Value("/sys/devices/system/cpu/modalias")
	return strings.HasPrefix(processor, "cpu:type:x86,") && strings.Contains(processor, hypervisorFeature)
}
