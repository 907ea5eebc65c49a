package checklist_test

import (
	"math"
	"path"
	"strings"
	"testing"

	"ibwizard/exec"
	"ibwizard/fixtures"
)

func TestVerdictNamesTheLowestLimitOnEitherHost(t *testing.T) {
	type link struct {
		cable       string
		width       int
		gbps        float64
		kind, words string
	}
	each(t, map[string]link{
		"full slot":          {"FDR", 8, 50, "pcie", "PCIe 3.0 x8 slot"},
		"peer's narrow slot": {"FDR", 4, 25, "pcie", "x4 slot of 62:00.0 on peer"},
		"slow cable":         {"QDR", 8, 31, "link", "40 Gb/s QDR"},
	}, func(t *testing.T, l link) {
		here, peer := equippedPair("ib", "ib")
		near(here).Cable, near(peer).Cable, peer.Cards[0].Width = l.cable, l.cable, l.width
		on(t, here, peer).run("opensm").exits(0)
		o := on(t, here, peer).run("bandwidth").exits(0)
		m := o.Measurements()[0]
		o.want(math.Abs(m.Gbps-l.gbps) < 2 && m.LimitedBy == l.kind && strings.Contains(m.Verdict, l.words) && !o.Changed, "%+v, not %+v", l, m)
	})
}

func TestEveryTestGivesAResult(t *testing.T) {
	names := map[string]string{}
	for _, name := range stepNamed(t, "bandwidth").Describe().Options[0].Values {
		names[name] = name
	}
	each(t, names, func(t *testing.T, name string) {
		here, peer := equippedPair("ib", "ib")
		on(t, here, peer).apply("address=auto").exits(0)
		o := on(t, here, peer).run("bandwidth", "test="+name).exits(0)
		o.want(len(o.Measurements()) > 0 && o.Measurements()[0].OK, "a result")
	})
}

func TestStatusKeepsAResultOnlyWhileItFits(t *testing.T) {
	h := fixtures.Healthy()
	on(t, h).run("bandwidth").exits(0)
	o := on(t, h).run("bandwidth")
	o.want(o.Measurements()[0].Previous != nil, "the last result beside the new one")
	o = on(t, h).status()
	o.want(len(o.Measurements()) == 1, "the last result")
	h.Cards[0].Width = 4
	o = on(t, h).status()
	o.want(len(o.Measurements()) == 0, "no result from another slot")
}

func TestSweepJudgesOnlyItsLargestSize(t *testing.T) {
	o := on(t, fixtures.Healthy()).run("bandwidth", "sweep").exits(0).blames()
	o.want(len(o.Measurements()) > 10, "a result for each size")
}

func TestMatrixTestsOnlyPortsThatReachEachOther(t *testing.T) {
	here, peer := equippedPair("ib", "ib")
	fixtures.Connect(here.Cards[0].Ports[1], peer.Cards[0].Ports[1], "QDR")
	on(t, here, peer).run("opensm").exits(0)
	o := on(t, here, peer).run("bandwidth", "matrix").exits(0)
	o.want(len(o.Measurements()) >= 2, "a result for each cable")
	for _, m := range o.Measurements() {
		o.want(m.OK && path.Base(m.From.Port) == path.Base(m.To.Port), "the ends of one cable, not %+v", m)
	}
}

func TestConnectPrintsTheFarEndsCommand(t *testing.T) {
	here, _ := equippedPair("ib", "ib")
	on(t, here).run("opensm").exits(0)
	on(t, here).run("bandwidth", "connect=far.example", "dry-run").says("ib_write_bw -d ibp98s0 -i 1 -p 18515", "--report_gbits far.example")
}

// client matches the end that names its server last.
const client = "^ib_write_bw .* --report_gbits ."

