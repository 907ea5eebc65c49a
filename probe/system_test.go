package probe

import (
	"net/netip"
	"testing"

	"ibwizard/exec"
)

const socketsWithTwoLogins = `  sl  local_address rem_address   st
   0: 00000000:0016 00000000:0000 0A
   1: 0507A8C0:0016 0907A8C0:C000 01
   2: 0100090A:0016 0200090A:C001 01
   3: 0100090A:0801 0200090A:C002 01
`

func underSudo(m *testMachine, environment string) {
	m.other[exec.ReadSelf].Self.PID = 30
	m.write("/proc/30/environ", "SUDO_USER=alice\x00")
	m.write("/proc/30/status", "Name:\tibwizard\nPPid:\t20\n")
	m.write("/proc/20/environ", "SSH_CONNECTION=192.168.7.9 49152 192.168.7.5 22\x00"+environment)
	m.write("/proc/net/tcp", socketsWithTwoLogins)
}

func TestConnectionIsFoundUnderSudoAndInTmux(t *testing.T) {
	own := Connection{netip.MustParseAddrPort("192.168.7.9:49152"), netip.MustParseAddrPort("192.168.7.5:22")}
	other := Connection{netip.MustParseAddrPort("10.9.0.2:49153"), netip.MustParseAddrPort("10.9.0.1:22")}
	for environment, want := range map[string][]Connection{"": {own}, "TMUX=/tmp/tmux-0/default\x00": {own, other}} {
		m := newMachine(t)
		underSudo(m, environment)
		equal(t, "connections with "+environment, m.host().Connections(), want)
	}
}

func TestMountsThroughAnInterface(t *testing.T) {
	m := newMachine(t)
	m.other[exec.ReadRoute] = exec.Response{Data: exec.Blob("ib0")}
	m.write("/proc/mounts", `/dev/sda1 / ext4 rw 0 0
nas:/export /mnt/my\040data nfs4 rw,clientaddr=10.0.0.1,addr=10.0.0.2 0 0
10.0.0.3@o2ib:/fs /lustre lustre rw 0 0
`)
	equal(t, "through ib0", m.host().MountsThrough([]string{"ib0"}), []string{"/mnt/my data", "/lustre"})
	equal(t, "through eth0", m.host().MountsThrough([]string{"eth0"}), nil)
}

func TestOpenSMsPortIsReadInEverySpelling(t *testing.T) {
	for _, argv := range [][]string{{"-g", "0x2c9"}, {"-g0x2c9"}, {"--guid", "0x00000000000002C9"}, {"-B", "--guid=2c9"}} {
		m := newMachine(t)
		process := exec.Process{PID: 5, Argv: append([]string{"opensm"}, argv...), Cgroup: "0::/system.slice/opensm@a.service"}
		m.other[exec.ReadProcesses] = exec.Response{Processes: []exec.Process{process}}
		found, err := m.host().OpenSMs()
		must(t, err)
		equal(t, exec.Quote(argv...), found, []OpenSM{{PID: 5, GUID: 0x2c9, Unit: "opensm@a.service"}})
	}
}

func TestBlacklistedModule(t *testing.T) {
	m := newMachine(t)
	const file = "/etc/modprobe.d/local.conf"
	m.write(file, "# blacklist mlx4_ib\nblacklist mlx4-ib\nblacklist mlx4_ib_other\ninstall mlx4_ib /bin/false\n")
	equal(t, "lines", m.host().Blacklisted("mlx4_ib"), []Line{{file, 2, "blacklist mlx4-ib"}, {file, 4, "install mlx4_ib /bin/false"}})
}

func TestRoCEAddresses(t *testing.T) {
	m := newMachine(t)
	_, device := m.connectX3()
	m.set(device+"/ports/1", "link_layer=Ethernet", "gids/0=fe80:0000:0000:0000:0000:0000:0000:0000",
		"gids/1=0000:0000:0000:0000:0000:0000:0000:0000", "gids/3=0000:0000:0000:0000:0000:ffff:0a09:0001",
		"gid_attrs/types/3=RoCE v2", "gid_attrs/ndevs/3=eth2")
	equal(t, "GIDs", m.host().Ports()[0].GIDs(), []GID{{3, netip.MustParseAddr("10.9.0.1"), 2, "eth2"}})
}

func TestCountersAreJudgedByTheirRise(t *testing.T) {
	before := Counters{"steady": 5, "rising": 1, "reset": 9}
	equal(t, "rise", Counters{"steady": 5, "rising": 4, "reset": 0, "new": 7}.Since(before), Counters{"rising": 3})
}

func TestEachKeepsOrderAndPassesAPanicOn(t *testing.T) {
	equal(t, "results", Each([]int{1, 2, 3}, func(n int) int { return -n }), []int{-1, -2, -3})
	defer func() { equal(t, "panic", recover().(*exec.Panic).Value, any("broken")) }()
	Each([]int{1}, func(int) int { panic("broken") })
}
