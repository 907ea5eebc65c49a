package ip

import (
	"net/netip"
	"slices"

	"ibwizard/probe"
	"ibwizard/steps"
	"ibwizard/steps/system"
)

// Below minIPv6MTU, the kernel takes IPv6 from an interface, with all its addresses.
const minIPv6MTU = 1280

// checkKernelLimits refuses now what the kernel would refuse once the files are written.
func (c config) checkKernelLimits() error {
	if c.Address.Addr().Is6() && c.MTU != 0 && c.MTU < minIPv6MTU {
		return steps.BadInput("MTU %d is too small for %s: IPv6 needs at least %d", c.MTU, c.Address, minIPv6MTU)
	}
	if host := c.Port.Host(); c.Address.Addr().Is6() && host.LacksIPv6() {
		return steps.BadInput("the kernel of %s runs without IPv6, so %s cannot be set; choose an IPv4 address", host.Label(), c.Address)
	}
	if c.manager == nil {
		return nil // the interface is yet to come
	}
	for _, check := range []func() error{c.checkIPv6, c.checkSmallMTU, c.checkLargeMTU, c.checkChildName} {
		if err := check(); err != nil {
			return err
		}
	}
	return nil
}

func (c config) checkIPv6() error {
	host, link := c.Port.Host(), c.link()
	if !c.Address.Addr().Is6() || slices.Contains(link.Prefixes(), c.Address) {
		return nil
	}
	setting := c.Name()
	switch {
	case link != nil && link.MTU < minIPv6MTU && c.MTU == 0:
		return steps.BadInput("%s has MTU %d, and IPv6 needs at least %d; add --mtu", link.Name, link.MTU, minIPv6MTU)
	case c.manager.Activate(c.Config) != nil:
		setting = "all" // such a manager sets the interface's own switch
	case link == nil || link.MTU < minIPv6MTU:
		setting = "default"
	}
	if host.IPv6Disabled(setting) {
		return steps.BadInput("IPv6 is switched off for %s on %s; choose an IPv4 address, or set net.ipv6.conf.%s.disable_ipv6 to 0",
			c.Name(), host.Label(), setting)
	}
	return nil
}

func (c config) checkSmallMTU() error {
	if c.MTU == 0 || c.MTU >= minIPv6MTU {
		return nil
	}
	files, _ := c.planFiles() // the plan tells of any failure
	stale := c.staleAddresses(files)
	addresses := c.link().Prefixes()
	if c.Port.Layer == probe.Ethernet {
		addresses = c.Port.Addresses() // a VLAN's MTU falls with its parent's
	}
	lost := steps.Where(addresses, func(prefix netip.Prefix) bool { return prefix.Addr().Is6() && !slices.Contains(stale, prefix) })
	if len(lost) > 0 {
		return steps.BadInput("MTU %d on %s would remove %s: IPv6 needs at least %d", c.MTU, c.Name(), lost[0], minIPv6MTU)
	}
	return nil
}

// checkLargeMTU holds a P_Key child to its parent's limits, and not to its MTU: the kernel lets the two differ.
func (c config) checkLargeMTU() error {
	if link := c.link(); !c.askedMTU || (link != nil && c.MTU == link.MTU) {
		return nil
	}
	limits := []int{c.Port.MaxMTU()}
	if c.Mode == system.Datagram {
		limits = append(limits, c.Port.MaxDatagramMTU())
	}
	for _, limit := range limits {
		if limit > 0 && c.MTU > limit {
			return steps.BadInput("MTU %d is too large for %s, which allows %d", c.MTU, c.Name(), limit)
		}
	}
	return nil
}

// checkChildName matters where names are cut short, so that two ports' children get the same one.
func (c config) checkChildName() error {
	if link := c.link(); c.PKey != 0 && link != nil && link.Parent != "" && link.Parent != c.Port.Netdev {
		return steps.BadInput("the child of %s would be named %s, which is a child of %s already; choose another P_Key",
			c.Port.Netdev, c.Child, link.Parent)
	}
	return nil
}
