package bandwidth

import (
	"errors"
	"net/netip"
	"regexp"
	"slices"
	"strings"
	"time"

	"ibwizard/exec"
	"ibwizard/probe"
	"ibwizard/steps"
	"ibwizard/steps/system/reach"
)

var connectionFailed = &steps.Kind{
	Code: "rdma-connection-failed", Severity: steps.Error, Status: steps.Blocked, Rung: steps.RungTraffic,
	HiddenBy: []string{
		"provider-missing", "verbs-not-loaded", "roce-mismatch", "gid-table-empty", "guid-zero", "sm-gone", "sm-failing",
		"sm-misconfigured", "sm-partition", "sm-config-stale", "sm-wrong-port",
		"no-carrier", "pkey-not-member", "ipoib-down", "subnet-mismatch", "route-elsewhere", "arp-broken", "ping-failed",
		"address-on-member", "vlan-mismatch",
	},
	Symptom: "Both ports are Active, and RDMA programs cannot connect.",
	Cause:   "The two ends share no partition or no RoCE address, or something between them drops RDMA.",
	ByHand:  "Compare the ports' P_Keys and GIDs under /sys/class/infiniband, and look at any switch between them.",
}

const (
	// The limits matter only on a link that fails. On a healthy one, a try takes a fraction of a second.
	clientLimit, serverLimit = 10 * time.Second, 20 * time.Second
	readyPoll                = 50 * time.Millisecond
)

// tryConnections makes one RDMA connection across each working link whose ends are both known.
func tryConnections(env steps.Env, result *steps.Result) {
	var trials []trial
	var paired []*probe.Port
	for _, pair := range reach.Pairs(env) {
		trials, paired = append(trials, trial{from: pair[0], to: pair[1]}), append(paired, pair[:]...)
	}
	indexes := make([]int, len(trials))
	for i := range indexes {
		indexes[i] = i
	}
	for _, own := range probe.Each(indexes, func(i int) steps.Result { return trials[i].connect(i) }) {
		result.Passed, result.Untried = append(result.Passed, own.Passed...), append(result.Untried, own.Untried...)
		result.Find(own.Findings...)
	}
	if _, err := env.Hosts[0].Self(); err != nil {
		return // a folder has no traffic to try, and the report says so
	}
	for _, port := range env.Ports {
		if isActive(port) && !slices.Contains(paired, port) {
			result.CouldNotTry(port, "No RDMA connection was tried from %s, since that takes a program at the other end.", port.Label())
		}
	}
}

// connect goes through rdma_cm where the link has addresses, as most programs do. Tries that run together differ in their number.
func (t trial) connect(number int) steps.Result {
	var result steps.Result
	server, client, tcpPort := t.pingpong(number)
	if _, far, shared := t.sharedAddresses(); shared && t.canUseRDMACM() {
		server, client, tcpPort = rpingCommands(far, number)
	}
	for _, port := range t.ends() {
		if _, err := port.Host().Program(client[0]); exec.Missing(err) {
			result.CouldNotTry(t.from, "No RDMA connection was tried, since %s lacks %s; `ibwizard run packages` installs it.",
				port.Host().Label(), client[0])
			return result
		}
	}
	served, output := t.runBoth(server, client, tcpPort)
	switch failure := connectionFailure.FindString(output.Text + "\n" + served.Text); {
	case strings.Contains(output.Text, "ping data:") || strings.Contains(output.Text, " iters in "):
		result.Pass(t.from, steps.RungTraffic, "an RDMA connection to %s", t.to.Label())
		result.Pass(t.to, steps.RungTraffic, "an RDMA connection from %s", t.from.Label())
	case errors.Is(output.Failed(), exec.ErrUnknown):
	case failure != "" && !failedByItself(served):
		result.Find(connectionFailed.OnPort(t.from, "an RDMA connection from %s to %s fails", t.from.Label(), t.to.Label()).
			Also(t.to).Saw("%s: %s", client[0], failure))
	case failedByItself(served):
		result.CouldNotTry(t.from, "No RDMA connection was tried, since %s did not start on %s: %v.", server[0], t.to.Host().Label(), served.Failed())
	default:
		t.explainNoResult(&result, output, tcpPort)
	}
	return result
}

