package tune_test

import (
	"strings"
	"testing"

	"ibwizard/exec"
	"ibwizard/exec/bundle"
	"ibwizard/exec/exectest/check"
	"ibwizard/probe"
	"ibwizard/probe/redact"
	"ibwizard/probe/replay"
)

const (
	openDriver   = "NVRM version: NVIDIA UNIX Open Kernel Module for x86_64  580.95.05  Release Build  (alice@builder7)\n"
	closedDriver = "NVRM version: NVIDIA UNIX x86_64 Kernel Module  580.95.05  Tue Sep 23 10:11:16 UTC 2025\n"
)

func withGPU(change func(server)) func(server) {
	return func(s server) {
		s.gpu(gpuDir, 0)
		s.Write(probe.NVIDIAVersionFile, openDriver)
		change(s)
	}
}

func (s server) iommu(dir, domain string) {
	s.Link(dir+"/iommu_group", "/sys/kernel/iommu_groups/7")
	s.Set("/sys/kernel/iommu_groups/7", "type="+domain)
}

func TestTheNearestCardGoesByTheTreeAndThenTheNode(t *testing.T) {
	const beside, sameNode, farNode = "/sys/devices/pci0000:00/0000:00:02.0/", "/sys/devices/pci0000:40/0000:40:01.0/",
		"/sys/devices/pci0000:80/0000:80:01.0/"
	play(t, map[string]scene{
		"a switch": {withGPU(func(s server) { s.card(beside+"0000:10:00.0", 0) }),
			[]string{"GPU 04:00.0: The nearest card is 03:00.0. The way stays within a PCIe switch. The GPU's CPUs are 0-7, on node 0."}},
		"a host bridge": {func(s server) { s.gpu(beside+"0000:10:00.0", 0); s.card(sameNode+"0000:41:00.0", 0) },
			[]string{"card is 03:00.0", "one host bridge", "!ACS"}},
		"a node": {func(s server) {
			s.gpu(farNode+"0000:81:00.0", 1)
			s.card("/sys/devices/pci0000:c0/0000:c0:01.0/0000:c1:00.0", 1)
		},
			[]string{"card is c1:00.0", "within one NUMA node", "CPUs are 8-15"}},
		"a tie, far away": {func(s server) { s.gpu(farNode+"0000:81:00.0", 1); s.card(sameNode+"0000:41:00.0", 0) },
			[]string{"cards are 03:00.0 and 41:00.0", "another NUMA node"}},
		"no GPUs": {func(s server) {
			s.function(beside+"0000:10:00.0", 0, "ast", "vendor=0x1a03", "class=0x030000")
			s.function(beside+"0000:10:01.0", 0, "mgag200", "vendor=0x102b", "class=0x030000")
			s.function(beside+"0000:10:02.0", 0, "radeon", "vendor=0x1002", "class=0x030000")
			s.function(beside+"0000:10:03.0", 0, "", "vendor=0x10de", "class=0x068000")
			s.function("/sys/devices/pci0000:00/0000:00:05.0", 0, "i915", "vendor=0x8086", "class=0x030000")
		}, []string{"!GPU", "!IOMMU"}},
		"passed through": {func(s server) { s.function(gpuDir, 0, "vfio-pci", "vendor=0x10de", "class=0x030200") },
			[]string{"reserved for a virtual machine", "!gpudirect"}},
	})
}

