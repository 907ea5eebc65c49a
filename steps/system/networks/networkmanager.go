package networks

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"time"

	"ibwizard/exec"
	"ibwizard/exec/text"
	"ibwizard/probe"
	"ibwizard/steps/system/configfile"
	"ibwizard/steps/system/links"
	"ibwizard/steps/system/services"
)

const (
	keyfileDir            = "/etc/NetworkManager/system-connections/"
	networkManagerService = "NetworkManager.service"
)

type networkManager struct{}

func (networkManager) Name() string { return "networkmanager" }

func (networkManager) Present(host *probe.Host) bool {
	return host.Has("nmcli") && (services.UnitActive(host, networkManagerService) || host.Exists("/run/NetworkManager/devices"))
}

func (networkManager) Claims(host *probe.Host, link *exec.Link) bool {
	const unmanaged = "10 "
	output := host.Query(exec.Run("nmcli", "-g", "GENERAL.STATE", "device", "show", link.Name))
	return output.Failed() == nil && !strings.HasPrefix(output.LastLine(), unmanaged)
}

func (networkManager) ConfigFiles(*probe.Host) []string {
	return []string{keyfileDir + "*", "/etc/sysconfig/network-scripts/ifcfg-*"}
}

func (networkManager) ChildName(parent string, pkey uint16) string {
	return links.KernelChildName(parent, pkey)
}

func (m networkManager) AtBoot(host *probe.Host, link *exec.Link) (Boot, error) {
	d := device{host, link}
	candidates, err := candidatesFor(d)
	if err != nil || len(candidates) == 0 {
		return Boot{}, err
	}
	// Debian's NetworkManager, for one, leaves alone what ifupdown has.
	if exists := link.Index != 0; exists && !m.Claims(host, link) {
		return Boot{}, nil
	}
	p := candidates[0]
	boot := Boot{Source: p.source(d)}
	if boot.Obstacle, err = p.obstacle(d); err != nil || boot.Obstacle != "" || p.masterSetting().value != "" {
		return boot, err
	}
	boot.Addresses, boot.MTU, boot.Mode = p.addresses(), p.number(p.kind(), "mtu"), p.mode()
	boot.DHCP = cmp.Or(p.value("ipv4", "method"), "auto") == "auto" || p.value("ipv6", "method") == "dhcp"
	hidden := slices.IndexFunc(candidates, func(other *profile) bool { return !other.isDormant() && len(other.addresses()) > 0 })
	if hidden > 0 {
		boot.Obstacle = text.F("NetworkManager prefers %s for %s, so %s does not count", boot.Source, d.Name, candidates[hidden].source(d))
	}
	return boot, nil
}

func (p *profile) source(d device) string {
	if id, generated := strings.CutPrefix(p.file, volatileProfiles+"netplan-"); generated {
		return netplanSource(d.host, strings.TrimSuffix(id, ".nmconnection"))
	}
	return p.file
}

// obstacle says why the best profile for an interface will not be on it after a boot.
func (p *profile) obstacle(d device) (string, error) {
	if s, dormant := p.dormancy(); dormant {
		return text.F("%s keeps NetworkManager from bringing %s up at boot", placeOf(s.line), d.Name), nil
	}
	if starts, err := startsAtBoot(d.host, networkManagerService); !starts {
		return text.F("%s is not enabled, so nothing reads %s at boot", networkManagerService, p.file), err
	}
	if other := p.alsoFits(d); other != "" && len(p.addresses()) > 0 {
		return text.F("%s fits both %s and %s, and goes to whichever is ready first", p.file, d.Name, other), nil
	}
	return "", nil
}

// profileToChange finds the profile that covers an interface; nil where it needs one of ibwizard's.
// One that does not start at boot counts if it is in use, or is the empty one that an installer leaves.
func profileToChange(d device) (*profile, error) {
	candidates, err := candidatesFor(d)
	for _, p := range candidates {
		switch leftByInstaller := p.interfaceName() != "" && len(p.addresses()) == 0 && p.masterSetting().value == ""; {
		case p.isOurs(d.Name) && len(p.addresses()) == 0: // it only carries a child, and gives way
		case p.isOurs(d.Name):
			return nil, nil
		case !p.isDormant() || p.device != "" || leftByInstaller:
			return p, nil
		}
	}
	return nil, err
}

// personsProfile is the profile of a person's that starts on an interface at boot, unless one of ibwizard's beats it.
func personsProfile(d device) *profile {
	candidates, _ := candidatesFor(d) // Files reports the error
	if i := slices.IndexFunc(candidates, func(p *profile) bool { return !p.isOurs(d.Name) && !p.isDormant() }); i >= 0 {
		return candidates[i]
	}
	return nil
}

// parentFiles gives a P_Key child's parent a profile only if it has none, and takes an addressless one of ibwizard's
// away once it has another.
func parentFiles(c Config) []configfile.File {
	d := targetOf(c).hardware()
	if personsProfile(d) == nil {
		if c.PKey == 0 {
			return nil
		}
		parent := keyfile(Config{Port: c.Port, Mode: links.Datagram})
		parent.IfAbsent = true
		return []configfile.File{parent}
	}
	candidates, _ := candidatesFor(d)
	if slices.ContainsFunc(candidates, func(p *profile) bool { return p.isOurs(d.Name) && len(p.addresses()) == 0 }) {
		return []configfile.File{{Path: ownKeyfile(d.Name), Absent: true}}
	}
	return nil
}

