package probe

import (
	"path"
	"slices"
	"strings"

	"ibwizard/exec/text"
)

// qemuPrograms are Proxmox's, Red Hat's and the usual names, as far as the kernel keeps them.
var qemuPrograms = []string{"kvm", "qemu-kvm", "qemu-system-x86", "qemu-system-aar"}

// virtualFunctions lists the PCI addresses of those that share the port's link.
func (p *Port) virtualFunctions() []string {
	if p.Card.VirtualFunctions == 0 {
		return nil
	}
	var addresses []string
	for _, link := range p.Host().Glob(path.Join(Function{PCI: p.ID.PCI}.Dir(), "virtfn*")) {
		if target, err := p.Host().Link(link); err == nil {
			addresses = append(addresses, path.Base(target))
		}
	}
	return addresses
}

// VirtualNetdevs lists the interfaces of the port's virtual functions that the host itself uses.
func (p *Port) VirtualNetdevs() []string {
	var names []string
	for _, address := range p.virtualFunctions() {
		own, _ := p.Host().List(path.Join(Function{PCI: address}.Dir(), "net"))
		names = append(names, own...)
	}
	return names
}

// VirtualFunctionGuests lists the running VMs that were started with one of the port's virtual functions.
func (p *Port) VirtualFunctionGuests() []Guest {
	var guests []Guest
	for _, address := range p.virtualFunctions() {
		passesThrough := func(arg string) bool { return strings.Contains(arg, "vfio-pci") && strings.Contains(arg, address) }
		for _, program := range qemuPrograms {
			running, _ := p.Host().Processes(program)
			for _, qemu := range running {
				if slices.ContainsFunc(qemu.Argv, passesThrough) {
					guests = append(guests, qemuGuest(qemu.Argv, address))
				}
			}
		}
	}
	return guests
}

// qemuGuest reads Proxmox's "-id 100 -name web,..." and libvirt's "-name guest=web,...".
func qemuGuest(argv []string, function string) Guest {
	value := func(flag string) string {
		if i := slices.Index(argv, flag); i >= 0 && i+1 < len(argv) {
			first, _, _ := strings.Cut(argv[i+1], ",")
			return text.Clean(first)
		}
		return ""
	}
	return Guest{ID: value("-id"), Name: strings.TrimPrefix(value("-name"), "guest="), Link: function}
}
