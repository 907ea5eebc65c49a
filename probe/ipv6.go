package probe

const ipv6Settings = "/proc/sys/net/ipv6"

// LacksIPv6 is true only where the kernel is known to run without it.
func (h *Host) LacksIPv6() bool { return h.Exists("/proc/sys/net/ipv4") && h.Lacks(ipv6Settings) }

// IPv6Disabled reads the switch of an interface, of "all" or of "default".
func (h *Host) IPv6Disabled(name string) bool {
	return h.Value(ipv6Settings, "conf", name, "disable_ipv6") == "1"
}
