package bandwidth

import (
	"slices"

	"ibwizard/exec"
	"ibwizard/exec/text"
	"ibwizard/probe"
	"ibwizard/probe/topology"
	"ibwizard/steps/system/reach"
)

// explanation is a cause and what to do about it, each a sentence.
type explanation struct{ cause, fix string }

func because(cause, fix string, args ...any) explanation {
	return explanation{text.T(cause), text.F(fix, args...)}
}

// explain reads a tool's message in its context: the protocol, and whether the test is on one host or two.
func (t trial) explain(failure probe.TestFailure) (explanation, bool) {
	switch failure {
	case probe.NoDevice:
		return because("the tool finds no RDMA device",
			"Run `%s`: ib_uverbs or libibverbs' driver is missing.", t.advised("run", "packages")), true
	case probe.PortNotActive:
		return because("a port is not Active",
			"Run `%s`. With --connect, name the far device and port with -d and -i.", t.advised("doctor")), true
	case probe.CannotListen:
		return because("the server's TCP port is in use", "Choose another with --tcp-port."), true
	case probe.CannotQuery:
		return t.explainQuery(), true
	case probe.EndsDiffer:
		return t.explainDifference(), true
	case probe.BadGID, probe.NoPath:
		if t.from.Layer == probe.Ethernet {
			return t.explainRoCE(failure), true
		}
		return t.explainInfiniBand(failure), true
	default:
		return explanation{}, false
	}
}

func (t trial) onOneHost() bool { return t.to != nil && t.to.Host() == t.from.Host() }

func (t trial) explainQuery() explanation {
	qperf := t.advised("run", "bandwidth", "--test", "qperf")
	if slices.ContainsFunc(t.ends(), func(port *probe.Port) bool { return port.Card.Model.Family == probe.Mlx4 }) {
		return because("this release of perftest asks the card what only ConnectX-4 and later can answer; the link is not at fault",
			"Install a perftest from before 26.01, or measure with `%s`.", qperf)
	}
	return because("perftest could not ask the card what it can do",
		"See that perftest and libibverbs come from one source, or measure with `%s`.", qperf)
}

func (t trial) explainDifference() explanation {
	switch {
	case t.to == nil:
		return because("the two ends run different tests, options or perftest versions",
			"Start exactly the command that ibwizard prints, with a like version.")
	case t.onOneHost():
		return because("the two ends disagree, although they are one program with the same options",
			"Another perftest may have answered. Choose a free TCP port with --tcp-port, or try a smaller --size.")
	}
	return explanation{text.T("the two hosts got the same options, so their perftest versions differ"),
		text.F("Install the same release on %s and on %s.", t.from.Host().Label(), t.to.Host().Label())}
}

func (t trial) explainInfiniBand(failure probe.TestFailure) explanation {
	switch {
	case failure == probe.BadGID:
		cause := text.T("a port refuses the path to the other, as one does that needs a global route header")
		pair, paired := t.tool.op(t).(exec.Pair)
		if _, isPerftest := t.tool.(perftest); !paired || !isPerftest {
			return explanation{cause, text.T("Virtual functions need that header, and this tool does not send it.")}
		}
		withHeader := func(end exec.End) string {
			argv := end.Command.Argv[slices.Index(end.Command.Argv, "ib_"+t.name):]
			return exec.Quote(slices.Insert(slices.Clone(argv), 1, "-x", "0")...)
		}
		return explanation{cause, text.F("perftest sends one only with -x. Start `%s` at the far end, and then `%s`.",
			withHeader(pair.Server), withHeader(pair.Client))}
	case t.to != nil && !mayShareDefaultPartition(t.from, t.to):
		return because("the two ports are not both in one partition, with one of them a full member",
			"Make one of them a full member of the Default partition in the subnet manager's partitions.conf.")
	}
	return because("the two ports do not reach each other",
		"See that they share a cable or a fabric, and a partition; name them with --port.")
}

// mayShareDefaultPartition compares the first keys, which the tools use. Two limited members cannot talk.
func mayShareDefaultPartition(a, b *probe.Port) bool {
	const fullMember = 0x8000
	here, there := a.PKeys(), b.PKeys()
	if len(here) == 0 || len(there) == 0 {
		return true
	}
	return here[0]|fullMember == there[0]|fullMember && (here[0]|there[0])&fullMember != 0
}

func (t trial) explainRoCE(failure probe.TestFailure) explanation {
	if bare := slices.IndexFunc(t.ends(), (*probe.Port).LacksGIDs); bare >= 0 {
		return explanation{text.F("the GID table of %s is empty", t.ends()[bare].Label()),
			text.T("Take its interface down and up again. In a container, the interface has to be in the container's own network.")}
	}
	if t.onOneHost() {
		return because("the two ports of this host do not reach each other over RoCE",
			"See that one cable or one VLAN joins them, and name them with --port. Addresses do not help within one host.")
	}
	for _, port := range t.ends() {
		if rival := rivalOf(port); rival != nil {
			return explanation{
				text.F("%s and %s on %s are in one subnet, so packets can leave by the wrong one",
					port.Netdev, rival.Netdev, port.Host().Label()),
				text.T("Give each its own subnet; or set arp_ignore to 2, and give each its own routing table."),
			}
		}
	}
	// RoCE finds its way by the routes and by ARP, and passes firewalls by.
	if cause, found := t.obstacle(reach.RouteElsewhere, reach.NeighbourUnresolved); found {
		return explanation{cause.Summary, cause.Fix}
	}
	near, far, shared := t.sharedAddresses()
	switch {
	case !shared && failure == probe.BadGID:
		return because("the two ends have no RoCE address in common",
			"Give both an address in one subnet (`%s`), and the same RoCE version.", t.advised("run", "ip"))
	case failure == probe.BadGID:
		return explanation{text.F("%s cannot find the hardware address of %s", near, far),
			text.T("See that both ends are in one VLAN, and that the route between them goes over this link.")}
	case t.to != nil && t.from.Link() != nil && t.to.Link() != nil && t.from.Link().MTU != t.to.Link().MTU:
		return explanation{text.F("%s has an MTU of %d, and %s of %d", t.from.Label(), t.from.Link().MTU, t.to.Label(), t.to.Link().MTU),
			text.T("Give both ends the same, and every switch between them at least that.")}
	}
	return because("the RoCE packets of one port do not reach the other",
		"See that every switch between them passes their VLAN, their MTU and UDP port 4791.")
}

// rivalOf finds another Ethernet port of the host with an address of its own in the same subnet. Members of a bond share theirs.
func rivalOf(port *probe.Port) *probe.Port {
	for _, other := range port.Host().Ports() {
		if other.Layer == probe.Ethernet && topology.ShareSubnet(port, other) && !slices.Equal(port.Addresses(), other.Addresses()) {
			return other
		}
	}
	return nil
}
