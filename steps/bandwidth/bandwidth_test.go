package bandwidth_test

import (
	"math"
	"path"
	"strings"
	"testing"

	"ibwizard/exec"
	"ibwizard/fixtures"
	"ibwizard/steps/steptest"
)

func TestVerdictNamesTheLowestLimitOnEitherHost(t *testing.T) {
	type link struct {
		cable       string
		width       int
		gbps        float64
		kind, words string
	}
	steptest.Each(t, map[string]link{
		"full slot":          {"FDR", 8, 50, "pcie", "PCIe 3.0 x8 slot"},
		"peer's narrow slot": {"FDR", 4, 25, "pcie", "x4 slot of 62:00.0 on peer"},
		"slow cable":         {"QDR", 8, 31, "link", "40 Gb/s QDR"},
	}, func(t *testing.T, l link) {
		here, peer := steptest.EquippedPair("ib", "ib")
		steptest.Near(here).Cable, steptest.Near(peer).Cable, peer.Cards[0].Width = l.cable, l.cable, l.width
		steptest.On(t, here, peer).Run("opensm").Exits(0)
		o := steptest.On(t, here, peer).Run("bandwidth").Exits(0)
		m := o.Measurements()[0]
		o.Want(math.Abs(m.Gbps-l.gbps) < 2 && m.LimitedBy == l.kind && strings.Contains(m.Verdict, l.words) && !o.Changed,
			"%+v, not %+v", l, m)
	})
}

func TestEveryTestGivesAResult(t *testing.T) {
	names := map[string]string{}
	for _, name := range steptest.On(t).Step("bandwidth").Describe().Options[0].Values {
		names[name] = name
	}
	steptest.Each(t, names, func(t *testing.T, name string) {
		here, peer := steptest.EquippedPair("ib", "ib")
		steptest.On(t, here, peer).Apply("address=auto").Exits(0)
		o := steptest.On(t, here, peer).Run("bandwidth", "test="+name).Exits(0)
		o.Want(len(o.Measurements()) > 0 && o.Measurements()[0].OK, "a result")
	})
}

func TestAtomicsAreNotToldToGrow(t *testing.T) {
	o := steptest.On(t, fixtures.Healthy()).Run("bandwidth", "test=atomic_bw").Exits(0)
	verdict := o.Measurements()[0].Verdict
	o.Want(strings.Contains(verdict, "8 bytes each") && !strings.Contains(verdict, "--size"), "no advice on size in %q", verdict)
}

func TestStatusKeepsAResultOnlyWhileItFits(t *testing.T) {
	h := fixtures.Healthy()
	steptest.On(t, h).Run("bandwidth").Exits(0)
	o := steptest.On(t, h).Run("bandwidth")
	o.Want(o.Measurements()[0].Previous != nil, "the last result beside the new one")
	o = steptest.On(t, h).Status()
	o.Want(len(o.Measurements()) == 1, "the last result")
	h.Cards[0].Width = 4
	o = steptest.On(t, h).Status()
	o.Want(len(o.Measurements()) == 0, "no result from another slot")
}

func TestSweepJudgesOnlyItsLargestSize(t *testing.T) {
	o := steptest.On(t, fixtures.Healthy()).Run("bandwidth", "sweep").Exits(0).Blames()
	o.Want(len(o.Measurements()) > 10, "a result for each size")
}

func TestMatrixTestsOnlyPortsThatReachEachOther(t *testing.T) {
	here, peer := steptest.EquippedPair("ib", "ib")
	fixtures.Connect(here.Cards[0].Ports[1], peer.Cards[0].Ports[1], "QDR")
	steptest.On(t, here, peer).Run("opensm").Exits(0)
	o := steptest.On(t, here, peer).Run("bandwidth", "matrix").Exits(0)
	o.Want(len(o.Measurements()) >= 2, "a result for each cable")
	o.Want(len(steptest.Started(peer, "--report_gbits demo")) > 0, "the peer to reach this host by its name, for want of an address")
	for _, m := range o.Measurements() {
		o.Want(m.OK && path.Base(m.From.Port) == path.Base(m.To.Port), "the ends of one cable, not %+v", m)
	}
}

func TestConnectPrintsTheFarEndsCommand(t *testing.T) {
	here, _ := steptest.EquippedPair("ib", "ib")
	steptest.On(t, here).Run("opensm").Exits(0)
	steptest.On(t, here).Run("bandwidth", "connect=far.example", "dry-run").
		Says("ib_write_bw -d ibp98s0 -i 1 -p 18515", "--report_gbits far.example")
}

// client matches the end that names its server last.
const client = "^ib_write_bw .* --report_gbits ."