func (m networkManager) Files(c Config) ([]configfile.File, error) {
	host := c.Port.Host()
	p, err := profileToChange(targetOf(c))
	if err != nil {
		return nil, cannotAsk(host, m.Name(), err)
	}
	if starts, err := startsAtBoot(host, networkManagerService); err == nil && !starts {
		return nil, refuseNotEnabled(host, networkManagerService)
	}
	files := []configfile.File{keyfile(c)}
	if p != nil {
		if files, err = p.edited(c); err != nil {
			return nil, err
		}
	}
	return append(parentFiles(c), files...), nil
}

// keepsLease holds for a person's keyfile, whose method stays while it has one.
func (networkManager) keepsLease(c Config) bool {
	p, _ := profileToChange(targetOf(c))
	return p != nil && p.isKeyfile
}

func ownKeyfile(name string) string { return keyfileDir + "ibwizard-" + name + ".nmconnection" }

func keyfile(c Config) configfile.File {
	id := "ibwizard-" + c.Name()
	kind := "ethernet"
	if c.Mode != "" {
		kind = "infiniband"
	}
	// A parent with no address only carries its child, and gives way to any profile that a person adds.
	priority := "100"
	if !c.Address.IsValid() {
		priority = "-100"
	}
	addressing := func(applies bool, otherwise string) string {
		if applies {
			return "method=manual\naddress1=" + c.Address.String() + "\nnever-default=true"
		}
		return "method=" + otherwise
	}
	return configfile.File{Path: ownKeyfile(c.Name()), Private: true, Content: lines(
		"[connection]", "id="+id, "uuid="+stableUUID(id), "type="+kind, "interface-name="+c.Name(), "autoconnect-priority="+priority,
		"["+kind+"]", when(c.Mode != "", "transport-mode="+c.Mode), mtuLine("mtu=", c.MTU),
		when(c.PKey != 0, fmt.Sprintf("p-key=%d\nparent=%s", c.PKey, c.Port.Netdev)),
		"[ipv4]", addressing(c.Address.Addr().Is4(), "disabled"),
		"[ipv6]", addressing(c.Address.Addr().Is6(), "link-local"),
	)}
}

// stableUUID keeps a second run from making a second profile.
func stableUUID(name string) string {
	sum := sha256.Sum256([]byte(name))
	return fmt.Sprintf("%x-%x-%x-%x-%x", sum[0:4], sum[4:6], sum[6:8], sum[8:10], sum[10:16])
}

func (networkManager) Reload(*probe.Host) exec.Plan {
	return exec.Do(text.T("let NetworkManager read its profiles again"), "nmcli", "connection", "reload")
}

func (networkManager) Activate(c Config) exec.Plan {
	var plan exec.Plan
	if c.PKey != 0 && len(c.Port.Link().Prefixes()) == 0 && personsProfile(targetOf(c).hardware()) == nil {
		plan = append(plan, profileUp(nil, c.Port.Netdev))
	}
	p, _ := profileToChange(targetOf(c)) // Files reports the error
	return append(plan, profileUp(p, c.Name()))
}

var staticAddress = regexp.MustCompile(`(?m)^(address(es)?|IPADDR)\d*=.`)

// reactivate follows the return of a person's profile. An active one keeps its settings through a reload.
func (networkManager) reactivate(port *probe.Port, restored exec.WriteFile) exec.Plan {
	var plan exec.Plan
	network, _ := port.Host().Network()
	profiles, _ := profilesOf(port.Host()) // without them, netlink still restores the interface
	for _, p := range profiles {
		link := network.Link(p.device)
		onPort := link != nil && (link.Name == port.Netdev || link.Parent == port.Netdev)
		if p.file != restored.Path || !onPort || port.State != probe.Active {
			continue
		}
		change := profileUp(p, p.device)
		if d := (device{port.Host(), link}); !staticAddress.Match(restored.Content) && !d.holdsLease(false) {
			// It would only wait for a DHCP server, and fail.
			change.Title, change.Op = text.F("take %s down", p.device), exec.Run("nmcli", "connection", "down", "uuid", p.uuid)
		}
		plan = append(plan, change)
	}
	return plan
}

// profileUp activates a profile, or without one that of ibwizard.
func profileUp(p *profile, name string) exec.Change {
	which := []string{"id", "ibwizard-" + name}
	switch {
	case p == nil:
	case p.uuid == "":
		which = []string{"filename", p.file}
	default:
		which = []string{"uuid", p.uuid}
	}
	if p != nil && p.interfaceName() == "" {
		which = append(which, "ifname", name)
	}
	command := exec.Run(append([]string{"nmcli", "--wait", "60", "connection", "up"}, which...)...).Within(90 * time.Second)
	return exec.Change{Title: text.F("bring %s up", name), Op: command, Cuts: []string{name}}
}
