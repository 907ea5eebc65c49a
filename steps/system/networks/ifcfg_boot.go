package networks

import (
	"cmp"
	"maps"
	"net"
	"net/netip"
	"path"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"ibwizard/exec"
	"ibwizard/exec/text"
	"ibwizard/probe"
	"ibwizard/steps/system/links"
)

var (
	scriptVariable = regexp.MustCompile(`^\s*(DEVICE|HWADDR|ONBOOT|STARTMODE|BOOTPROTO|MTU|CONNECTED_MODE|IPOIB_MODE|IPV6INIT|` +
		`(IPADDR|IPV6ADDR|PREFIX|NETMASK)\w*)=`)
	// noScript matches backups, and the files of aliases, which add to an interface and do not start it.
	noScript = regexp.MustCompile(`(~|\.(bak|old|orig|rpmnew|rpmorig|rpmsave))$|:|-range`)
)

// script is an ifcfg file, of the RHEL family or of wicked.
type script struct {
	file   string
	values map[string]string
	lines  map[string]probe.Line
}

func readScript(host *probe.Host, file string) (script, error) {
	found, err := matchingLines(host, file, scriptVariable)
	s := script{file, map[string]string{}, map[string]probe.Line{}}
	for _, line := range found {
		for name, value := range probe.ParseShellVariables(line.Text) {
			s.values[name], s.lines[name] = value, line
		}
	}
	return s, err
}

// address takes its length from the address itself, from a variable with a length, or from the mask, in that order.
func (s script) address(lengthVariable, slot string) netip.Prefix {
	return prefixOr(s.values["IPADDR"+slot], func(address netip.Addr) int {
		if length, err := strconv.Atoi(s.values[lengthVariable+slot]); err == nil {
			return length
		}
		length, _ := net.IPMask(net.ParseIP(s.values["NETMASK"+slot]).To4()).Size()
		return cmp.Or(length, classLength(address))
	})
}

func (s script) boot(addresses []netip.Prefix, mode string) Boot {
	mtu, _ := strconv.Atoi(s.values["MTU"])
	return Boot{
		Addresses: slices.DeleteFunc(addresses, func(address netip.Prefix) bool { return !address.IsValid() }),
		DHCP:      strings.HasPrefix(s.values["BOOTPROTO"], "dhcp"), MTU: mtu, Mode: mode, Source: s.file,
	}
}

func (s script) notStarted(variable, name string) Boot {
	place := cmp.Or(placeOf(s.lines[variable]), s.file)
	return Boot{Source: s.file, Obstacle: text.F("%s does not have %s brought up at boot", place, name)}
}

// unlessDisabled gives nothing where the service that reads the file does not start.
func unlessDisabled(host *probe.Host, service string, boot Boot) (Boot, error) {
	starts, err := startsAtBoot(host, service)
	if !starts {
		boot = Boot{Source: boot.Source, Obstacle: text.F("%s is not enabled, so nothing reads %s at boot", service, boot.Source)}
	}
	return boot, err
}

// scriptsOf lists the files that name an interface: by DEVICE, by HWADDR, or else by their own name.
func scriptsOf(d device) ([]script, error) {
	files, err := layeredFiles(d.host, "", path.Dir(ifcfgPrefix))
	var scripts []script
	for _, file := range files {
		name, isScript := strings.CutPrefix(file, ifcfgPrefix)
		if !isScript || noScript.MatchString(name) {
			continue
		}
		s, err := readScript(d.host, file)
		if err != nil {
			return nil, err
		}
		if mac := s.values["HWADDR"]; mac != "" && d.Parent == "" && d.hasMAC(mac, guidLength) {
			name = d.Name
		}
		if cmp.Or(s.values["DEVICE"], name) == d.Name {
			scripts = append(scripts, s)
		}
	}
	return scripts, err
}

func (ifcfg) AtBoot(host *probe.Host, link *exec.Link) (Boot, error) {
	scripts, err := scriptsOf(device{host, link})
	if err != nil || len(scripts) == 0 {
		return Boot{}, err
	}
	i := slices.IndexFunc(scripts, func(s script) bool { return !meansNo(s.values["ONBOOT"]) })
	if i < 0 {
		return scripts[0].notStarted("ONBOOT", link.Name), nil
	}
	s, mode := scripts[i], ""
	if link.Kind == "ipoib" && meansYes(s.values["CONNECTED_MODE"]) {
		mode = links.Connected
	}
	var addresses []netip.Prefix
	if s.values["BOOTPROTO"] != "dhcp" {
		// The numbers may start at 0, 1 or 2, and end at the first gap after that.
		addresses = append(addresses, s.address("PREFIX", ""))
		for number := 0; number < 2 || s.values["IPADDR"+strconv.Itoa(number)] != ""; number++ {
			addresses = append(addresses, s.address("PREFIX", strconv.Itoa(number)))
		}
	}
	for _, written := range strings.Fields(when(!meansNo(s.values["IPV6INIT"]), s.values["IPV6ADDR"]+" "+s.values["IPV6ADDR_SECONDARIES"])) {
		addresses = append(addresses, prefixOr(written, func(netip.Addr) int { return 64 }))
	}
	return unlessDisabled(host, "network.service", s.boot(addresses, mode))
}

func wickedStarts(mode string) bool {
	return slices.Contains([]string{"auto", "boot", "on", "onboot", "hotplug", "ifplugd", "nfsroot"}, mode)
}

func (wicked) AtBoot(host *probe.Host, link *exec.Link) (Boot, error) {
	s, err := readScript(host, wickedPrefix+link.Name)
	if err != nil || len(s.values) == 0 {
		return Boot{}, err
	}
	if !wickedStarts(s.values["STARTMODE"]) {
		return s.notStarted("STARTMODE", link.Name), nil
	}
	var addresses []netip.Prefix
	for _, name := range slices.Sorted(maps.Keys(s.values)) {
		if slot, isAddress := strings.CutPrefix(name, "IPADDR"); isAddress && s.values["BOOTPROTO"] != "none" {
			addresses = append(addresses, s.address("PREFIXLEN", slot))
		}
	}
	return unlessDisabled(host, "wicked.service", s.boot(addresses, s.values["IPOIB_MODE"]))
}
