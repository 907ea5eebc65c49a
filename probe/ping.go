package probe

import (
	"cmp"
	"net/netip"
	"regexp"
	"slices"
	"strconv"

	"ibwizard/exec"
	"ibwizard/exec/text"
)

// Echo is how a ping went.
type Echo struct {
	Answered bool
	// Said is ping's own word on a failure, if it has one.
	Said string
	// Err says why no ping was sent.
	Err error
}

var (
	pingComplaint = regexp.MustCompile(`(?m)^(?:ping: .*|From \S+ .*)$`)
	pingHasNoWay  = regexp.MustCompile(`Network is unreachable|No route to host`)
	pingResponder = regexp.MustCompile(`bytes from (fe80:[0-9a-f:]*[0-9a-f])`)
)

// Ping sends echo requests until one is answered, for three seconds at most. They are small, or else fill an MTU and may not be split.
// A link-local address carries its interface as its zone.
func (h *Host) Ping(from, to netip.Addr, mtu int) Echo {
	argv := []string{"ping", "-n", "-c", "1", "-i", "0.2", "-w", "3"}
	if mtu > 0 {
		const icmpHeader = 8
		ipHeader := 40
		if to.Is4() {
			ipHeader = 20
		}
		argv = append(argv, "-M", "do", "-s", strconv.Itoa(mtu-ipHeader-icmpHeader))
	}
	if to.Zone() == "" {
		argv = append(argv, "-I", from.String())
	}
	output := h.Query(exec.Run(append(argv, to.String())...))
	switch pings := ParsePings(output.Text); {
	case pings.Received > 0:
		return Echo{Answered: true}
	case pings.Sent > 0 || pingHasNoWay.MatchString(output.Text):
		return Echo{Said: text.Clean(pingComplaint.FindString(output.Text))}
	}
	return Echo{Err: cmp.Or(output.Failed(), exec.ErrUnknown)}
}

// LinkLocal finds the IPv6 address that an interface has by itself. It is not valid where there is none, or not yet.
func LinkLocal(link *exec.Link) netip.Addr {
	if link == nil || !link.Up {
		return netip.Addr{}
	}
	for _, address := range link.Addresses {
		if ip := address.Prefix.Addr(); ip.Is6() && ip.IsLinkLocalUnicast() && !address.Tentative {
			return ip
		}
	}
	return netip.Addr{}
}

// Neighbours asks a port's link who is there, and gives the link-local address of each that answers.
// It takes a fifth of a second, or a second where nobody does.
func (p *Port) Neighbours() []netip.Addr {
	if !p.Linked() || p.Link() == nil || !p.Link().Up {
		return nil
	}
	// The second request only gives the slower ones time to answer the first.
	output := p.Host().Query(exec.Run("ping", "-n", "-L", "-c", "2", "-i", "0.2", "-w", "1", "ff02::1%"+p.Netdev))
	var neighbours []netip.Addr
	for _, match := range pingResponder.FindAllStringSubmatch(output.Text, -1) {
		if address, err := netip.ParseAddr(match[1]); err == nil && !slices.Contains(neighbours, address) {
			neighbours = append(neighbours, address)
		}
	}
	return neighbours
}
