package networks

import (
	"strings"

	"ibwizard/exec"
	"ibwizard/exec/text"
	"ibwizard/probe"
	"ibwizard/steps/system/configfile"
	"ibwizard/steps/system/services"
)

// netplan renders to networkd here. Where it renders to NetworkManager, that manager takes the interface itself.
type netplan struct{ networkd }

func (netplan) Name() string { return "netplan" }

func (netplan) Present(host *probe.Host) bool {
	return host.Has("netplan") && host.Exists("/etc/netplan")
}

func (netplan) Claims(host *probe.Host, link *exec.Link) bool {
	return strings.Contains(networkFile(host, link), "-netplan-")
}

func (netplan) ConfigFiles(*probe.Host) []string { return []string{"/etc/netplan/*.yaml"} }

func (netplan) ChildName(string, uint16) string { return "" }

// Files leaves out infiniband-mode: networkd ignores it, and before 0.105 it breaks the whole configuration.
func (netplan) Files(c Config) ([]configfile.File, error) {
	return append(modeRule(c), configfile.File{Path: "/etc/netplan/90-ibwizard-" + c.Name() + ".yaml", Private: true, Content: lines(
		"network:", "  version: 2", "  ethernets:", "    "+c.Name()+":", "      renderer: networkd",
		`      addresses: ["`+c.Address.String()+`"]`, "      optional: true", mtuLine("      mtu: ", c.MTU))}), nil
}

// Reload avoids `netplan apply`, which takes every other interface's addresses away for a moment.
func (m netplan) Reload(host *probe.Host) exec.Plan {
	plan := exec.Do(text.T("let netplan write networkd's files"), "netplan", "generate")
	if !m.networkd.Present(host) {
		return append(plan, services.Systemctl("start", "systemd-networkd.service")...)
	}
	return append(plan, m.networkd.Reload(host)...)
}
