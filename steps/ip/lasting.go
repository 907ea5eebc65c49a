package ip

import (
	"cmp"
	"math/bits"
	"net/netip"
	"regexp"
	"slices"
	"strconv"

	"ibwizard/exec"
	"ibwizard/probe"
	"ibwizard/steps"
	"ibwizard/steps/system"
	"ibwizard/steps/system/networks"
)

// judgeLasting compares an interface with what its network manager will give it at the next boot.
func judgeLasting(env steps.Env, port *probe.Port, link exec.Link, result *steps.Result) {
	host := port.Host()
	var lasting []netip.Prefix
	for _, prefix := range link.Prefixes() {
		if slices.ContainsFunc(link.Addresses, func(a exec.Address) bool { return a.Prefix == prefix && a.Leased }) {
			continue
		}
		switch lasts, known := networks.Lasts(host, &link, prefix); {
		case !known:
			result.Detail("Whether %s lasts is not known, since the network manager could not be asked.", prefix)
		case lasts:
			lasting = append(lasting, prefix)
		case !isInUnreadFile(port, prefix):
			result.Find(goneAfterReboot(port, link, prefix))
		}
	}
	if len(lasting) == 0 {
		return
	}
	forecast, _ := networks.AtBoot(host, &link)
	if forecast.DHCP {
		result.Detail("%s also asks for an address by DHCP, as %s says.", link.Name, forecast.Source)
	}
	finding, differs := judgeSettings(port, link, forecast)
	if forecast.Obstacle != "" {
		finding, differs = differsAtBoot.OnPort(port, "a reboot will not set %s up whole", link.Name).Saw("%s", forecast.Obstacle), true
	}
	if differs {
		result.Find(finding.Do("`%s` writes down what it has now.", keepingCommand(env, port, link, lasting[0])))
	}
}

func goneAfterReboot(port *probe.Port, link exec.Link, prefix netip.Prefix) steps.Finding {
	finding := notPersistent.OnPort(port, "%s on %s will be gone after a reboot", prefix, link.Name)
	forecast, _ := networks.AtBoot(port.Host(), &link)
	switch line, mentioned := networks.Mention(port.Host(), prefix.Addr()); {
	case forecast.Obstacle != "":
		finding = finding.Saw("%s", forecast.Obstacle)
	case mentioned:
		finding = finding.Saw("line %d of %s holds it, but a boot does not give %s to %s", line.Number, line.File, prefix, link.Name)
	default:
		finding = finding.Saw("no network manager's files hold it")
	}
	if link.Name == port.Netdev && len(link.Prefixes()) == 1 {
		return finding.Do("`ibwizard run ip` keeps it.")
	}
	return finding.As(steps.Warning, steps.Warn)
}

func judgeSettings(port *probe.Port, link exec.Link, forecast networks.Forecast) (steps.Finding, bool) {
	mode := port.Host().Value(probe.IPoIBModeFile(link.Name))
	// Where the manager is silent, the kernel's own value comes back, unless something else steps in.
	kernelDecides := func() bool { return link.Name == port.Netdev && !forecast.DHCP && !setElsewhere(port.Host()) }
	var finding steps.Finding
	switch bootMode := cmp.Or(forecast.Mode, system.Datagram); {
	case mode != "" && mode != bootMode && (forecast.Mode != "" || kernelDecides()):
		finding = differsAtBoot.OnPort(port, "%s is in %s mode, and will be in %s mode after a reboot", link.Name, mode, bootMode)
	case forecast.MTU != 0 && link.MTU != forecast.MTU && (link.MTU > forecast.MTU || !isUsualMTU(link.MTU, mode) || mode == ""):
		finding = differsAtBoot.OnPort(port, "%s has MTU %d, and will have %d after a reboot", link.Name, link.MTU, forecast.MTU)
	case forecast.MTU == 0 && !isUsualMTU(link.MTU, mode) && kernelDecides():
		finding = differsAtBoot.OnPort(port, "%s has MTU %d, which will be gone after a reboot", link.Name, link.MTU)
	default:
		return finding, false
	}
	return finding.Saw("%s sets it up from %s", forecast.Manager.Name(), forecast.Source), true
}

// isUsualMTU reports one that the kernel gives by itself. In datagram mode, the subnet manager's group decides it.
func isUsualMTU(mtu int, mode string) bool {
	const ipoibHeader, ethernetMTU = 4, 1500
	switch mode {
	case system.Datagram:
		return bits.OnesCount(uint(mtu+ipoibHeader)) == 1
	case system.Connected:
		return mtu == connectedMTU
	}
	return mtu == ethernetMTU
}

var setsModeOrMTU = regexp.MustCompile(`^[^#]*(MTUBytes=|ATTR\{(mode|mtu)\}|/sys/class/net/\S+/(mode|mtu)|\bmtu +\d|SET_IPOIB_CM=["']?(yes|auto))`)

