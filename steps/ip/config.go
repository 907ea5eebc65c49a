package ip

import (
	"cmp"
	"net/netip"
	"slices"

	"ibwizard/probe"
	"ibwizard/steps"
	"ibwizard/steps/system"
	"ibwizard/steps/system/networks"
)

const (
	connectedMTU = 65520
	// The largest MTUs in datagram mode and on Ethernet, and the one that opensm's broadcast group gives by default.
	maxDatagramMTU, maxEthernetMTU = 4092, 9978
)

// config is one address that is wanted, and the manager that is to keep it.
type config struct {
	networks.Config
	manager networks.Manager
	// tuned is true where more than the address was asked for.
	tuned bool
	// mendsOnly is true where a finding asks for this, and not the user. Where the files refuse it, it holds until a reboot.
	mendsOnly bool
	// askedMTU is false for an MTU that only follows from the mode.
	askedMTU bool
}

func findConfig(configs []config, port *probe.Port) (config, bool) {
	if i := slices.IndexFunc(configs, func(c config) bool { return c.Port == port }); i >= 0 {
		return configs[i], true
	}
	return config{}, false
}

// Validate implements steps.Validator.
func (Step) Validate(env steps.Env) error {
	_, err := wantedConfigs(env)
	return err
}

// addressFor applies a bare address to this host's port only; the peer's end gets its partner.
func addressFor(env steps.Env, port *probe.Port) wish {
	own, given := optionAddress.Own(env, port)
	if onPeer := port.ID.Host != ""; given || (onPeer && !optionAddress.Get(env).any) {
		return own
	}
	return optionAddress.For(env, port)
}

func wantedConfigs(env steps.Env) ([]config, error) {
	local := env.PortsOn(env.Hosts[0])
	if bare := optionAddress.Get(env).prefix; bare.IsValid() && len(local) > 1 {
		return nil, steps.BadInput("--address %s needs exactly one port, and %s are chosen; write --address %s=%[1]s, or use --port",
			bare, steps.Labels(local), local[0].Label())
	}
	var configs []config
	// Typed addresses go first, so that suggested ones keep clear of them.
	for _, typed := range []bool{true, false} {
		for _, port := range env.Ports {
			asked := addressFor(env, port)
			address := asked.prefix
			if address.IsValid() != typed {
				continue
			}
			if !typed && (asked.any || hasConfiguredPartner(env, port, configs)) {
				address, _ = proposal(env, port, configs)
			}
			if !address.IsValid() && asked.any {
				if subnet, found := unguessable(env, port, configs); found {
					return nil, steps.BadInput("other hosts on the switch may have any address in %s; name a free one with --address %s=ADDRESS",
						subnet, port.Label())
				}
			}
			if !address.IsValid() {
				continue
			}
			c, err := newConfig(env, port, address, configs)
			if err != nil {
				return nil, err
			}
			configs = append(configs, c)
		}
	}
	// A port that is about to be replaced, or has no interface yet, has been checked and has to wait.
	return slices.DeleteFunc(configs, func(c config) bool { return c.manager == nil }), nil
}

func remoteEnd(env steps.Env, port *probe.Port) *probe.Port {
	if other := env.Map.Opposite(port); other != nil && other.ID.Host != port.ID.Host {
		return other
	}
	return nil
}

func hasConfiguredPartner(env steps.Env, port *probe.Port, configs []config) bool {
	_, configured := findConfig(configs, remoteEnd(env, port))
	_, declined := optionAddress.Own(env, port)
	return configured && !declined && port.ID.Host != ""
}

// setting gives the peer's end what this host's was given, since both need the same.
func setting[T comparable](env steps.Env, port *probe.Port, option steps.Key[T]) T {
	if other := remoteEnd(env, port); other != nil {
		return cmp.Or(option.For(env, port), option.For(env, other))
	}
	return option.For(env, port)
}

