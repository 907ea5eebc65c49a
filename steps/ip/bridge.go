package ip

import (
	"regexp"
	"slices"
	"strings"

	"ibwizard/probe"
	"ibwizard/steps"
)

var bridgePorts = regexp.MustCompile(`^\s*bridge[-_]ports\s`)

// judgeBridge reads ifupdown's files, which Proxmox uses too: the kernel shows no trace of a bridge port that it has refused.
func judgeBridge(port *probe.Port, result *steps.Result) {
	if port.Layer != probe.InfiniBand {
		return
	}
	for _, line := range port.Host().Grep(bridgePorts, "/etc/network/interfaces", "/etc/network/interfaces.d/*") {
		if slices.Contains(strings.Fields(line.Text), port.Netdev) {
			result.Find(bridged.OnPort(port, "%s is InfiniBand, and cannot be part of a bridge", port.Netdev).Saw("%s", line))
		}
	}
}