// setElsewhere reports a mode or an MTU in a place that no network manager knows of.
func setElsewhere(host *probe.Host) bool {
	return len(host.Grep(setsModeOrMTU, "/etc/systemd/network/*.link", "/etc/udev/rules.d/*.rules", "/etc/infiniband/openib.conf",
		"/etc/rc.local", "/etc/network/if-up.d/*", "/etc/NetworkManager/dispatcher.d/*", "/etc/networkd-dispatcher/*/*")) > 0
}

func keepingCommand(env steps.Env, port *probe.Port, link exec.Link, address netip.Prefix) string {
	words := []string{"run", "ip", "--port", port.Label(), "--address", port.Label() + "=" + address.String()}
	if link.Name != port.Netdev && link.PKey != 0 {
		words = append(words, "--pkey", pkey(link.PKey).String())
	}
	if mode := port.Host().Value(probe.IPoIBModeFile(link.Name)); mode != "" {
		words = append(words, "--ipoib-mode", mode)
	}
	return env.Command(append(words, "--mtu", strconv.Itoa(link.MTU))...)
}

func isInUnreadFile(port *probe.Port, prefix netip.Prefix) bool {
	unread, found := networks.FindUnread(port)
	return found && unread.Address == prefix
}

func judgeFile(port *probe.Port, result *steps.Result) {
	if unread, found := networks.FindUnread(port); found {
		result.Find(fileNotRead.OnPort(port, "%s is in %s, which is not read at boot", unread.Address, unread.File).
			Saw("no `source` line in /etc/network/interfaces takes that file in").Do("`ibwizard run ip` adds the line."))
	}
}

// formerAddress finds what a port without an address had in its other mode, unless the host uses that range elsewhere.
func formerAddress(port *probe.Port) (networks.Former, bool) {
	if port.Link() == nil || len(addressesOver(port)) > 0 || port.Link().Master != "" {
		return networks.Former{}, false
	}
	former, found := networks.FindFormer(port)
	if !found {
		return former, false
	}
	network, _ := port.Host().Network()
	forecast, _ := networks.AtBoot(port.Host(), port.Link())
	return former, len(forecast.Addresses) == 0 && network.Owner(former.Address.Addr()) == ""
}

// configuredAddresses lists those that the files hold for a port, in this mode or else in its other.
func configuredAddresses(port *probe.Port) []netip.Prefix {
	if former, found := formerAddress(port); found {
		return []netip.Prefix{former.Address}
	}
	if port.Link() == nil {
		return nil
	}
	forecast, _ := networks.AtBoot(port.Host(), port.Link())
	return forecast.Addresses
}

func judgeFormer(env steps.Env, port *probe.Port, result *steps.Result) {
	if former, found := formerAddress(port); found {
		finding := leftBehind.OnPort(port, "%s is set up for %s, and in this mode the port's interface is %s",
			former.Address, former.Netdev, port.Netdev).Saw("%s holds it", former.Source).
			Do("`%s` gives it to %s.", env.Command("run", "ip"), port.Netdev)
		// A script that only changed the mode has got what it asked for.
		if !env.Requested && !env.Doctor {
			finding = finding.As(steps.Warning, steps.Warn)
		}
		result.Find(finding)
	}
}

// keepMTU has a port's files go on giving the MTU that it has, and a new end of an Ethernet cable take its far end's.
func (c *config) keepMTU(far *probe.Port) {
	link := c.Port.Link()
	if link == nil || c.PKey != 0 || c.MTU != 0 || cmp.Or(c.Mode, c.Port.IPoIBMode()) != c.Port.IPoIBMode() {
		return
	}
	forecast, _ := networks.AtBoot(c.Port.Host(), link)
	joinsFarEnd := len(link.Prefixes()) == 0 && c.Port.Layer == probe.Ethernet && far != nil && len(far.Addresses()) > 0
	switch {
	case forecast.MTU == link.MTU && !isUsualMTU(link.MTU, c.Port.IPoIBMode()):
		c.MTU = link.MTU
	case joinsFarEnd && far.Link() != nil && far.Link().MTU != link.MTU:
		c.MTU = far.Link().MTU
	}
}

// followManager gives an interface that is being set up the mode and MTU that its configuration holds already.
func (c *config) followManager() {
	if link := c.Port.Link(); link != nil && c.PKey == 0 && len(link.Prefixes()) == 0 {
		forecast, _ := networks.AtBoot(c.Port.Host(), link)
		if c.Mode == "" && forecast.Mode == system.Connected && c.Port.CanConnect() {
			c.Mode = forecast.Mode
		}
		sameMode := cmp.Or(c.Mode, c.Port.IPoIBMode(), system.Datagram) == cmp.Or(forecast.Mode, system.Datagram)
		if c.MTU == 0 && sameMode && forecast.MTU != link.MTU {
			c.MTU = forecast.MTU
		}
	}
}
