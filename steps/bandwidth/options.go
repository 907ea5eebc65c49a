package bandwidth

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"ibwizard/exec"
	"ibwizard/exec/text"
	"ibwizard/steps"
)

var (
	optionTest = steps.Declare(steps.Option{
		Name: "test", Argument: "TEST", Repeats: true, Values: testNames(),
		Help: "what to measure: write_bw, read_bw, send_bw, atomic_bw, write_lat, read_lat, send_lat, atomic_lat, " +
			"tcp, qperf, ping, ibping, rping (default write_bw)",
	}, parseTest)
	optionSize = steps.Declare(steps.Option{
		Name: "size", Argument: "BYTES", Help: "message size, such as 4096, 64K or 1M (default 1M; 2 for latency)",
	}, parseSize)
	optionQueuePairs = steps.Declare(steps.Option{
		Name: "queue-pairs", Argument: "N", Help: "queue pairs, or TCP streams",
	}, steps.Number(1, 1024))
	optionDuration = steps.Declare(steps.Option{
		Name: "duration", Argument: "SECONDS", Help: "length of a bandwidth test (default 5)",
	}, parseSeconds)
	optionTransport = steps.Declare(steps.Option{
		Name: "transport", Argument: "RC|UC|UD", Values: anyKind, Help: "RDMA transport (default RC)",
	}, steps.OneOf(map[string][]string{"RC": nil, "UC": nil, "UD": nil}))
	optionBothWays = steps.Switch(steps.Option{Name: "bidirectional", Help: "send both ways at once"})
	optionSweep    = steps.Switch(steps.Option{Name: "sweep", Help: "plot bandwidth against message size"})
	optionMatrix   = steps.Switch(steps.Option{Name: "matrix", Help: "test every pair of ports that can reach each other"})
	optionConnect  = steps.Declare(steps.Option{
		Name: "connect", Argument: "HOST", Transient: true, Help: "measure against a server that you start on HOST, without ssh",
	}, parseHost)
	optionTCPPort = steps.Declare(steps.Option{
		Name: "tcp-port", Argument: "PORT", Help: "TCP port on which the two ends meet (default: the tool's own, or the next free one)",
	}, steps.Number(1, 65535))
)

// settings are the answers that shape a trial. Zero stands for the test's own default.
type settings struct {
	size                         int64
	queuePairs, seconds, tcpPort int
	transport, connect           string
	bothWays, sweep, matrix      bool
	cpus                         pinning
}

func settingsOf(env steps.Env) settings {
	return settings{
		size: optionSize.Get(env), queuePairs: optionQueuePairs.Get(env), seconds: cmp.Or(optionDuration.Get(env), 5),
		tcpPort: optionTCPPort.Get(env), transport: cmp.Or(optionTransport.Get(env), "RC"), connect: optionConnect.Get(env),
		bothWays: optionBothWays.Get(env), sweep: optionSweep.Get(env), matrix: optionMatrix.Get(env), cpus: pinningOf(env),
	}
}

func testNames() []string {
	var names []string
	for _, t := range tests {
		names = append(names, t.name)
	}
	return names
}

func parseTest(typed string) (test, error) {
	spellings := map[string][]string{}
	for _, name := range testNames() {
		spellings[name] = []string{"ib_" + name, strings.ReplaceAll(name, "_", "-")}
	}
	spellings["tcp"] = []string{"iperf", "iperf3"}
	name, err := steps.OneOf(spellings)(typed)
	return steps.First(tests, func(t test) bool { return t.name == name }), err
}

func parseSeconds(typed string) (int, error) {
	return steps.Number(1, 3600)(strings.TrimSuffix(typed, "s"))
}

func parseHost(typed string) (string, error) {
	if exec.CheckTarget(typed) != nil || strings.Contains(typed, "@") {
		return "", text.Errorf("%q is not a host name or an address", typed)
	}
	return typed, nil
}

// parseSize counts K and M in powers of two, as perftest does.
func parseSize(typed string) (int64, error) {
	const largest = 1 << 30
	digits := strings.TrimRight(strings.ToLower(typed), "kmgib ")
	unit := strings.TrimRight(strings.TrimSpace(strings.ToLower(typed)[len(digits):]), "ib")
	number, err := strconv.ParseInt(digits, 10, 32)
	shift, known := map[string]int{"": 0, "k": 10, "m": 20, "g": 30}[unit]
	if err != nil || !known || number < 1 || number<<shift > largest {
		return 0, text.Errorf("%q is not a size from 1 to %s; write it as 4096, 64K or 1M", typed, text.Size(largest))
	}
	return number << shift, nil
}

// Validate implements steps.Validator.
func (Step) Validate(env steps.Env) error {
	const largestDatagram = 4096
	asked, chosen := settingsOf(env), chosenTests(env)
	for _, t := range chosen {
		_, manual := t.tool.(perftest)
		switch {
		case t.transports != nil && !slices.Contains(t.transports, asked.transport):
			return steps.BadInput("%s does not run over %s, only over %s", t.name, asked.transport, text.List(t.transports))
		case asked.connect != "" && !manual && t.name != "tcp":
			return steps.BadInput("--connect serves the perftest tests and tcp; %s needs --peer", t.name)
		}
	}
	switch {
	case asked.transport == "UD" && asked.size > largestDatagram:
		return steps.BadInput("a UD message is one packet, so --size can be at most %d", largestDatagram)
	case asked.sweep && !slices.ContainsFunc(chosen, test.sized):
		return steps.BadInput("--sweep needs write_bw, read_bw or send_bw")
	case asked.sweep && (asked.size != 0 || asked.matrix):
		return steps.BadInput("--sweep goes through every size on each cable; leave out --size and --matrix")
	case asked.connect != "" && (steps.Peer.Get(env) != "" || asked.matrix):
		return steps.BadInput("--connect measures one link to a host without ssh; leave out --peer and --matrix")
	}
	return asked.cpus.check(env.Ports)
}