// explainNoResult names a firewall that keeps the two ends from meeting. The doctor opens none.
func (t trial) explainNoResult(result *steps.Result, output exec.Output, tcpPort int) {
	var b barrier
	if tcpPort != 0 {
		b = steps.First(t.passageTo(t.meetingPoint(), []int{tcpPort}).barriers, barrier.isCertain)
	}
	switch {
	case b.Certain:
		result.CouldNotTry(t.from, "No RDMA connection was tried, since %s on %s blocks TCP port %d, on which the two ends meet.",
			b.Firewall, b.host.Label(), tcpPort)
	case output.TimedOut && tcpPort != 0:
		result.CouldNotTry(t.from, "No RDMA connection was tried, since the two ends could not meet on TCP port %d of %s; a firewall may drop it.",
			tcpPort, t.meetingPoint())
	default:
		result.CouldNotTry(t.from, "An RDMA connection from %s gave no result: %v.", t.from.Label(), output.Failed())
	}
}

// connectionFailure matches what the two tools say once they have got as far as the link.
var connectionFailure = regexp.MustCompile(`cma event RDMA_CM_EVENT_\w+, error -?\d+|Failed status .*|Failed to modify QP to RT[RS]`)

// failedByItself reports a server that could not even wait for its client.
func failedByItself(server exec.Output) bool {
	return server.Exit > 0 && !server.TimedOut && !connectionFailure.MatchString(server.Text) && !strings.Contains(server.Text, "remote address")
}

func (t trial) canUseRDMACM() bool {
	return !slices.ContainsFunc(t.ends(), func(port *probe.Port) bool {
		return !port.Host().Has("rping") || port.Host().ModuleMissing("rdma_ucm") || !isUp(port)
	})
}

// rpingCommands keep clear of rping's own port, which a person may be using.
func rpingCommands(server netip.Addr, number int) (serverWords, clientWords []string, tcpPort int) {
	common := []string{"-a", server.String(), "-p", itoa(7190 + number), "-C", "1"}
	return append([]string{"rping", "-s"}, common...), append([]string{"rping", "-c", "-v"}, common...), 0
}

func (t trial) pingpong(number int) (serverWords, clientWords []string, tcpPort int) {
	const apart = 10
	tcpPort = t.tcpPort(18600 + apart*number)
	nearGID, farGID := chooseGIDs(t)
	words := func(port *probe.Port, gid []string) []string {
		argv := slices.Concat([]string{"ibv_rc_pingpong"}, device(port), []string{"-p", itoa(tcpPort), "-n", "1", "-m", "256"})
		if len(gid) > 0 {
			argv = append(argv, "-g", gid[1])
		}
		return argv
	}
	return words(t.to, farGID), append(words(t.from, nearGID), t.meetingPoint()), tcpPort
}

// runBoth leaves nothing running. A server with no TCP port shows that it is not ready by rejecting its client.
func (t trial) runBoth(server, client []string, tcpPort int) (served, output exec.Output) {
	serverView, stopServer := t.to.Host().Stoppable()
	ended := make(chan struct{})
	go func() {
		defer close(ended)
		served = serverView.Query(exec.Run(server...).Within(serverLimit))
	}()
	serving := func() bool {
		select {
		case <-ended:
			return false
		default:
			return true
		}
	}
	for tcpPort != 0 && serving() && !serverView.Listening(tcpPort) && serverView.Sleep(readyPoll) {
	}
	clientView := t.from.Host().Live()
	for attempts := int(clientLimit / (2 * readyPoll)); attempts > 0; attempts-- {
		output = clientView.Query(exec.Run(client...).Within(clientLimit))
		tooEarly := strings.Contains(output.Text, "RDMA_CM_EVENT_REJECTED") && (serving() || served.Failed() == nil)
		if !tooEarly || !clientView.Sleep(readyPoll) {
			break
		}
	}
	stopServer()
	<-ended
	return served, output
}
