package probe

import (
	"net/netip"
	"testing"

	"ibwizard/exec"
	"ibwizard/exec/exectest/check"
	"ibwizard/probe/probetest"
)

func TestConnectionIsFoundUnderSudoAndInTmux(t *testing.T) {
	own := Connection{netip.MustParseAddrPort("192.168.7.9:49152"), netip.MustParseAddrPort("192.168.7.5:22")}
	other := Connection{netip.MustParseAddrPort("10.9.0.2:49153"), netip.MustParseAddrPort("10.9.0.1:22")}
	for environment, want := range map[string][]Connection{"": {own}, "TMUX=/tmp/tmux-0/default\x00": {own, other}} {
		m := probetest.NewMachine(t)
		m.UnderSudo(environment)
		check.Equal(t, "connections with "+environment, NewHost(m.View()).Connections(), want)
	}
}

func TestMountsThroughAnInterface(t *testing.T) {
	m := probetest.NewMachine(t)
	m.Other[exec.ReadRoute] = exec.Response{Data: exec.Blob("ib0")}
	m.Write("/proc/mounts", `/dev/sda1 / ext4 rw 0 0
nas:/export /mnt/my\040data nfs4 rw,clientaddr=10.0.0.1,addr=10.0.0.2 0 0
10.0.0.3@o2ib:/fs /lustre lustre rw 0 0
`)
	check.Equal(t, "through ib0", NewHost(m.View()).MountsThrough([]string{"ib0"}), []string{"/mnt/my data", "/lustre"})
	check.Equal(t, "through eth0", NewHost(m.View()).MountsThrough([]string{"eth0"}), nil)
}

func TestOpenSMsPortIsReadInEverySpelling(t *testing.T) {
	for _, argv := range [][]string{{"-g", "0x2c9"}, {"-g0x2c9"}, {"--guid", "0x00000000000002C9"}, {"-B", "--guid=2c9"}} {
		m := probetest.NewMachine(t)
		process := exec.Process{PID: 5, Argv: append([]string{"opensm"}, argv...), Cgroup: "0::/system.slice/opensm@a.service"}
		m.Other[exec.ReadProcesses] = exec.Response{Processes: []exec.Process{process}}
		found, err := NewHost(m.View()).OpenSMs()
		check.Must(t, err)
		check.Equal(t, exec.Quote(argv...), found, []OpenSM{{PID: 5, GUID: 0x2c9, Unit: "opensm@a.service"}})
	}
}

func TestBlacklistedModule(t *testing.T) {
	m := probetest.NewMachine(t)
	const file = "/etc/modprobe.d/local.conf"
	m.Write(file, "# blacklist mlx4_ib\nblacklist mlx4-ib\nblacklist mlx4_ib_other\ninstall mlx4_ib /bin/false\n")
	check.Equal(t, "lines", NewHost(m.View()).Blacklisted("mlx4_ib"), []Line{{file, 2, "blacklist mlx4-ib"}, {file, 4, "install mlx4_ib /bin/false"}})
}

func TestRoCEAddresses(t *testing.T) {
	m := probetest.NewMachine(t)
	_, device := m.ConnectX3()
	m.Set(device+"/ports/1", "link_layer=Ethernet", "gids/0=fe80:0000:0000:0000:0000:0000:0000:0000",
		"gids/1=0000:0000:0000:0000:0000:0000:0000:0000", "gids/3=0000:0000:0000:0000:0000:ffff:0a09:0001",
		"gid_attrs/types/3=RoCE v2", "gid_attrs/ndevs/3=eth2")
	check.Equal(t, "GIDs", NewHost(m.View()).Ports()[0].GIDs(), []GID{{3, netip.MustParseAddr("10.9.0.1"), 2, "eth2"}})
}

func TestCountersAreJudgedByTheirRise(t *testing.T) {
	before := Counters{"steady": 5, "rising": 1, "reset": 9}
	check.Equal(t, "rise", Counters{"steady": 5, "rising": 4, "reset": 0, "new": 7}.Since(before), Counters{"rising": 3})
}

func TestEachKeepsOrderAndPassesAPanicOn(t *testing.T) {
	check.Equal(t, "results", Each([]int{1, 2, 3}, func(n int) int { return -n }), []int{-1, -2, -3})
	defer func() { check.Equal(t, "panic", recover().(*exec.Panic).Value, any("broken")) }()
	Each([]int{1}, func(int) int { panic("broken") })
}
