package bandwidth

import (
	"cmp"
	"slices"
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

var (
	reliable  = []string{"RC"}
	connected = []string{"RC", "UC"}
	anyKind   = []string{"RC", "UC", "UD"}
)

var tests = []test{
	{"write_bw", "RDMA write bandwidth: the usual test", perftest{}, connected},
	{"read_bw", "RDMA read bandwidth", perftest{}, reliable},
	{"send_bw", "send and receive bandwidth", perftest{}, anyKind},
	{"atomic_bw", "atomic operations", perftest{}, reliable},
	{"write_lat", "RDMA write latency", perftest{}, connected},
	{"read_lat", "RDMA read latency", perftest{}, reliable},
	{"send_lat", "send and receive latency", perftest{}, anyKind},
	{"atomic_lat", "atomic latency", perftest{}, reliable},
	{"tcp", "TCP bandwidth, with iperf", iperf{}, nil},
	{"qperf", "RDMA and TCP, bandwidth and latency", qperf{}, nil},
	{"ping", "reachability over IP", ping{}, nil},
	{"ibping", "reachability over InfiniBand", ibping{}, nil},
	{"rping", "reachability through rdma_cm", rping{}, nil},
}

func chosenTests(answers steps.Answers) []test {
	var chosen []test
	for _, name := range answers[optionTest] {
		chosen = append(chosen, tests[slices.IndexFunc(tests, func(t test) bool { return t.name == name })])
	}
	if len(chosen) == 0 {
		return tests[:1]
	}
	return chosen
}

// sized reports a bandwidth test whose message size can vary.
func (t test) sized() bool { return strings.HasSuffix(t.name, "_bw") && t.name != "atomic_bw" }

// Validate implements steps.Validator.
func (Step) Validate(env steps.Env) error {
	const largestDatagram = 4096
	answers := env.Answers
	transport, chosen := cmp.Or(answers.Value(optionTransport), "RC"), chosenTests(answers)
	for _, t := range chosen {
		_, manual := t.tool.(perftest)
		switch {
		case t.transports != nil && !slices.Contains(t.transports, transport):
			return steps.BadInput("%s does not run over %s; it takes %s", t.name, transport, strings.Join(t.transports, " or "))
		case answers.Value(optionConnect) != "" && !manual && t.name != "tcp":
			return steps.BadInput("--connect serves the perftest tests and tcp; %s needs --peer", t.name)
		}
	}
	switch {
	case transport == "UD" && answers.Int(optionSize) > largestDatagram:
		return steps.BadInput("a UD message is one packet, so --size can be at most %d", largestDatagram)
	case answers.Is(optionSweep) && !slices.ContainsFunc(chosen, test.sized):
		return steps.BadInput("--sweep needs write_bw, read_bw or send_bw")
	case answers.Is(optionSweep) && (answers.Asked(optionSize) || answers.Is(optionMatrix)):
		return steps.BadInput("--sweep goes through every size on each cable; leave out --size and --matrix")
	case answers.Value(optionConnect) != "" && (answers.Value(steps.OptionPeer) != "" || answers.Is(optionMatrix)):
		return steps.BadInput("--connect measures one link to a host without ssh; leave out --peer and --matrix")
	}
	return nil
}
