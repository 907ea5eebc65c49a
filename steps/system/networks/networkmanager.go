package networks

import (
	"crypto/sha256"
	"fmt"
	"strings"
	"time"

	"ibwizard/exec"
	"ibwizard/exec/text"
	"ibwizard/probe"
	"ibwizard/steps/system/configfile"
	"ibwizard/steps/system/links"
	"ibwizard/steps/system/services"
)

const keyfileDir = "/etc/NetworkManager/system-connections/"

type networkManager struct{}

func (networkManager) Name() string { return "networkmanager" }

func (networkManager) Present(host *probe.Host) bool {
	return host.Has("nmcli") && (services.UnitActive(host, "NetworkManager.service") || host.Exists("/run/NetworkManager/devices"))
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

func (networkManager) Files(c Config) ([]configfile.File, error) {
	files := []configfile.File{keyfile(c)}
	if c.PKey != 0 {
		parent := keyfile(Config{Port: c.Port, Mode: links.Datagram})
		parent.IfAbsent = true
		files = append([]configfile.File{parent}, files...)
	}
	return files, nil
}

func keyfile(c Config) configfile.File {
	id := "ibwizard-" + c.Name()
	kind := "ethernet"
	if c.Mode != "" {
		kind = "infiniband"
	}
	addressing := func(applies bool, otherwise string) string {
		if applies {
			return "method=manual\naddress1=" + c.Address.String() + "\nnever-default=true"
		}
		return "method=" + otherwise
	}
	return configfile.File{Path: keyfileDir + id + ".nmconnection", Private: true, Content: lines(
		"[connection]", "id="+id, "uuid="+stableUUID(id), "type="+kind, "interface-name="+c.Name(), "autoconnect-priority=100",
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
	up := func(name string) exec.Change {
		command := exec.Run("nmcli", "--wait", "60", "connection", "up", "id", "ibwizard-"+name).Within(90 * time.Second)
		return exec.Change{Title: text.F("bring %s up", name), Op: command, Cuts: []string{name}}
	}
	if c.PKey != 0 && len(c.Port.Link().Prefixes()) == 0 {
		return exec.Plan{up(c.Port.Netdev), up(c.Name())}
	}
	return exec.Plan{up(c.Name())}
}
