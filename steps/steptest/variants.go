package steptest

import (
	"fmt"
	"net/netip"
	"strings"

	"ibwizard/fixtures"
)

// Unplug pulls the first port's cable.
func Unplug(h *fixtures.Host) { Near(h).PullCable() }

// Modern turns a host's cards into ConnectX-5.
func Modern(h *fixtures.Host) *fixtures.Host {
	for _, card := range h.Cards {
		card.Become(ConnectX5, "16.35.2000")
	}
	return h
}

// Runs gives a host another system, with that system's package manager alone.
func Runs(h *fixtures.Host, id, like, version, manager string) *fixtures.Host {
	h.Write("/etc/os-release", fmt.Sprintf("NAME=%s\nID=%[1]s\nID_LIKE=%q\nVERSION_ID=%q\n", id, like, version))
	delete(h.Files, "/usr/bin/apt-get")
	h.Provide(manager)
	h.Reply("^systemctl show", 0, "WantedBy=multi-user.target\nActiveState=active\n")
	return h
}

// WithOFED adds NVIDIA's driver stack, in working order.
func WithOFED(h *fixtures.Host, said string) *fixtures.Host {
	h.Provide("ofed_info")
	h.Files["/etc/init.d/openibd"] = fixtures.File{Mode: 0o755}
	h.Write("/lib/systemd/system/openibd.service", "")
	h.Files["/etc/systemd/system/multi-user.target.wants/openibd.service"] = fixtures.File{Target: "/lib/systemd/system/openibd.service"}
	h.Modules["mlx_compat"] = true
	h.Reply("^ofed_info -s", 0, said+":\n")
	h.Reply("^modinfo -n ib_core", 0, "/lib/modules/6.1.0-59-amd64/updates/dkms/ib_core.ko\n")
	return h
}

// WithMFT swaps mstflint for NVIDIA's tools.
func WithMFT(h *fixtures.Host, version string) *fixtures.Host {
	h.Purge("mstflint")
	h.Provide("flint", "mlxconfig", "mst")
	h.Reply("^mlxconfig --version", 0, "mlxconfig, mft "+version+", built on Jan 01 2024, 12:00:00. Git SHA Hash: N/A\n")
	return h
}

// WithMstflint gives mstflint another version.
func WithMstflint(h *fixtures.Host, version string) *fixtures.Host {
	h.Reply("^mstconfig --version", 0, "mstconfig, mstflint "+version+", Git SHA Hash: N/A\n")
	return h
}

// EditByHand replaces some text in a file, once.
func EditByHand(h *fixtures.Host, file, old, edited string) {
	h.Write(file, strings.Replace(h.Files[file].Content, old, edited, 1))
}

// AddByHand gives the first port an address that no file has.
func AddByHand(h *fixtures.Host, address string) {
	Near(h).Addresses = append(Near(h).Addresses, netip.MustParsePrefix(address))
}
