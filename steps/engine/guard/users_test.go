package guard_test

import (
	"context"
	"encoding/json"
	"strings"
	"testing"

	"ibwizard/exec"
	"ibwizard/exec/bundle"
	"ibwizard/fixtures"
	"ibwizard/steps"
	"ibwizard/steps/checklist"
	"ibwizard/steps/engine"
	"ibwizard/steps/steptest"
	"ibwizard/tui/plain"
)

// hypervisor has its first port in the Linux bridge vmbr0.
func hypervisor() *fixtures.Host {
	h := steptest.Ethernet()
	steptest.Near(h).Master = "vmbr0"
	h.Other = append(h.Other, addressed("vmbr0", "bridge", "10.9.0.1/24"), exec.Link{Name: "vmbr1", Kind: "bridge"},
		exec.Link{Name: "fwbr100i0", Kind: "bridge"}, exec.Link{Name: "tap100i0", Kind: "tuntap", Master: "fwbr100i0"},
		exec.Link{Name: "veth101i0", Kind: "veth", Master: "vmbr0"}, exec.Link{Name: "tap102i0", Kind: "tuntap", Master: "vmbr1"},
		exec.Link{Name: "vnet3", Kind: "tuntap", Master: "vmbr0"}, exec.Link{Name: "vethab12", Kind: "veth", Master: "vmbr0"})
	addVethPair(h, exec.Link{Name: "fwpr100p0", Master: "vmbr0"}, exec.Link{Name: "fwln100i0", Master: "fwbr100i0"})
	h.Write("/etc/pve/qemu-server/100.conf", "cipassword: SECRET\nname: web\n\n[snapshot]\nname: old\n")
	h.Write("/etc/pve/lxc/101.conf", "hostname: dns\n")
	h.Write("/run/libvirt/qemu/mail.xml", "  <graphics passwd='SECRET'>\n  <target dev='vnet3'/>\n")
	h.Write("/etc/pve/ceph.conf", "[global]\n\tkey = SECRET\n\tcluster_network = 10.3.0.0/24, 10.9.0.1/24\n\tpublic network = 10.0.2.0/24\n")
	return h
}

func TestAPlanNamesTheGuestsAndCephNetworksThatItInterrupts(t *testing.T) {
	for _, flags := range [][]string{{"link-type=ib", "dry-run"}, {"link-type=ib"}} {
		steptest.On(t, hypervisor()).Run("linktype", flags...).
			Says("VM 100 (web)", "container 101 (dns)", "VM mail", "the guest behind vethab12", "Ceph's cluster network 10.9.0.0/24").
			NeverSays("VM 102", "public network", "10.3.0.0", "fwpr", "fwln", "fwbr")
	}
}

func withRDMAUsers(h *fixtures.Host) *fixtures.Host {
	h.RDMA = []exec.RDMAResource{
		{Device: "ibp17s0", Port: 1, Name: "ib_core"}, {Device: "ibp17s0", Port: 1, Name: "rdma_cm"},
		{Device: "ibp17s0", Port: 1, PID: 4242, Name: "mpi_job"}, {Device: "ibp98s0", Port: 1, PID: 4243, Name: "elsewhere"},
		{Device: "ibp17s0", Port: 1, Name: "rpcrdma"}, {Device: "ibp17s0", Name: "nvmet_rdma", Listening: true},
	}
	return h
}

func TestAPlanNamesTheRDMAUsersThatItInterrupts(t *testing.T) {
	withoutIPoIB := fixtures.Healthy()
	delete(withoutIPoIB.Modules, "ib_ipoib")
	for _, h := range []*fixtures.Host{steptest.Addressed(t), withoutIPoIB} {
		steptest.On(t, withRDMAUsers(h)).Run("linktype", toEthernet, "port="+steptest.FirstPort, "dry-run").
			Says("the RDMA program mpi_job (pid 4242)", "NFS over RDMA").NeverSays("elsewhere", "ib_core", "rdma_cm", "NVMe")
	}
	steptest.On(t, withRDMAUsers(steptest.Addressed(t))).Run("ip", "address="+steptest.FirstPort+"=10.9.0.1/24", "mtu=1400", "dry-run").
		Says("This interrupts").NeverSays("mpi_job")
}

// A bundle holds what a survey reads, so these names need no redaction as long as only a plan reads them.
func TestOnlyAPlanReadsTheHostsUsersAndNeverASecret(t *testing.T) {
	h := joinCluster(withRDMAUsers(hypervisor()), corosyncConf, []string{"10.9.0.1"}, []string{"other-node"})
	h.Other = append(h.Other, exec.Link{Name: "ovs-system", Kind: "openvswitch"})
	read := func(config engine.Config, work func(context.Context, *engine.Engine)) string {
		recorder := &bundle.Recorder{Machine: h}
		config.Steps, config.UI = checklist.Steps(), &plain.UI{Out: new(strings.Builder)}
		e, err := engine.Open(t.Context(), config, []exec.Machine{recorder}, steps.Sheet{})
		if err != nil {
			t.Fatal(err)
		}
		work(t.Context(), e)
		var all strings.Builder
		for _, reading := range recorder.Recording().Reads {
			encoded, _ := json.Marshal(reading)
			all.WriteString(string(encoded) + string(reading.Response.Data))
		}
		return all.String()
	}
	steptest.On(t, h).Run("linktype", "speed=10G", "allow-cluster-cut").Succeeds("in the run")
	surveyed := read(engine.Config{Doctor: true}, func(ctx context.Context, e *engine.Engine) { e.FirstSurvey(ctx) })
	planned := read(engine.Config{DryRun: true}, func(ctx context.Context, e *engine.Engine) { _, _ = e.Undo(ctx, nil) })
	for _, source := range []string{"other-node", "name: web", "mail.xml", "cluster_network", "mpi_job", "ovs-vsctl"} {
		if strings.Contains(surveyed, source) || !strings.Contains(planned, source) {
			t.Errorf("want %q read for a plan, and not for a survey", source)
		}
	}
	if strings.Contains(planned, "SECRET") {
		t.Error("a secret was read")
	}
}
