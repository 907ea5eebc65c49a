package bandwidth

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"ibwizard/probe"
	"ibwizard/steps"
)

const settingCPUs = "CPUs "

var optionCPUs = steps.Declare(steps.Option{
	Name: "cpus", Argument: "[PORT=]LIST", PerPort: true,
	Help: "CPUs on which a test runs, such as 0-3,8 (default: those of the card's NUMA node)",
}, parseCPUs)

func parseCPUs(typed string) (string, error) {
	cpus, err := probe.ParseCPUs(typed)
	return cpus.String(), err
}

// pinning has the CPUs that were given for each port's end of a test.
type pinning map[probe.PortID]string

// pinningOf covers the ports that are not chosen too: a test's far end need not be.
func pinningOf(env steps.Env) pinning {
	pinned := pinning{}
	for _, port := range env.AllPorts() {
		own, _ := optionCPUs.Own(env, port)
		pinned[port.ID] = cmp.Or(own, optionCPUs.Get(env))
	}
	return pinned
}

// cpusFor is empty where the tool may run anywhere.
func (p pinning) cpusFor(port *probe.Port) string {
	if p[port.ID] == "" && port.NUMANode() >= 0 && port.Host().Has("taskset") {
		return port.LocalCPUs()
	}
	return p[port.ID]
}

// check refuses what taskset would pass over in silence: it is content if one CPU of its list is online.
func (p pinning) check(ports []*probe.Port) error {
	for _, port := range ports {
		wanted, err := probe.ParseCPUs(p[port.ID])
		if err != nil {
			continue // none were given
		}
		host := port.Host()
		if online := host.OnlineCPUs(); len(online) > 0 && len(wanted.Without(online)) > 0 {
			return steps.BadInput("--cpus: the CPUs online on %s are %s, without %s; `--cpus %s=LIST` gives that end its own list",
				host.Label(), online, wanted.Without(online), port.Label())
		}
		if !host.Has("taskset") {
			return steps.BadInput("--cpus needs taskset, and %s has none; install util-linux there", host.Label())
		}
	}
	return nil
}

// withPinning names the CPUs in the settings: one list if all ends have the same, or else each end's, from the client's on.
// These words are data, as the other settings are.
func (t trial) withPinning() trial {
	var lists []string
	for _, port := range t.ends() {
		lists = append(lists, t.asked.cpus[port.ID])
	}
	if len(slices.Compact(slices.Clone(lists))) == 1 {
		lists = lists[:1]
	}
	if len(lists) == 1 && lists[0] == "" {
		return t
	}
	for i := range lists {
		lists[i] = cmp.Or(lists[i], "auto")
	}
	if t.settings != "" {
		t.settings += ", "
	}
	t.settings += fmt.Sprint(settingCPUs, strings.Join(lists, "/"))
	return t
}

// unpinned is a measurement's settings without the CPUs, which can differ from cell to cell of one matrix.
func unpinned(settings string) string {
	before, _, _ := strings.Cut(settings, settingCPUs)
	return strings.TrimSuffix(before, ", ")
}
