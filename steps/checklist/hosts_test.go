package checklist_test

import (
	"fmt"
	"io/fs"
	"strings"

	"ibwizard/fixtures"
)

const (
	firstPort = "11:00.0/1"
	firstCard = "/sys/devices/pci0000:10/0000:10:00.0/0000:11:00.0"
	connectX5 = 0x1017
)

func near(h *fixtures.Host) *fixtures.Port { return h.Cards[0].Ports[0] }

func unplug(h *fixtures.Host) { near(h).Far.Far, near(h).Far = nil, nil }

// modern turns a host's cards into ConnectX-5.
func modern(h *fixtures.Host) *fixtures.Host {
	for _, card := range h.Cards {
		card.Become(connectX5, "16.35.2000")
	}
	return h
}

// ethernet has every package, and an Ethernet link that is up.
func ethernet() *fixtures.Host {
	h := fixtures.Fresh().Equip()
	near(h).Up, near(h).Far.Up = true, true
	return h
}

func equippedPair(mode, peerMode string) (here, peer *fixtures.Host) {
	here, peer = fixtures.Pair(mode, peerMode)
	here.Equip()
	peer.Equip()
	near(here).Up, near(peer).Up = mode == "eth", peerMode == "eth"
	return here, peer
}

// runs gives a host another system, with that system's package manager alone.
func runs(h *fixtures.Host, id, like, version, manager string) *fixtures.Host {
	h.Write("/etc/os-release", fmt.Sprintf("NAME=%s\nID=%[1]s\nID_LIKE=%q\nVERSION_ID=%q\n", id, like, version))
	delete(h.Files, "/usr/bin/apt-get")
	h.Provide(manager)
	h.Reply("^systemctl show", 0, "WantedBy=multi-user.target\nActiveState=active\n")
	return h
}

// withOFED adds NVIDIA's driver stack, in working order.
func withOFED(h *fixtures.Host, said string) *fixtures.Host {
	h.Provide("ofed_info")
	h.Files["/etc/init.d/openibd"] = fixtures.File{Mode: 0o755}
	h.Write("/lib/systemd/system/openibd.service", "")
	h.Files["/etc/systemd/system/multi-user.target.wants/openibd.service"] = fixtures.File{Target: "/lib/systemd/system/openibd.service"}
	h.Modules["mlx_compat"] = true
	h.Reply("^ofed_info -s", 0, said+":\n")
	h.Reply("^modinfo -n ib_core", 0, "/lib/modules/6.1.0-59-amd64/updates/dkms/ib_core.ko\n")
	return h
}

// withMFT swaps mstflint for NVIDIA's tools.
func withMFT(h *fixtures.Host, version string) *fixtures.Host {
	h.Purge("mstflint")
	h.Provide("flint", "mlxconfig", "mst")
	h.Reply("^mlxconfig --version", 0, "mlxconfig, mft "+version+", built on Jan 01 2024, 12:00:00. Git SHA Hash: N/A\n")
	return h
}

func withMstflint(h *fixtures.Host, version string) *fixtures.Host {
	h.Reply("^mstconfig --version", 0, "mstconfig, mstflint "+version+", Git SHA Hash: N/A\n")
	return h
}

func folder() fixtures.File { return fixtures.File{Mode: fs.ModeDir} }

// started lists the commands, of probes and of plans, that hold a text.
func started(h *fixtures.Host, text string) []string {
	var lines []string
	for _, line := range h.Started {
		if strings.Contains(line, text) {
			lines = append(lines, line)
		}
	}
	return lines
}
