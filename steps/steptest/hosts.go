package steptest

import (
	"strings"

	"ibwizard/fixtures"
)

// FirstPort and FirstCard name the first port of the fixtures, and its card in sysfs. ConnectX5 is a PCI id.
const (
	FirstPort = "11:00.0/1"
	FirstCard = "/sys/devices/pci0000:10/0000:10:00.0/0000:11:00.0"
	ConnectX5 = 0x1017
)

// Near is a host's first port.
func Near(h *fixtures.Host) *fixtures.Port { return h.Cards[0].Ports[0] }

// Bare has two cabled InfiniBand cards, and no package.
func Bare() *fixtures.Host {
	h := fixtures.NewHost()
	fixtures.Connect(h.AddCard(0x11, "ib").Ports[0], h.AddCard(0x62, "ib").Ports[0], "FDR")
	return h
}

// Ethernet has every package, and an Ethernet link that is up.
func Ethernet() *fixtures.Host {
	h := fixtures.Fresh().Equip()
	Near(h).Up, Near(h).Far.Up = true, true
	return h
}

// EquippedPair is two cabled hosts with every package. No subnet manager runs yet.
func EquippedPair(mode, peerMode string) (here, peer *fixtures.Host) {
	here, peer = fixtures.Pair(mode, peerMode)
	here.Equip()
	peer.Equip()
	Near(here).Up, Near(peer).Up = mode == "eth", peerMode == "eth"
	return here, peer
}

// Addressed has 10.9.0.1 on its first port.
func Addressed(t Tester) *fixtures.Host {
	h := fixtures.Healthy()
	On(t, h).Run("ip", "address="+FirstPort+"=10.9.0.1/24").Exits(0)
	return h
}

// AddressedPair is EquippedPair, set up with 10.9.0.1 and 10.9.0.2.
func AddressedPair(t Tester, mode string) (here, peer *fixtures.Host) {
	here, peer = EquippedPair(mode, mode)
	On(t, here, peer).Apply("address=10.9.0.1/24").Exits(0)
	return here, peer
}

// Login is the environment of an SSH session that came in over the first port of Addressed.
const Login = "SSH_CONNECTION=10.9.0.2 50000 10.9.0.1 22\x00"

// LoggedIn is Addressed, with the user connected over that address.
func LoggedIn(t Tester) *fixtures.Host {
	h := Addressed(t)
	h.Write("/proc/100/environ", Login)
	return h
}

// LivedIn has what people add to a port by hand.
func LivedIn(t Tester) *fixtures.Host {
	h := Addressed(t)
	h.IP("link add link ibp17s0 name stor0 type ipoib pkey 0x8005", "route add 10.20.0.0/16 dev ibp17s0 metric 50")
	h.Write("/sys/devices/system/cpu/cpufreq/policy0/scaling_governor", "powersave\n")
	return h
}

// Managed gives a healthy host one network manager, by the marks that it leaves.
func Managed(programs, unit, file string) *fixtures.Host {
	h := fixtures.Healthy()
	delete(h.Files, "/usr/bin/ifup")
	h.Provide(strings.Fields(programs)...)
	h.Write(file, "")
	switch {
	case unit == "wickedd.service":
		h.Enable("wicked.service")
	case strings.HasSuffix(file, "/ifup-ib"):
		h.Enable("network.service")
	}
	if unit != "" {
		h.Enable(unit)
	}
	return h
}
