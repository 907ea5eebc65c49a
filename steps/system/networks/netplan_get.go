package networks

import (
	"regexp"
	"slices"
	"strings"

	"ibwizard/exec"
	"ibwizard/probe"
	merged "ibwizard/probe/netplan"
)

const netplanDir = "/etc/netplan"

// netplanDirs has first the folder whose files hide their namesakes.
var netplanDirs = []string{"/run/netplan", netplanDir, "/lib/netplan"}

// netplanConfig is netplan's answer, or why there is none.
type netplanConfig struct {
	merged.Config
	err error
}

func askNetplan(host *probe.Host) netplanConfig {
	return probe.Fact(host, "netplan", func() netplanConfig {
		if _, err := host.Program("netplan"); exec.Missing(err) {
			return netplanConfig{}
		}
		// Starting netplan takes long.
		if files, err := layeredFiles(host, ".yaml", netplanDirs...); err != nil || len(files) == 0 {
			return netplanConfig{err: err}
		}
		config, err := merged.Parse(host.Query(exec.Run("netplan", "get")))
		return netplanConfig{config, err}
	})
}

func generatedFile(id string) string { return networkdRuntimeDir + "/10-netplan-" + id + ".network" }

// units are the files that netplan's generator will write for networkd.
func (c netplanConfig) units(host *probe.Host) []*networkUnit {
	var units []*networkUnit
	for _, definition := range c.Definitions {
		// Some releases of `netplan get` do not show a renderer that is set for a whole section.
		if definition.Value("renderer") == "NetworkManager" || host.Exists(volatileProfiles+"netplan-"+definition.ID+".nmconnection") {
			continue
		}
		unit := generatedUnit(definition)
		for _, master := range c.Definitions {
			if slices.Contains(master.Values["interfaces"], definition.ID) {
				unit.settings = append(unit.settings, setting{section: "Network", key: "Bond", value: master.ID})
			}
		}
		units = append(units, unit)
	}
	return units
}

// generatedUnit translates as netplan does. In place of a line, each setting has the word by which netplanLine finds it.
func generatedUnit(n merged.Definition) *networkUnit {
	unit := &networkUnit{file: generatedFile(n.ID), netplanID: n.ID}
	add := func(section, key, value, word string) {
		if value != "" {
			unit.settings = append(unit.settings, setting{section, key, value, probe.Line{Text: word}})
		}
	}
	if name := n.Value("match.name"); name != "" { // the interface may not have been renamed yet
		add("Match", "Name", strings.TrimSpace(name+" "+n.Value("set-name")), "match")
	}
	add("Match", "PermanentMACAddress", n.Value("match.macaddress"), "match")
	add("Match", "Driver", n.Value("match.driver"), "match")
	if len(unit.settings) == 0 {
		add("Match", "Name", n.ID, "")
	}
	for _, address := range n.Values["addresses"] {
		add("Network", "Address", address, address)
	}
	add("Network", "DHCP", when(meansYes(n.Value("dhcp4")) || meansYes(n.Value("dhcp6")), "yes"), "dhcp4")
	add("Link", "MTUBytes", n.Value("mtu"), "mtu")
	add("Link", "ActivationPolicy", strings.Replace(n.Value("activation-mode"), "off", "always-down", 1), "activation-mode")
	return unit
}

// netplanSource finds where an ID is first defined. It reads only that line, so a probe may ask.
func netplanSource(host *probe.Host, id string) string {
	heading := regexp.MustCompile(`^\s+["']?` + regexp.QuoteMeta(id) + `["']?:\s*(\{\s*\})?\s*(#.*)?$`)
	files, _ := layeredFiles(host, ".yaml", netplanDirs...)
	for _, file := range files {
		if found, _ := matchingLines(host, file, heading); len(found) > 0 {
			return placeOf(found[0])
		}
	}
	return netplanDir
}
