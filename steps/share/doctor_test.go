package share_test

import (
	"net/netip"
	"strings"
	"testing"

	"ibwizard/fixtures"
	"ibwizard/steps"
	"ibwizard/steps/steptest"
)

func nvme(h *fixtures.Host, transport, address, state string) {
	for name, value := range map[string]string{"transport": transport, "state": state, "address": "traddr=" + address + ",trsvcid=4420"} {
		h.Write("/sys/class/nvme/nvme1/"+name, value+"\n")
	}
}

func mounted(proto, address string) func(h *fixtures.Host) {
	return func(h *fixtures.Host) {
		h.Write("/proc/mounts", "/dev/sda1 / ext4 rw 0 0\nnas:/x /mnt/a\\040b nfs4 rw,vers=4.2,proto="+proto+",addr="+address+" 0 0\n")
	}
}

func inTable(line string) func(h *fixtures.Host) {
	return func(h *fixtures.Host) { h.Write("/etc/fstab", "# old:/x /mnt/y nfs rdma\n"+line+"\n") }
}

func TestTheDoctorLooksAtWhatUsesTheLink(t *testing.T) {
	type scene struct {
		prepare func(*fixtures.Host)
		// alone is the finding without a peer, as "severity code: words". paired is that with one, where it differs.
		alone, paired string
	}
	steptest.Each(t, map[string]scene{
		"TCP over the link":   {mounted("tcp", "10.9.0.2"), "info nfs-over-tcp: /mnt/a b runs over TCP", "same"},
		"TCP to another host": {mounted("tcp", "10.0.2.99"), "", ""},
		"TCP to the peer's other address": {func(h *fixtures.Host) {
			peer, _ := h.Reach("peer")
			peer.(*fixtures.Host).Other[0].Addresses[0].Prefix = netip.MustParsePrefix("10.0.2.16/24")
			mounted("tcp", "10.0.2.16")(h)
		}, "", "info nfs-over-tcp: 11:00.0/1 could carry it"},
		"RDMA to a server that has stopped": {mounted("rdma", "10.9.0.2"), "", "warning nfs-rdma-unavailable: does not listen"},
		"RDMA to the wrong address":         {inTable("10.0.2.99:/x /mnt/x nfs rdma,port=20049 0 0"), "warning nfs-rdma-unavailable: through mgmt0", "same"},
		"RDMA when asked":                   {inTable("10.0.2.99:/x /mnt/x nfs rdma,noauto 0 0"), "", ""},
		"RDMA without the module": {func(h *fixtures.Host) {
			inTable("nas:/x\t/mnt/x\tnfs4\tproto=rdma")(h)
			h.Reply("^modinfo -n rpcrdma", 1, "modinfo: ERROR: Module rpcrdma not found.\n")
		}, "warning nfs-rdma-unavailable: no rpcrdma module", "same"},
		"RDMA asked, TCP given": {func(h *fixtures.Host) {
			inTable(`10.9.0.2:/x /mnt/a\040b nfs proto=rdma`)(h)
			mounted("tcp", "10.9.0.2")(h)
		}, "warning nfs-rdma-unavailable: /etc/fstab:2 asks for RDMA", "same"},
		"NVMe over TCP":  {func(h *fixtures.Host) { nvme(h, "tcp", "10.9.0.2", "live") }, "info nvme-over-tcp: nvme1 runs over TCP", "same"},
		"NVMe over RDMA": {func(h *fixtures.Host) { nvme(h, "rdma", "10.9.0.2", "live") }, "", ""},
		"a local disk":   {func(h *fixtures.Host) { nvme(h, "pcie", "", "resetting") }, "", ""},
		"NVMe without a target": {func(h *fixtures.Host) { nvme(h, "rdma", "10.9.0.2", "connecting") },
			"warning nvme-rdma-unavailable: does not listen", "same"},
	}, func(t *testing.T, s scene) {
		here, peer := steptest.AddressedPair(t, "ib")
		s.prepare(here)
		for i, want := range []string{s.alone, strings.Replace(s.paired, "same", s.alone, 1)} {
			o := steptest.On(t, []*fixtures.Host{here, peer}[:i+1]...).Doctor().Exits(0)
			found := steps.Where(o.Findings(), func(f steps.Finding) bool { return f.Step == "share" })
			kind, words, _ := strings.Cut(want, ": ")
			matches := len(found) == 1 && string(found[0].Severity)+" "+found[0].Kind.Code == kind && strings.Contains(found[0].Summary, words)
			o.Want(matches || (want == "" && len(found) == 0), "%q", want)
		}
	})
}
