package networks

import (
	"errors"
	"fmt"
	"net/netip"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"ibwizard/exec"
	"ibwizard/exec/text"
	"ibwizard/probe"
	"ibwizard/probe/stanzas"
	"ibwizard/steps/system/links"
	"ibwizard/steps/system/services"
)

// ifupdown serves Debian's original and, with two set, Proxmox's ifupdown2.
type ifupdown struct {
	noDaemon
	two bool
}

func (m ifupdown) Name() string { return "ifupdown" + when(m.two, "2") }

func (m ifupdown) Present(host *probe.Host) bool {
	return host.Has("ifup") && host.Has("ifreload") == m.two && host.Exists(stanzas.MainFile)
}

var (
	sourceLine = regexp.MustCompile(`^\s*source(-directory)?\s`)
	stanzaLine = regexp.MustCompile(`^\s*iface\s`)
)

func (m ifupdown) ConfigFiles(host *probe.Host) []string {
	reader := stanzas.Reader{Host: host, Two: m.two, Lines: func(file string) []probe.Line { return host.Grep(sourceLine, file) }}
	_, patterns := reader.Read()
	return patterns
}

func (m ifupdown) Claims(host *probe.Host, link *exec.Link) bool {
	return slices.ContainsFunc(host.Grep(stanzaLine, m.ConfigFiles(host)...), func(line probe.Line) bool {
		return slices.Index(strings.Fields(line.Text), link.Name) == 1
	})
}

func (m ifupdown) ChildName(parent string, pkey uint16) string {
	if m.two { // it takes a name with a dot for a VLAN
		return fmt.Sprintf("%.10sp%04x", parent, pkey)
	}
	return links.KernelChildName(parent, pkey)
}

func (m ifupdown) AtBoot(host *probe.Host, link *exec.Link) (Boot, error) {
	if _, err := host.Matches(stanzas.BootFile(host), sourceLine); err != nil {
		return Boot{}, err
	}
	if _, renamed := stanzas.Outline(host, m.two).Renaming(link.Name); renamed {
		return Boot{}, exec.ErrUnknown
	}
	asked, err := stanzas.Query(host, m.two, link.Name)
	if unreadable := new(stanzas.Unreadable); errors.As(err, unreadable) {
		return Boot{Obstacle: text.F("ifupdown brings up no interface, since it cannot read its files: %s.", unreadable.Complaint)}, nil
	}
	if err != nil {
		return Boot{}, err
	}
	outline := stanzas.Outline(host, m.two)
	own := outline.Of(link.Name)
	for _, other := range outline.Stanzas {
		if other.Interface() != link.Name && outline.Started(other.Name) {
			asked = append(asked, other) // for its hooks
		}
	}
	ifup := stanzas.Ifup{Netdev: link.Name, Two: m.two, InfiniBand: host.Exists(probe.IPoIBModeFile(link.Name)) && !startsConnected(host)}
	outcome := ifup.Run(asked)
	boot := Boot{Addresses: outcome.Prefixes(), DHCP: outcome.Dynamic, MTU: outcome.MTU, Mode: outcome.Mode}
	if len(own) == 0 {
		return boot, nil
	}
	boot.Source = place(own[0].Head)
	start, started := outline.Starts[link.Name]
	byService := m.two || !strings.HasPrefix(start.Text, "allow-hotplug")
	switch {
	case !started && len(boot.Addresses) == 0 && slices.ContainsFunc(own, hasOptions):
		boot.Obstacle = text.F("No `auto` line starts the stanza at %s.", boot.Source)
		if dormant := ifup.Run(own); len(dormant.MTUs)+len(dormant.Modes) > 0 && dormant.Failure == stanzas.NoFailure {
			boot.MTU, boot.Mode = dormant.MTU, dormant.Mode // for whoever starts it
		}
	case started && byService && services.UnitMasked(host, "networking.service"):
		boot = Boot{Source: boot.Source, Obstacle: text.T("networking.service is masked, so nothing runs ifup at boot.")}
	case outcome.Failure != stanzas.NoFailure:
		// ifquery names no lines, so the files have to.
		boot.Obstacle = describeFailure(outcome, ifup.Run(own))
	}
	return boot, nil
}

func hasOptions(s stanzas.Stanza) bool { return len(s.Options) > 0 }

func place(line probe.Line) string { return line.File + ":" + strconv.Itoa(line.Number) }

// startsConnected reports NVIDIA's setting that puts every IPoIB interface into connected mode.
func startsConnected(host *probe.Host) bool {
	return len(host.Grep(connectedByDefault, "/etc/infiniband/openib.conf")) > 0
}

var connectedByDefault = regexp.MustCompile(`^\s*SET_IPOIB_CM=["']?(yes|auto)`)

func describeFailure(asked, read stanzas.Outcome) string {
	line := asked.FailsAt.Text
	if read.Failure == asked.Failure {
		line = read.FailsAt.String()
	}
	if asked.Failure == stanzas.AddressTwice {
		return text.F("ifup stops at %s, since an earlier line has given that address.", line)
	}
	return text.F("ifup fails at %s, since the interface is still in datagram mode then.", line)
}

// Unread is a file of ibwizard's that no manager reads, with the address that it holds.
type Unread struct {
	File    string
	Address netip.Prefix
}

// FindUnread looks for the file that ibwizard wrote for a port's own interface. Only ifupdown can be made to pass over it.
func FindUnread(port *probe.Port) (Unread, bool) {
	host, file := port.Host(), ownInterfacesFile(port.Netdev)
	m := ifupdown{two: host.Has("ifreload")}
	if _, err := host.Matches(stanzas.MainFile, sourceLine); err != nil || port.Netdev == "" || !m.Present(host) || m.reads(host, file) {
		return Unread{}, false
	}
	for _, line := range host.Grep(addressLine, file) {
		words := strings.Fields(line.Text)
		if address, err := netip.ParsePrefix(words[len(words)-1]); err == nil {
			kept, _ := Lasts(host, port.Link(), address)
			// Beside a person's own settings, the file would be a rival.
			return Unread{file, address}, !kept && !slices.ContainsFunc(stanzas.Outline(host, m.two).Of(port.Netdev), hasOptions)
		}
	}
	return Unread{}, false
}
