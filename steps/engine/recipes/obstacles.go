package recipes

import (
	"slices"

	"ibwizard/exec/text"
	"ibwizard/probe"
)

// broken has what keeps every topic from the link. It names only the first cause.
func (l link) broken() []Obstacle {
	if l.near.port == nil {
		return l.askDoctor(text.T("No ConnectX port of this host is there to use."))
	}
	for _, e := range l.ends() {
		switch port := e.port; {
		case port.State == "" && port.Device == "":
			return l.askDoctor(text.F("Port %s has no RDMA device.", port.Label()))
		case !port.Linked():
			return l.askDoctor(text.F("Port %s has no link.", port.Label()))
		case port.Layer == probe.InfiniBand && port.State != probe.Active:
			return l.askDoctor(text.F("Port %s is %s, not Active.", port.Label(), port.State))
		}
	}
	if far := l.env.Map.Sure(l.near.port); far != nil && far.Host() == l.near.port.Host() {
		return []Obstacle{{
			text.F("The cable of port %s leads to port %s of the same host.", l.near.port.Label(), far.Label()),
			text.T("Cable it to another host, or to a switch."),
		}}
	}
	if len(l.env.Hosts) > 1 && l.far.port == nil {
		return l.askDoctor(text.F("Port %s is not known to reach a port of %s.", l.near.port.Label(), l.env.Hosts[1].Label()))
	}
	return nil
}

func (l link) askDoctor(reason string) []Obstacle {
	return []Obstacle{{reason, text.F("`sudo %s` says why, and what to do.", l.command("doctor"))}}
}

// lacksAddresses is for what finds the far end by IP.
func (l link) lacksAddresses() (obstacles []Obstacle) {
	for _, e := range l.ends() {
		if _, err := e.port.Host().Network(); err != nil {
			obstacles = append(obstacles, Obstacle{
				text.F("The addresses of %s could not be read.", e.port.Host().Label()), text.T("Run this on the host itself."),
			})
		} else if !e.address.IsValid() {
			obstacles = append(obstacles, Obstacle{
				text.F("Port %s has no IP address.", e.port.Label()), text.F("`sudo %s` gives it one.", l.command("run", "ip")),
			})
		}
	}
	if len(obstacles) > 0 || l.far.port == nil || l.sharesSubnet() || l.routed() {
		return obstacles
	}
	return l.apart()
}

func (l link) apart() []Obstacle {
	return []Obstacle{{
		text.F("%s and %s are not two addresses of one subnet.", l.near.address, l.far.address),
		text.F("`sudo %s` sets both ends.", l.command("run", "ip")),
	}}
}

func (l link) routed() bool {
	through, _ := l.near.port.Host().RouteTo(l.far.address.Addr().String())
	return through == l.near.holder.Name && l.near.address.Addr() != l.far.address.Addr()
}

// lacksRDMA is for all but TCP.
func (l link) lacksRDMA() []Obstacle {
	for _, e := range l.ends() {
		if e.port.Device == "" {
			return l.askDoctor(text.F("Port %s has no RDMA device.", e.port.Label()))
		}
	}
	if l.near.port.Layer == probe.InfiniBand {
		return l.outsidePartition()
	}
	for _, e := range l.ends() {
		if e.address.IsValid() && !slices.Contains(e.port.Addresses(), e.address) {
			return []Obstacle{{
				text.F("RoCE cannot use the address of %s, which is behind Open vSwitch or a veth pair.", e.holder.Name),
				text.F("Give an address to %s itself, or to a VLAN on it.", e.port.Netdev),
			}}
		}
	}
	if l.far.port == nil {
		return nil
	}
	if near, far := l.near.port.DefaultRoCE(), l.far.port.DefaultRoCE(); near != far && min(near, far) > 0 {
		return l.askDoctor(text.F("Port %s speaks RoCE v%d, and port %s RoCE v%d.", l.near.port.Label(), near, l.far.port.Label(), far))
	}
	return nil
}

func (l link) outsidePartition() []Obstacle {
	for _, e := range l.ends() {
		if key := e.partition(); key != 0 && len(e.port.PKeys()) > 0 {
			if _, member := e.port.PKeyIndex(key); !member {
				return l.askDoctor(text.F("Port %s is no member of partition %#x, which has its address.", e.port.Label(), key))
			}
		}
	}
	return nil
}

// kernelUser is for the kernel's own users of RDMA, which need addresses and a module on each side.
func kernelUser(nearModule, farModule string) func(link) []Obstacle {
	return func(l link) []Obstacle {
		obstacles := slices.Concat(l.lacksRDMA(), l.lacksAddresses(), lacksModule(l.near.port.Host(), nearModule))
		if l.far.port != nil {
			obstacles = append(obstacles, lacksModule(l.far.port.Host(), farModule)...)
		}
		return obstacles
	}
}

// lacksModule gives a host the benefit of the doubt where modinfo cannot be asked.
func lacksModule(host *probe.Host, module string) []Obstacle {
	if !host.ModuleMissing(module) {
		return nil
	}
	if file, known := host.ModuleFile(module); file != "" || !known {
		return nil
	}
	fix := text.T("Boot a kernel that has it, such as the system's standard one.")
	switch {
	case host.OFED().Installed:
		fix = text.F("Install it from %s, whose drivers replace the kernel's.", host.OFED().String())
	case host.OS().Is("ubuntu"):
		fix = text.F("Install linux-modules-extra-%s.", host.Kernel())
	}
	return []Obstacle{{text.F("The kernel of %s has no module %s.", host.Label(), module), fix}}
}

// ofedNotes warn of a module that exists, and does not load beside NVIDIA's drivers.
func (l link) ofedNotes() (notes []string) {
	for _, e := range l.ends() {
		if host := e.port.Host(); host.OFED().Installed {
			notes = append(notes, text.F("On %s, the module has to come from %s too, or modprobe fails.", host.Label(), host.OFED().String()))
		}
	}
	return notes
}
