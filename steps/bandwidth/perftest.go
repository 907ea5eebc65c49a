package bandwidth

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"ibwizard/exec"
	"ibwizard/probe"
	"ibwizard/steps/system/packages"
)

type perftest struct{}

const settingBothWays = "both ways"

func (perftest) needs(t trial, host *probe.Host) []packages.Need {
	needs := missing(host, "ib_"+t.name, packages.Perftest)
	if has, known := host.HasProvider(t.from.Card.Model.Family); (known && !has) || packages.Unfinished(host, packages.Providers) {
		needs = append(needs, packages.Providers)
	}
	return needs
}

func missing(host *probe.Host, program string, need packages.Need) []packages.Need {
	if host.Has(program) && !packages.Unfinished(host, need) {
		return nil
	}
	return []packages.Need{need}
}

func (t trial) latency() bool { return strings.HasSuffix(t.name, "_lat") }

// queuePairs is 2 from 200 Gb/s on, where one does not fill the link.
func (t trial) queuePairs() int {
	usual := 1
	if t.from.Rate.Gbps >= 200 {
		usual = 2
	}
	return cmp.Or(t.asked.queuePairs, usual)
}

func (perftest) variants(t trial) ([]trial, error) {
	usual := int64(1 << 20)
	switch {
	case t.latency():
		usual = 2
	case t.asked.transport == "UD":
		usual = 1024 // one packet on every link
	}
	t.bytes = cmp.Or(t.asked.size, usual)
	if strings.HasPrefix(t.name, "atomic") {
		t.bytes = 8
	}
	t.sweep = t.asked.sweep && t.sized()
	t.bothWays = t.asked.bothWays && !t.latency()
	t.bulk = t.sized() && t.asked.transport != "UD"
	// These words are data: they stand in the JSON, and tell stored results apart.
	var tokens []string
	if t.asked.transport != "RC" {
		tokens = append(tokens, t.asked.transport)
	}
	if !t.latency() && t.queuePairs() > 1 {
		tokens = append(tokens, itoa(t.queuePairs())+" queue pairs")
	}
	if t.bothWays {
		tokens = append(tokens, settingBothWays)
	}
	t.settings = strings.Join(tokens, ", ")
	return []trial{t}, nil
}

const perftestPort = 18515

func (perftest) connections(t trial) (string, []int) {
	return t.meetingPoint(), []int{t.tcpPort(perftestPort)}
}

// op gives both ends the same options: newer releases refuse any difference.
func (p perftest) op(t trial) exec.Op {
	port := t.tcpPort(perftestPort)
	options := []string{"-p", itoa(port), "-F"}
	add := func(applies bool, words ...string) {
		if applies {
			options = append(options, words...)
		}
	}
	add(t.asked.transport != "RC", "-c", t.asked.transport)
	add(!t.sweep && !strings.HasPrefix(t.name, "atomic"), "-s", itoa(t.bytes))
	add(t.sweep, "-a")
	add(t.sweep || t.latency(), "-n", "1000")
	add(!t.sweep && !t.latency(), "-D", itoa(t.asked.seconds))
	add(!t.latency() && t.queuePairs() > 1, "-q", itoa(t.queuePairs()))
	add(t.bothWays, "-b")
	add(!t.latency(), "--report_gbits")

	nearGID, farGID := chooseGIDs(t)
	program := []string{"ib_" + t.name}
	pair := t.pair(
		slices.Concat(program, p.farDevice(t), farGID, options),
		slices.Concat(program, device(t.from), nearGID, options, []string{t.meetingPoint()}))
	pair.Port, pair.Greeting = port, " Test"
	if pair.Manual {
		pair.RetryOn = "Couldn't connect to"
	}
	return pair
}

func device(port *probe.Port) []string {
	return []string{"-d", port.Device, "-i", itoa(port.ID.Number)}
}

var deviceInDescription = regexp.MustCompile(` (mlx[45]_\d+|ib[ops]\w+)$`)

// farDevice asks the cable for what --connect cannot ask the host. A node's description usually ends in its device's name.
func (perftest) farDevice(t trial) []string {
	if t.to != nil {
		return device(t.to)
	}
	far := t.from.FarEnd()
	if far.Err != nil || far.Switch {
		return nil
	}
	if match := deviceInDescription.FindStringSubmatch(far.Description); match != nil {
		return []string{"-d", match[1], "-i", itoa(far.Port)}
	}
	return []string{"-i", itoa(far.Port)}
}

// chooseGIDs names a RoCE address of the same version at each end; left to itself, each end picks its own.
func chooseGIDs(t trial) (near, far []string) {
	if t.from.Layer != probe.Ethernet || t.to == nil {
		return nil, nil
	}
	nearIP, farIP, shared := t.sharedAddresses()
	// Version 1 with link-local addresses needs no IP routing, so it serves where there is no subnet, and within one host.
	version := 1
	if shared {
		version = min(t.from.DefaultRoCE(), t.to.DefaultRoCE())
	}
	index := func(port *probe.Port, matches func(probe.GID) bool) []string {
		for _, gid := range port.GIDs() {
			if gid.Version == version && matches(gid) {
				return []string{"-x", itoa(gid.Index)}
			}
		}
		return nil
	}
	return index(t.from, func(g probe.GID) bool { return g.Address == nearIP || (!shared && g.Address.IsLinkLocalUnicast()) }),
		index(t.to, func(g probe.GID) bool { return g.Address == farIP || (!shared && g.Address.IsLinkLocalUnicast()) })
}

func (perftest) read(_ trial, output string) []probe.Sample { return probe.ParsePerftest(output) }