func TestEachFailureOfPerftestBecomesACause(t *testing.T) {
	each(t, map[string][3]string{
		"locked memory": {"Couldn't allocate MR\nfailed to create mr\n", "memlock-low", "limit is 8 MiB"},
		"firewall":      {"Couldn't connect to 127.0.0.1:18515\nUnable to open file descriptor for socket connection\n", "test-port-blocked", "18515"},
		"no device":     {" Did not detect devices \n If device exists, check if driver is up\n", "test-failed", "finds no RDMA device"},
		"wrong device":  {" IB device mlx4_9 not found\n", "test-failed", "finds no RDMA device"},
		"old version":   {" Current version is not compatible with versions older than 5.70\n", "test-failed", "perftest versions"},
		"port down":     {" Port number 1 state is Down\n Couldn't set the link layer\n", "test-failed", "not Active"},
		"port in use":   {"Couldn't listen to port 18515\n", "test-failed", "--tcp-port"},
		"empty GID":     {"Failed to modify QP 218 to RTR\n Unable to Connect the HCA's through the link\n", "test-failed", "no RoCE address in common"},
		"other options": {" Completion with error at client\n Failed status 10: wr_id 0 syndrom 0x88\n", "test-failed", "different tests, options"},
		"other test":    {" Completion with error at client\n Failed status 9: wr_id 0 syndrom 0x8a\n", "test-failed", "different tests, options"},
		"no path":       {" Completion with error at client\n Failed status 12: wr_id 0 syndrom 0x81\n", "test-failed", "do not reach each other"},
		"unheard of":    {"Segmentation fault\n", "test-failed", "Segmentation fault"},
	}, func(t *testing.T, c [3]string) {
		h := fixtures.Healthy()
		h.Write("/proc/self/limits", "Max locked memory         8388608              8388608              bytes\n")
		h.Reply(client, 1, c[0])
		on(t, h).run("bandwidth").exits(1).blames(c[1]).says(c[2])
	})
}

func TestCablePulledInMidRun(t *testing.T) {
	h := fixtures.Healthy()
	h.Commands["ib_read_bw"] = func([]string) exec.Output {
		h.Apply(t.Context(), exec.SetAttribute{Path: firstCard + "/infiniband/ibp17s0/ports/1/state", Value: "1: DOWN"}, exec.Discard)
		h.Apply(t.Context(), exec.SetAttribute{Path: firstCard + "/infiniband/ibp17s0/ports/1/phys_state", Value: "2: Polling"}, exec.Discard)
		return exec.Output{Text: " Completion with error at client\n Failed status 12: wr_id 0 syndrom 0x81\n", Exit: 1}
	}
	on(t, h).run("bandwidth", "test=read_bw").exits(1).says("error test-link-lost", "11:00.0/1 went down")
}

func TestResultWhoseTrafficMissedTheCableIsNoResult(t *testing.T) {
	h := fixtures.Healthy()
	h.Write(firstCard+"/infiniband/ibp17s0/ports/1/counters/port_xmit_data", "0\n")
	h.Write(firstCard+"/infiniband/ibp17s0/ports/1/counters/port_rcv_data", "0\n")
	on(t, h).run("bandwidth").exits(1).blames("test-off-cable")
}

func TestLowResultOffersTuning(t *testing.T) {
	h := fixtures.Healthy()
	near(h).Cable = "QDR"
	h.Write(firstCard+"/infiniband/ibp17s0/ports/1/rate", "56 Gb/sec (4X FDR)\n")
	on(t, h).run("bandwidth").exits(0).blames("bandwidth-low")
	o := on(t, h).status()
	o.want(o.Suggests(o.Steps[8]), "tune offered")
}

func TestRoCETestNamesAGIDThatIsInUse(t *testing.T) {
	h := ethernet()
	const port = firstCard + "/infiniband/rocep17s0/ports/1/"
	h.Write(port+"gids/0", "0000:0000:0000:0000:0000:0000:0000:0000\n")
	h.Write(port+"gids/4", "fe80:0000:0000:0000:0202:c9ff:fea1:0001\n")
	on(t, h).run("bandwidth", "dry-run").says("-d rocep17s0 -i 1 -x 4", "-d rocep98s0 -i 1 -x 0")
}

func TestBothEndsRunTheSameIperf(t *testing.T) {
	here, peer := equippedPair("eth", "eth")
	on(t, here, peer).run("ip", "address=auto").exits(0)
	peer.Purge("iperf3")
	peer.Commands["iperf"] = func([]string) exec.Output { return exec.Output{} }
	on(t, here, peer).run("bandwidth", "test=tcp", "dry-run").says("install iperf3").neverSays("iperf -s")
}
