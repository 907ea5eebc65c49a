package networks

import (
	"cmp"
	"regexp"
	"slices"
	"strconv"

	"ibwizard/exec"
	"ibwizard/exec/text"
	"ibwizard/probe"
	"ibwizard/steps/system/links"
)

// firstWithIPoIB is the release of systemd whose networkd learnt to make P_Key children.
const firstWithIPoIB = 250

// AtBoot leaves to netplan an interface whose file netplan makes.
func (networkd) AtBoot(host *probe.Host, link *exec.Link) (Boot, error) {
	d := device{host, link}
	unit, err := unitOf(d)
	if err != nil || unit == nil || unit.netplanID != "" {
		return Boot{}, err
	}
	switch starts, err := networkdStarts(host); {
	case err != nil:
		return Boot{}, err
	case !starts:
		return Boot{Source: unit.file, Obstacle: text.F("%s is not enabled, so nothing reads %s at boot", networkdService, unit.file)}, nil
	}
	return unit.boot(d, unit.file)
}

// startsAtBoot does not count a unit that is enabled only in /run.
func startsAtBoot(host *probe.Host, service string) (bool, error) {
	output := host.Query(exec.Run("systemctl", "is-enabled", service))
	if output.Err != nil || output.TimedOut {
		return false, output.Failed()
	}
	return output.Exit == 0 && output.LastLine() != "enabled-runtime", nil
}

// networkdStarts counts on netplan, whose generator starts networkd at every boot if it has work for it.
func networkdStarts(host *probe.Host) (bool, error) {
	if target, _ := host.Link("/etc/systemd/system/" + networkdService); target == "/dev/null" {
		return false, nil
	}
	if len(askNetplan(host).units(host)) > 0 {
		return true, nil
	}
	return startsAtBoot(host, networkdService)
}

var systemdRelease = regexp.MustCompile(`(?m)^systemd (\d+)`)

func networkdRelease(host *probe.Host) (int, error) {
	output := host.Query(exec.Run("networkctl", "--version"))
	if match := systemdRelease.FindStringSubmatch(output.Text); match != nil {
		return strconv.Atoi(match[1])
	}
	return 0, cmp.Or(output.Failed(), text.Error("networkctl does not tell its version"))
}

func (u *networkUnit) boot(d device, source string) (Boot, error) {
	boot := Boot{Source: source}
	if s, withheld := u.withholding(); withheld {
		boot.Obstacle = text.F("%s keeps networkd from bringing %s up", cmp.Or(placeOf(s.line), source), d.Name)
		return boot, nil
	}
	boot.Mode, _ = modeByUdev(d)
	if d.isPKeyChild() {
		var err error
		if boot.Mode, boot.Obstacle, err = childAtBoot(d); err != nil || boot.Obstacle != "" {
			return boot, err
		}
	}
	for _, s := range u.addresses() {
		if address := s.address(); address.IsValid() && !slices.Contains(boot.Addresses, address) {
			boot.Addresses = append(boot.Addresses, address)
		}
	}
	boot.DHCP, boot.MTU = u.asksForLease(), u.last("Link", "MTUBytes").size()
	if hidden := u.hides(d); hidden != nil && len(boot.Addresses) == 0 {
		boot.Obstacle = text.F("%s matches %s first, so %s does not count", source, d.Name, hidden.source(d.host))
	}
	return boot, nil
}

// hides finds a later file with an address for the interface.
func (u *networkUnit) hides(d device) *networkUnit {
	units, _ := networkUnits(d.host, ".network")
	for _, later := range units[slices.Index(units, u)+1:] {
		if matches, _ := later.matches(d); matches && !later.isDefault() && len(later.addresses()) > 0 {
			return later
		}
	}
	return nil
}

func (u *networkUnit) source(host *probe.Host) string {
	if u.netplanID != "" {
		return netplanSource(host, u.netplanID)
	}
	return u.file
}

func childAtBoot(d device) (mode, obstacle string, err error) {
	netdev, err := netdevOf(d)
	if err != nil {
		return "", "", err
	}
	parent, err := unitOf(d.hardware())
	if err != nil {
		return "", "", err
	}
	if netdev == nil || parent == nil {
		return "", text.F("networkd has no files that make %s at boot", d.Name), nil
	}
	if !parent.attaches(d.Name) {
		return "", text.F("%s configures %s, and does not make %s at boot", parent.source(d.host), d.Parent, d.Name), nil
	}
	release, err := networkdRelease(d.host)
	if err == nil && release < firstWithIPoIB {
		return "", text.F("networkd makes P_Key children from systemd %d on, and this is %d", firstWithIPoIB, release), nil
	}
	return cmp.Or(netdev.last("IPoIB", "Mode").value, links.Datagram), "", err
}
