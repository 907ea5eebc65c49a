package ip_test

import (
	"testing"

	"ibwizard/fixtures"
	"ibwizard/steps/steptest"
)

func TestWhatTheKernelWouldRejectIsRefusedFirst(t *testing.T) {
	const six = "address=" + steptest.FirstPort + "=fd00::1/64"
	type limit struct {
		prepare func(*fixtures.Host)
		cause   string
		answers []string
	}
	showing := func(file, value string) func(*fixtures.Host) {
		return func(h *fixtures.Host) { h.Write(file, value+"\n") }
	}
	steptest.Each(t, map[string]limit{
		"IPv6 with a small MTU": {func(*fixtures.Host) {}, "at least 1280", []string{six, "mtu=1000"}},
		"IPv6 on a small MTU":   {func(h *fixtures.Host) { steptest.Near(h).MTU = 1000 }, "has MTU 1000", []string{six}},
		"a small MTU under a person's IPv6": {func(h *fixtures.Host) { steptest.AddByHand(h, "fd00::9/64") }, "would remove fd00::9/64",
			[]string{oldAddress, "mtu=1000"}},
		"no IPv6 in the kernel": {showing("/proc/sys/net/ipv4/ip_forward", "0"), "without IPv6", []string{six}},
		"IPv6 switched off":     {showing("/proc/sys/net/ipv6/conf/ibp17s0/disable_ipv6", "1"), "switched off", []string{six}},
		"IPv6 switched off for a new child": {showing("/proc/sys/net/ipv6/conf/default/disable_ipv6", "1"), "switched off",
			[]string{six, "pkey=2"}},
		"more than the port carries": {showing(steptest.FirstCard+"/mlx4_port1_mtu", "2048"), "allows 2044", []string{oldAddress, "mtu=4092"}},
		"more than the driver takes": {func(h *fixtures.Host) { h.Reply("^ip -details link show", 0, "minmtu 68 maxmtu 4092 \n") },
			"allows 4092", []string{oldAddress, "mtu=9000", "ipoib-mode=connected"}},
	}, func(t *testing.T, c limit) {
		h := fixtures.Healthy()
		c.prepare(h)
		steptest.On(t, h).Run("ip", c.answers...).Refuses("bad-input").Says(c.cause)
	})
}

func TestASmallMTUMayFollowOurOwnIPv6Address(t *testing.T) {
	h := fixtures.Healthy()
	steptest.On(t, h).Run("ip", "address="+steptest.FirstPort+"=fd00::1/64", "mtu=1280").Exits(0)
	steptest.On(t, h).Run("ip", oldAddress, "mtu=1000").Exits(0).Leaves(h, "[10.9.0.1/24]")
}