func TestWhatStandsInGPUDirectsWay(t *testing.T) {
	closed := func(s server) { s.Write(probe.NVIDIAVersionFile, closedDriver) }
	play(t, map[string]scene{
		"nothing":                 {withGPU(func(server) {}), []string{"redirects nothing", "off, or in passthrough", "can use DMA-BUF", "!gpudirect"}},
		"ACS":                     {withGPU(func(s server) { s.acs(gpuPort, 0x1d) }), []string{"gpudirect-acs", "at 0000:02:08.0", "!redirects nothing"}},
		"ACS above":               {withGPU(func(s server) { s.bridge("/sys/devices/pci0000:00/0000:00:01.0", 0x1d) }), []string{"!gpudirect-acs"}},
		"ACS that only validates": {withGPU(func(s server) { s.acs(gpuPort, 0x01) }), []string{"redirects nothing"}},
		"ACS without root": {withGPU(func(s server) {
			s.Other[exec.ReadSelf].Self.UID = 1000
			s.Write(gpuPort+"/config", string(make([]byte, 64)))
		}), []string{"that needs root", "!redirects nothing", "!gpudirect-acs"}},
		"a vanished bridge": {withGPU(func(s server) { s.Write(gpuPort+"/config", strings.Repeat("\xff", 4096)) }),
			[]string{"could not be read at 0000:02:08.0"}},
		"IOMMU":         {withGPU(func(s server) { s.iommu(cardDir, "DMA-FQ") }), []string{"gpudirect-iommu", "for 0000:03:00.0"}},
		"passthrough":   {withGPU(func(s server) { s.iommu(cardDir, "identity") }), []string{"passthrough mode", "!gpudirect"}},
		"IOMMU unknown": {withGPU(func(s server) { s.iommu(cardDir, "unknown") }), []string{"IOMMU's mode", "!passthrough mode"}},
		"closed driver": {withGPU(closed), []string{"gpudirect-no-peer-memory", "proprietary"}},
		"module": {withGPU(func(s server) { closed(s); s.Set("/sys/module/nvidia_peermem", "version=580.95.05") }),
			[]string{"module is loaded", "!gpudirect"}},
		"old kernel":     {withGPU(func(s server) { s.Set("/proc/sys/kernel", "osrelease=5.4.0-1") }), []string{"only if its distribution"}},
		"driver unknown": {func(s server) { s.gpu(gpuDir, 0) }, []string{"DMA-BUF could not be read", "!gpudirect"}},
		"nouveau": {func(s server) { s.function(gpuDir, 0, "nouveau", "vendor=0x10de", "class=0x030000") },
			[]string{"without NVIDIA's driver"}},
		"AMD": {func(s server) { s.function(gpuDir, 0, "amdgpu", "vendor=0x1002", "class=0x120000") },
			[]string{"nearest card is 03:00.0", "only for NVIDIA's", "!gpudirect"}},
	})
}

func TestARedactedBundleSaysTheSameWithoutSerialNumberOrBuilder(t *testing.T) {
	s := newServer(t)
	withGPU(func(s server) { s.acs(gpuPort, 0x1d); s.iommu(gpuDir, "DMA") })(s)
	s.Set(cardDir+"/msi_irqs", "40=msix")
	s.Set("/proc/irq/40", "effective_affinity_list=3")
	s.Set(cardDir+"/infiniband/mlx5_03/ports/1", "link_layer=Ethernet")
	s.Set(cardDir+"/net/eth2", "type=1", "dev_port=0")
	s.Other[exec.ReadPause] = exec.Response{Pause: &exec.Pause{}}
	s.Other[exec.ReadPFC] = exec.Response{PFC: &exec.PFC{Enabled: 1 << 3}}
	recorder := &bundle.Recorder{Machine: s}
	want := probed(t, recorder)
	check.Equal(t, "flow control", strings.Contains(want, "Pause is off. PFC is on for priority 3."), true)
	redacted := redact.Bundle(bundle.Bundle{Hosts: []bundle.Recording{recorder.Recording()}}).Hosts[0]
	check.Equal(t, "the replay", probed(t, replay.New(redacted)), want)

	var earlier bundle.Recording
	for _, reading := range redacted.Reads {
		if data := string(reading.Response.Data); strings.Contains(data, "SERIAL42") || strings.Contains(data, "alice") {
			t.Errorf("%s still holds %q", reading.Request.Subject, data)
		}
		if kind := reading.Request.Kind; kind != exec.ReadPause && kind != exec.ReadPFC {
			earlier.Reads = append(earlier.Reads, reading)
		}
	}
	check.Equal(t, "an earlier release's bundle",
		strings.Contains(probed(t, replay.New(earlier)), "Pause could not be read. PFC could not be read."), true)
}
