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

type iperf struct{}

// onlyIperf2 is true where iperf 2 is on both ends and iperf3 is not. The two do not talk to each other.
func onlyIperf2(t trial) bool {
	everywhere := func(program string) bool {
		return !slices.ContainsFunc(t.ends(), func(port *probe.Port) bool { return !port.Host().Has(program) })
	}
	return !everywhere("iperf3") && everywhere("iperf")
}

func (iperf) needs(t trial, host *probe.Host) []packages.Need {
	if onlyIperf2(t) {
		return nil
	}
	return missing(host, "iperf3", packages.Iperf3)
}

func (iperf) variants(t trial) ([]trial, error) {
	t.overIP = true
	return []trial{t}, nil
}

func (iperf) port(t trial) int {
	if onlyIperf2(t) {
		return t.tcpPort(5001)
	}
	return t.tcpPort(5201)
}

func (i iperf) connections(t trial) (string, []int) { return t.target(t.from), []int{i.port(t)} }

func (i iperf) op(t trial) exec.Op {
	options := []string{"-t", itoa(t.asked.seconds), "-P", itoa(min(128, cmp.Or(t.asked.queuePairs, 4))), "-f", "m"}
	target, port := t.target(t.from), i.port(t)
	if onlyIperf2(t) {
		common := []string{"iperf", "-p", itoa(port)}
		if strings.Contains(target, ":") {
			common = append(common, "-V")
		}
		pair := t.pair(slices.Concat(common, []string{"-s"}), slices.Concat(common, []string{"-c", target}, options))
		pair.Port, pair.Endless, pair.Greeting = port, true, "connected with"
		if pair.Manual {
			pair.RetryOn = "connect failed"
		}
		return pair
	}
	common := []string{"iperf3", "-p", itoa(port), "--forceflush"}
	pair := t.pair(slices.Concat(common, []string{"-s", "-1"}), slices.Concat(common, []string{"-c", target}, options))
	pair.Port, pair.Greeting = port, "Connecting to host"
	if pair.Manual {
		pair.RetryOn = "unable to connect to server"
	}
	return pair
}

func (iperf) read(_ trial, output string) []probe.Sample {
	if gbps, found := probe.ParseIperf(output); found {
		return []probe.Sample{{Gbps: gbps}}
	}
	return nil
}

type qperf struct{}

func (qperf) needs(_ trial, host *probe.Host) []packages.Need {
	return missing(host, "qperf", packages.Qperf)
}

// variants leaves RDMA out on RoCE without a shared IPv4 subnet: there qperf connects only through rdma_cm, over IPv4.
func (qperf) variants(t trial) ([]trial, error) {
	names := []string{"rc_rdma_write_bw", "rc_lat", "tcp_bw", "tcp_lat"}
	if _, far, shared := t.sharedAddresses(); t.from.Layer == probe.Ethernet && (!shared || !far.Is4()) {
		names = names[2:]
	}
	var trials []trial
	for _, name := range names {
		run := t
		run.variant, run.settings, run.overIP = name, name, strings.HasPrefix(name, "tcp")
		if run.bulk = name == "rc_rdma_write_bw"; run.bulk {
			run.bytes = cmp.Or(t.asked.size, 1<<20)
		}
		trials = append(trials, run)
	}
	return trials, nil
}

// connections gives the TCP tests a fixed port for their data. Left to itself, qperf takes any, which no firewall can let pass.
func (qperf) connections(t trial) (string, []int) {
	control := t.tcpPort(19765)
	switch {
	case t.overIP:
		return t.target(t.from), []int{control, t.freePortAfter(control)}
	case t.from.Layer == probe.Ethernet:
		return t.target(t.from), []int{control}
	}
	return t.meetingPoint(), []int{control}
}

func (q qperf) op(t trial) exec.Op {
	server, ports := q.connections(t)
	port := ports[0]
	client := []string{"qperf", "-lp", itoa(port), "-t", itoa(t.asked.seconds), "-uu"}
	if t.bytes != 0 {
		client = append(client, "-m", itoa(t.bytes))
	}
	switch {
	case t.overIP:
		client = append(client, "-ip", itoa(ports[1]))
	case t.from.Layer == probe.Ethernet:
		client = append(client, "-cm", "1")
	default:
		client = append(client, "-li", t.from.Device+":"+itoa(t.from.ID.Number), "-ri", t.to.Device+":"+itoa(t.to.ID.Number))
	}
	pair := t.pair([]string{"qperf", "-lp", itoa(port)}, append(client, server, t.variant))
	pair.Port, pair.Endless = port, true
	return pair
}

func (qperf) read(t trial, output string) []probe.Sample {
	if gbps, latency := probe.ParseQperf(output); gbps+latency > 0 {
		return []probe.Sample{{Bytes: t.bytes, Gbps: gbps, LatencyUS: latency}}
	}
	return nil
}

type ping struct{}

func (ping) needs(t trial, host *probe.Host) []packages.Need {
	if host != t.from.Host() {
		return nil
	}
	return missing(host, "ping", packages.Ping)
}

func (ping) variants(t trial) ([]trial, error) { return iperf{}.variants(t) }

func (ping) op(t trial) exec.Op {
	return t.command(t.from, "ping", "-c", "5", "-i", "0.2", "-w", "15", t.target(t.from))
}

func (ping) read(_ trial, output string) []probe.Sample {
	if pings := probe.ParsePings(output); pings.Received > 0 {
		return []probe.Sample{{LatencyUS: pings.AverageUS}}
	}
	return nil
}

type ibping struct{ ping }

func (ibping) needs(_ trial, host *probe.Host) []packages.Need {
	return missing(host, "ibping", packages.Diagnostics)
}

func (ibping) variants(t trial) ([]trial, error) {
	if t.from.Layer != probe.InfiniBand {
		return nil, steps.BadInput("ibping is for InfiniBand, and %s is Ethernet; use rping or ping", t.from.Label())
	}
	return []trial{t}, nil
}

func (ibping) op(t trial) exec.Op {
	local := func(port *probe.Port) []string {
		return []string{"ibping", "-C", port.Device, "-P", itoa(port.ID.Number)}
	}
	pair := t.pair(append(local(t.to), "-S"), append(local(t.from), "-c", "3", "-L", itoa(t.to.LID)))
	pair.Endless = true
	return pair
}

type rping struct{}

func (rping) needs(_ trial, host *probe.Host) []packages.Need {
	return missing(host, "rping", packages.RDMACMUtils)
}

func (rping) variants(t trial) ([]trial, error) { return iperf{}.variants(t) }

func (rping) op(t trial) exec.Op {
	pair := t.pair(
		[]string{"rping", "-s", "-a", t.target(t.to), "-C", "3"},
		[]string{"rping", "-c", "-a", t.target(t.from), "-C", "3", "-v"})
	// rdma_cm has no socket to watch; a server that is not ready rejects the client.
	pair.RetryOn = "RDMA_CM_EVENT_REJECTED"
	return pair
}

func (rping) read(_ trial, output string) []probe.Sample {
	if strings.Contains(output, "ping data:") {
		return []probe.Sample{{}}
	}
	return nil
}
