package links

import (
	"path"
	"strings"

	"ibwizard/exec"
	"ibwizard/exec/text"
	"ibwizard/probe"
	"ibwizard/steps"
)

// keptSettings are the kernel's settings that people give one interface. Above all, a host with several ports needs those for ARP.
var keptSettings = []string{
	"ipv4/rp_filter", "ipv4/arp_ignore", "ipv4/arp_announce", "ipv4/arp_filter", "ipv4/arp_accept", "ipv4/arp_notify",
	"ipv4/accept_local", "ipv4/forwarding", "ipv4/proxy_arp", "ipv6/accept_ra", "ipv6/autoconf", "ipv6/forwarding",
	"tx_queue_len", "ifalias",
}

func settingFile(netdev, setting string) string {
	if family, name, isSysctl := strings.Cut(setting, "/"); isSysctl {
		return path.Join("/proc/sys/net", family, "conf", netdev, name)
	}
	return path.Join(netClass, netdev, setting)
}

func (c capturer) isUsual(setting, value string) bool {
	if setting == "tx_queue_len" {
		return value == "256" || value == "1000" // IPoIB's, and Ethernet's
	}
	return strings.Contains(setting, "/") && value == c.port.Host().Value(settingFile("default", setting))
}

func (c capturer) captureSettings(link exec.Link, state *State) {
	host := c.port.Host()
	for _, setting := range keptSettings {
		if value := host.Value(settingFile(link.Name, setting)); value != "" && !c.isUsual(setting, value) {
			if state.Settings == nil {
				state.Settings = map[string]string{}
			}
			state.Settings[setting] = value
		}
	}
	for _, entry := range steps.Where(host.ARPEntries(link.Name), func(e probe.ARPEntry) bool { return e.Permanent }) {
		state.lost = append(state.lost, text.F("the permanent neighbour %s on %s", entry.Address, link.Name))
	}
}

// restoreSettings leaves alone a setting that has been given another value since.
func (c ChildState) restoreSettings(now State) exec.Plan {
	var plan exec.Plan
	for _, setting := range keptSettings {
		if value := c.Settings[setting]; value != "" && now.Settings[setting] == "" {
			plan = append(plan, exec.Change{
				Title: text.F("restore %s on %s", setting, c.Name), Op: exec.SetAttribute{Path: settingFile(c.Name, setting), Value: value},
			})
		}
	}
	return plan
}
