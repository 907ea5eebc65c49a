package tune_test

import (
	"encoding/binary"
	"fmt"
	"path"
	"strings"
	"testing"

	"ibwizard/exec"
	"ibwizard/probe"
	"ibwizard/probe/probetest"
	"ibwizard/probe/topology"
	"ibwizard/steps"
	"ibwizard/steps/tune"
)

// The bridges of a server's first PCIe switch, and its card.
const (
	upstream = "/sys/devices/pci0000:00/0000:00:01.0/0000:01:00.0"
	cardPort = upstream + "/0000:02:00.0"
	gpuPort  = upstream + "/0000:02:08.0"
	cardDir  = cardPort + "/0000:03:00.0"
	gpuDir   = gpuPort + "/0000:04:00.0"
)

// server is a generated sysfs with two NUMA nodes of eight CPUs.
type server struct{ *probetest.Machine }

func newServer(t *testing.T) server {
	s := server{probetest.NewMachine(t)}
	s.Set("/sys/devices/system/cpu", "online=0-15")
	s.Set("/proc/sys/kernel", "osrelease=6.8.0-45-generic")
	s.card(cardDir, 0)
	s.bridge(cardPort, 0)
	s.bridge(gpuPort, 0)
	return s
}

func (s server) function(dir string, node int, driver string, attributes ...string) {
	s.Set(dir, append(attributes, fmt.Sprint("numa_node=", node), fmt.Sprintf("local_cpulist=%d-%d", 8*node, 8*node+7))...)
	s.Link("/sys/bus/pci/devices/"+path.Base(dir), dir)
	if driver != "" {
		s.Link(dir+"/driver", "/sys/bus/pci/drivers/"+driver)
	}
}

func (s server) card(dir string, node int) {
	s.function(dir, node, "mlx5_core", "vendor=0x15b3", "device=0x1017", "class=0x020700")
	s.Device(dir, "mlx5_"+path.Base(dir)[5:7], probetest.FirstGUID)
}

func (s server) gpu(dir string, node int) {
	s.function(dir, node, "nvidia", "vendor=0x10de", "class=0x030200")
}

func (s server) bridge(dir string, control uint16) {
	s.function(dir, 0, "pcieport", "vendor=0x1000", "class=0x060400")
	s.acs(dir, control)
}

// acs puts the capability behind a serial number.
func (s server) acs(bridge string, control uint16) {
	config := make([]byte, 4096)
	binary.LittleEndian.PutUint32(config[0x100:], 0x148<<20|1<<16|0x03)
	copy(config[0x104:], "SERIAL42")
	binary.LittleEndian.PutUint32(config[0x148:], 1<<16|0x0d)
	binary.LittleEndian.PutUint16(config[0x14c:], 0x5f)
	binary.LittleEndian.PutUint16(config[0x14e:], control)
	s.Write(bridge+"/config", string(config))
}

// probed is all that the step says of a machine.
func probed(t *testing.T, machine exec.Machine) string {
	host := probe.NewHost(exec.NewView(t.Context(), machine))
	hosts := []*probe.Host{host}
	env := steps.Env{Hosts: hosts, Ports: host.Ports(), Requested: true, Map: topology.New(hosts, func(*probe.Port) bool { return false })}
	result := tune.Step{}.Probe(t.Context(), env)
	lines := result.Details
	for _, f := range result.Findings {
		lines = append(lines, fmt.Sprintf("%s: %s | %s", f.Kind.Code, f.Summary, strings.Join(f.Evidence, " | ")))
	}
	return strings.Join(lines, "\n")
}

// scene is a change to the server, and what is then said. A part that starts with ! must not be.
type scene struct {
	change func(server)
	parts  []string
}

func (c scene) play(t *testing.T) {
	s := newServer(t)
	c.change(s)
	said := probed(t, s)
	for _, part := range c.parts {
		if part, banned := strings.CutPrefix(part, "!"); strings.Contains(said, part) == banned {
			t.Errorf("want %q said: %t, in:\n%s", part, !banned, said)
		}
	}
}

func play(t *testing.T, scenes map[string]scene) {
	for name, c := range scenes {
		t.Run(name, c.play)
	}
}
