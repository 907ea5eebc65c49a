package bandwidth

import (
	"strings"

	"ibwizard/exec"
	"ibwizard/probe"
	"ibwizard/steps"
	"ibwizard/steps/system/packages"
)

// test is one row of the table. A new one needs a tool, and nothing elsewhere.
type test struct {
	name, purpose string
	tool          tool
	// transports is what perftest allows for it.
	transports []string
}

// tool starts one program's two ends, and reads its output.
type tool interface {
	// needs lists what has to be installed on one end.
	needs(t trial, host *probe.Host) []packages.Need
	// variants splits a trial into its runs.
	variants(trial) ([]trial, error)
	op(trial) exec.Op
	read(t trial, output string) []probe.Sample
}

// tcpTool is a tool whose client connects to its server over TCP, if only to meet it.
type tcpTool interface {
	// connections gives the server's address as the client writes it, and every port that the client connects to.
	connections(trial) (server string, ports []int)
}

var (
	reliable  = []string{"RC"}
	connected = []string{"RC", "UC"}
	anyKind   = []string{"RC", "UC", "UD"}
)

var tests = []test{
	{"write_bw", "Quick check: RDMA write bandwidth", perftest{}, connected},
	{"read_bw", "RDMA read bandwidth", perftest{}, reliable},
	{"send_bw", "Send and receive bandwidth", perftest{}, anyKind},
	{"atomic_bw", "Atomic operations", perftest{}, reliable},
	{"write_lat", "RDMA write latency", perftest{}, connected},
	{"read_lat", "RDMA read latency", perftest{}, reliable},
	{"send_lat", "Send and receive latency", perftest{}, anyKind},
	{"atomic_lat", "Atomic latency", perftest{}, reliable},
	{"tcp", "TCP bandwidth, with iperf", iperf{}, nil},
	{"qperf", "RDMA and TCP, bandwidth and latency", qperf{}, nil},
	{"ping", "Reachability over IP", ping{}, nil},
	{"ibping", "Reachability over InfiniBand", ibping{}, nil},
	{"rping", "Reachability through rdma_cm", rping{}, nil},
}

func (t test) String() string { return t.name }

func chosenTests(env steps.Env) []test {
	if chosen := optionTest.All(env); len(chosen) > 0 {
		return chosen
	}
	return tests[:1]
}

// sized reports a bandwidth test whose message size can vary.
func (t test) sized() bool { return strings.HasSuffix(t.name, "_bw") && t.name != "atomic_bw" }
