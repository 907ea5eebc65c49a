package stanzas

import (
	"cmp"
	"net/netip"
	"slices"
	"strconv"
	"strings"
)

const (
	// DefaultMTU is what ifupdown2 sets where a stanza names none.
	DefaultMTU = 1500
	// The IPoIB driver moves the MTU with the mode, and refuses more than maxDatagramMTU in datagram mode.
	connectedMTU, maxDatagramMTU = 65520, 4092
)

// Address is one that an interface gets, and the option that gives it.
type Address struct {
	netip.Prefix
	Option Option
}

// Failure is a reason for ifup to stop before the end of an interface's stanzas.
type Failure int

// The failures that can be foreseen.
const (
	NoFailure Failure = iota
	AddressTwice
	MTUTooLarge
)

// Outcome is the state in which ifup leaves an interface.
type Outcome struct {
	Addresses []Address
	Dynamic   bool
	// MTU is 0 and Mode is empty where nothing sets them.
	MTU  int
	Mode string
	// MTUs and Modes have every option that names one, whether or not it counts.
	MTUs, Modes []Option
	Failure     Failure
	FailsAt     Option
}

// Prefixes lists the addresses alone.
func (o Outcome) Prefixes() []netip.Prefix {
	var prefixes []netip.Prefix
	for _, address := range o.Addresses {
		prefixes = append(prefixes, address.Prefix)
	}
	return prefixes
}

// Ifup says how to bring an interface up.
type Ifup struct {
	Netdev string
	// Two is true for ifupdown2.
	Two, InfiniBand bool
}

// Run follows the stanzas as the program would. Of another interface's stanza, only the hooks count.
func (i Ifup) Run(stanzas []Stanza) Outcome {
	r := run{Ifup: i}
	if i.Two {
		stanzas = squashed(stanzas, i.Netdev)
	}
	for _, s := range stanzas {
		r.hooks(s, "pre-up")
		if s.Interface() == i.Netdev {
			r.configure(s)
		}
		if i.Two {
			r.hooks(s, "up")
			r.hooks(s, "post-up")
		} else {
			r.hooks(s, "up", "post-up")
		}
	}
	return r.Outcome
}

// squashed makes one stanza of an interface's, as ifupdown2 does. The first one's method counts.
func squashed(stanzas []Stanza, netdev string) []Stanza {
	var own, others []Stanza
	for _, s := range stanzas {
		switch {
		case s.Interface() != netdev:
			others = append(others, s)
		case len(own) == 0:
			own = []Stanza{s}
		default:
			own[0].Options = slices.Concat(own[0].Options, s.Options)
		}
	}
	return append(own, others...)
}

type run struct {
	Ifup
	Outcome
}

func (r *run) hooks(s Stanza, keys ...string) {
	for _, hook := range s.Find(keys...) {
		for _, e := range effectsOf(hook.Value, s.Name, r.Netdev) {
			r.apply(e, hook)
		}
	}
}

func (r *run) configure(s Stanza) {
	r.Dynamic = r.Dynamic || s.Dynamic()
	addresses := s.Find("address")
	switch {
	case r.Two && s.Method == "dhcp", !r.Two && s.Method != "static":
		addresses = nil
	case !r.Two:
		addresses = addresses[:min(1, len(addresses))]
	}
	for _, option := range addresses {
		address, _, _ := strings.Cut(option.Value, " ")
		r.apply(effect{address: prefixOf(address, s.netmaskOf(option), !r.Two), tolerant: r.Two}, option)
	}
	mtus := s.Find("mtu")
	switch {
	case len(mtus) > 0 && (r.Two || s.Method != "dhcp"):
		mtu, _ := strconv.Atoi(mtus[0].Value)
		if onlyRaises := !r.Two && s.ForIPv6(); onlyRaises && mtu <= r.presentMTU() {
			return
		}
		r.apply(effect{mtu: mtu}, mtus[0])
		r.MTUs = append(r.MTUs, mtus[1:]...)
	case r.Two:
		r.MTU = DefaultMTU
	}
}

func (r *run) presentMTU() int {
	if r.InfiniBand {
		return cmp.Or(r.MTU, maxDatagramMTU)
	}
	return cmp.Or(r.MTU, DefaultMTU)
}

// netmaskOf finds the netmask that follows an address, or the stanza's only one.
func (s Stanza) netmaskOf(address Option) string {
	options := s.Find("address", "netmask")
	i := slices.Index(options, address)
	if i+1 < len(options) && options[i+1].Key == "netmask" {
		return options[i+1].Value
	}
	if len(options) == 2 && options[0].Key == "netmask" {
		return options[0].Value
	}
	return ""
}

func (r *run) apply(e effect, option Option) {
	if e.mode != "" {
		r.Modes = append(r.Modes, option)
	}
	if e.mtu != 0 {
		r.MTUs = append(r.MTUs, option)
	}
	// ifupdown2 warns and goes on.
	if r.Failure != NoFailure && !r.Two {
		return
	}
	switch {
	case e.mode == "connected":
		r.Mode, r.MTU = e.mode, connectedMTU
	case e.mode == "datagram":
		if r.Mode = e.mode; r.MTU > maxDatagramMTU {
			r.MTU = 0
		}
	}
	switch {
	case r.InfiniBand && e.mtu > maxDatagramMTU && r.Mode != "connected":
		r.Failure, r.FailsAt = MTUTooLarge, option
	case e.mtu != 0:
		r.MTU = e.mtu
	}
	switch there := slices.Contains(r.Prefixes(), e.address); {
	case there && !e.tolerant && !r.Two:
		r.Failure, r.FailsAt = AddressTwice, option
	case e.address.IsValid() && !there:
		r.Addresses = append(r.Addresses, Address{e.address, option})
	}
}