func TestEachFailureOfPerftestBecomesACause(t *testing.T) {
	steptest.Each(t, map[string][3]string{
		"locked memory": {"Couldn't allocate MR\nfailed to create mr\n", "memlock-low", "limit is 8 MiB"},
		"firewall": {"Couldn't connect to 127.0.0.1:18515\nUnable to open file descriptor for socket connection\n",
			"test-port-blocked", "18515"},
		"no device":    {" Did not detect devices \n If device exists, check if driver is up\n", "test-failed", "finds no RDMA device"},
		"wrong device": {" IB device mlx4_9 not found\n", "test-failed", "finds no RDMA device"},
		"old version":  {" Current version is not compatible with versions older than 5.70\n", "test-failed", "two ends disagree"},
		"port down":    {" Port number 1 state is Down\n Couldn't set the link layer\n", "test-failed", "not Active"},
		"port in use":  {"Couldn't listen to port 18515\n", "test-failed", "--tcp-port"},
		"refused path": {"Failed to modify QP 218 to RTR\n Unable to Connect the HCA's through the link\n", "test-failed",
			"global route header"},
		"other options": {" Completion with error at client\n Failed status 10: wr_id 0 syndrom 0x88\n", "test-failed",
			"two ends disagree"},
		"other test": {" Completion with error at client\n Failed status 9: wr_id 0 syndrom 0x8a\n", "test-failed",
			"two ends disagree"},
		"no path": {" Completion with error at client\n Failed status 12: wr_id 0 syndrom 0x81\n", "test-failed",
			"do not reach each other"},
		"unheard of": {"Segmentation fault\n", "test-failed", "Segmentation fault"},
	}, func(t *testing.T, c [3]string) {
		h := fixtures.Healthy()
		h.Write("/proc/self/limits", "Max locked memory         8388608              8388608              bytes\n")
		h.Reply(client, 1, c[0])
		steptest.On(t, h).Run("bandwidth").Exits(1).Blames(c[1]).Says(c[2])
	})
}

func TestCablePulledInMidRun(t *testing.T) {
	h := fixtures.Healthy()
	h.Commands["ib_read_bw"] = func([]string) exec.Output {
		steptest.Unplug(h)
		return exec.Output{Text: " Completion with error at client\n Failed status 12: wr_id 0 syndrom 0x81\n", Exit: 1}
	}
	steptest.On(t, h).Run("bandwidth", "test=read_bw").Exits(1).Says("error test-link-lost", "11:00.0/1 went down")
}

func TestResultWhoseTrafficMissedTheCableIsNoResult(t *testing.T) {
	h := fixtures.Healthy()
	h.Write(steptest.FirstCard+"/infiniband/ibp17s0/ports/1/counters/port_xmit_data", "0\n")
	h.Write(steptest.FirstCard+"/infiniband/ibp17s0/ports/1/counters/port_rcv_data", "0\n")
	steptest.On(t, h).Run("bandwidth").Exits(1).Blames("test-off-cable")
}

func TestLowResultOffersTuning(t *testing.T) {
	h := fixtures.Healthy()
	steptest.Near(h).Cable = "QDR"
	h.Write(steptest.FirstCard+"/infiniband/ibp17s0/ports/1/rate", "56 Gb/sec (4X FDR)\n")
	steptest.On(t, h).Run("bandwidth").Exits(0).Blames("bandwidth-low")
	o := steptest.On(t, h).Status()
	o.Want(o.Suggests(o.Steps[8]), "tune offered")
}

func TestRoCETestNamesAGIDThatIsInUse(t *testing.T) {
	h := steptest.Ethernet()
	const port = steptest.FirstCard + "/infiniband/rocep17s0/ports/1/"
	h.Write(port+"gids/0", "0000:0000:0000:0000:0000:0000:0000:0000\n")
	h.Write(port+"gids/4", "fe80:0000:0000:0000:0202:c9ff:fea1:0001\n")
	steptest.On(t, h).Run("bandwidth", "dry-run").Says("-d rocep17s0 -i 1 -x 4", "-d rocep98s0 -i 1 -x 0")
}

func TestBothEndsRunTheSameIperf(t *testing.T) {
	here, peer := steptest.EquippedPair("eth", "eth")
	steptest.On(t, here, peer).Run("ip", "address=auto").Exits(0)
	peer.Purge("iperf3")
	peer.Commands["iperf"] = func([]string) exec.Output { return exec.Output{} }
	steptest.On(t, here, peer).Run("bandwidth", "test=tcp", "dry-run").Says("install iperf3").NeverSays("iperf -s")
}

func TestInfiniBandDiagnosticsNameTheirPort(t *testing.T) {
	h := fixtures.Healthy()
	h.Cards = append([]*fixtures.Card{h.AddCard(0x05, "eth")}, h.Cards[:2]...)
	h.Cards[0].GUID += 0x200
	steptest.On(t, h).Run("bandwidth", "test=ibping", "dry-run").Says("-C ibp17s0 -P 1", "-C ibp98s0 -P 1").NeverSays("rocep5s0")
}