func newConfig(env steps.Env, port *probe.Port, address netip.Prefix, others []config) (config, error) {
	c := config{Config: networks.Config{Port: port, Address: address, Mode: setting(env, port, optionMode)}}
	c.MTU, c.PKey = setting(env, port, optionMTU), uint16(setting(env, port, optionPKey))
	c.askedMTU = c.MTU != 0
	c.tuned = c.Mode != "" || c.MTU != 0 || c.PKey != 0 || optionManager.Asked(env)
	if !env.WillBeReplaced(port) {
		c.followManager()
		c.keepMTU(remoteEnd(env, port))
	}
	if err := c.checkLayer(env.FutureLayer(port) != probe.Ethernet); err != nil {
		return c, err
	}
	if port.Link() != nil && !env.WillBeReplaced(port) {
		if err := c.chooseManager(env); err != nil {
			return c, err
		}
	}
	if err := c.checkKernelLimits(); err != nil {
		return c, err
	}
	return c, c.checkRange(env, others)
}

func (c *config) checkLayer(infiniband bool) error {
	port := c.Port
	if !infiniband {
		if c.Mode != "" || c.PKey != 0 {
			return steps.BadInput("--ipoib-mode and --pkey are for InfiniBand, and %s is Ethernet", port.Label())
		}
		if c.MTU > maxEthernetMTU {
			return steps.BadInput("MTU %d is too large for Ethernet; 9000 is usual", c.MTU)
		}
		return nil
	}
	if c.Mode == "" && c.PKey == 0 {
		c.Mode = port.IPoIBMode()
	}
	switch c.Mode = cmp.Or(c.Mode, system.Datagram); {
	case c.Mode == system.Datagram && c.MTU > maxDatagramMTU:
		return steps.BadInput("MTU %d is impossible in datagram mode, which allows %d; it needs --ipoib-mode connected", c.MTU, maxDatagramMTU)
	case c.Mode == system.Connected && port.IPoIBMode() != "" && !port.CanConnect():
		return steps.BadInput("the %s at %s has no connected mode; use datagram, which is as fast on this card", port.Card.Model.Name, port.Label())
	case c.Mode == system.Connected && c.MTU == 0:
		c.MTU = connectedMTU
		if port.IPoIBMode() == system.Connected && c.PKey == 0 {
			c.MTU = port.Link().MTU
		}
	}
	return nil
}

func (c *config) chooseManager(env steps.Env) error {
	port := c.Port
	if c.manager = optionManager.Get(env).Manager; c.manager == nil {
		c.manager = networks.ManagerOf(port)
	}
	switch {
	case !networks.PlainName(port.Netdev):
		return steps.BadInput("the interface name %q cannot go into a configuration file", port.Netdev)
	case port.Link().Master != "":
		return steps.BadInput("%s is part of %s, which is where an address belongs", port.Netdev, port.Link().Master)
	case c.manager == nil:
		return steps.Refuse("no-network-manager", "%s runs no network manager that ibwizard knows, so an address would not last", port.Host().Label())
	case !c.manager.Present(port.Host()):
		return steps.Refuse("no-network-manager", "%s is not in use on %s", c.manager.Name(), port.Host().Label())
	case c.PKey != 0:
		if c.Child = c.manager.ChildName(port.Netdev, c.PKey); c.Child == "" {
			return steps.Refuse("no-pkey-child", "%s cannot make a P_Key child; add --network-manager networkd or networkmanager", c.manager.Name())
		}
	}
	return nil
}

// checkRange lets the two ends of one cable share a subnet, and nothing else on a host.
func (c config) checkRange(env steps.Env, others []config) error {
	port := c.Port
	end := env.Map.Sure(port)
	for _, other := range others {
		sameHost := other.Port.Host() == port.Host()
		switch {
		case other.Address.Addr() == c.Address.Addr():
			return steps.BadInput("%s is given to both %s and %s", c.Address.Addr(), other.Port.Label(), port.Label())
		case sameHost && other.Address.Overlaps(c.Address) && other.Port != end && port.Linked():
			return steps.BadInput("%s overlaps %s on %s; give each port a subnet of its own", c.Address, other.Address, other.Port.Label())
		}
	}
	name, other, clash := overlap(port.Host(), c.Name(), c.Address)
	sameCable := end != nil && end.Host() == port.Host() && end.Netdev == name && other.Addr() != c.Address.Addr()
	if clash && !sameCable && !slices.Contains(port.Addresses(), c.Address) {
		return steps.BadInput("%s overlaps %s on %s, whose traffic it could take; choose another subnet", c.Address, other, name)
	}
	return nil
}
