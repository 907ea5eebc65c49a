package recipes_test

import (
	"net/netip"
	"os"
	shell "os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"ibwizard/exec"
	"ibwizard/fixtures"
	"ibwizard/probe"
	"ibwizard/steps"
	"ibwizard/steps/checklist"
	"ibwizard/steps/engine"
	"ibwizard/steps/engine/recipes"
	"ibwizard/steps/steptest"
	"ibwizard/tui/plain"
)

// scripts has each topic's text, after a shell has parsed it.
func scripts(t *testing.T, hosts ...*fixtures.Host) map[string]string {
	t.Helper()
	var machines []exec.Machine
	changes := 0
	for _, h := range hosts {
		machines, changes = append(machines, h), changes+len(h.Ran)
	}
	e, err := engine.Open(t.Context(), engine.Config{Steps: checklist.Steps(), UI: &plain.UI{Out: t.Output()}}, machines, steps.Sheet{})
	if err != nil {
		t.Fatal(err)
	}
	texts := map[string]string{}
	for _, recipe := range e.Recipes(t.Context()) {
		script := strings.Join(recipe.Script(), "\n") + "\n"
		if out, err := shell.Command("sh", "-nc", script).CombinedOutput(); err != nil || strings.Contains(script, "GID_INDEX") {
			t.Errorf("%v: %s\n%s", err, out, script)
		}
		if recipe.Works() == (len(recipe.Parts) == 0) || strings.Contains(script, "invalid") || strings.Contains(script, "%!") {
			t.Errorf("%s is half written:\n%s", recipe.Topic, script)
		}
		texts[recipe.Topic] = script
	}
	for _, h := range hosts {
		if changes -= len(h.Ran); len(h.Unknown) > 0 {
			t.Errorf("not simulated: %q", h.Unknown)
		}
	}
	if changes != 0 {
		t.Error("a host was changed")
	}
	return texts
}

// pair has a working link between two Proxmox nodes with GPUs. The addresses are on what build makes of each port.
func pair(t *testing.T, mode string, modern bool, addresses [2]string, build ...string) (here, peer *fixtures.Host) {
	here, peer = steptest.EquippedPair(mode, mode)
	if modern {
		steptest.Modern(here)
		steptest.Modern(peer)
	}
	steptest.On(t, here, peer).Apply("address=10.9.0.1/24").Exits(0)
	for i, h := range []*fixtures.Host{here, peer} {
		h.Write("/etc/pve", "")
		h.Modules["nvidia"] = true
		steptest.Near(h).Addresses = nil
		port := probe.NewHost(exec.NewView(t.Context(), h)).Ports()[0].Netdev
		holder := port
		for _, line := range build {
			h.IP(strings.ReplaceAll(line, "PORT", port))
			holder = "up0"
		}
		bridge := slices.IndexFunc(h.Other, func(link exec.Link) bool { return link.Name == holder })
		if bridge >= 0 {
			h.Other[bridge].Addresses = []exec.Address{{Prefix: netip.MustParsePrefix(addresses[i])}}
		} else if addresses[i] != "" {
			h.IP("link set dev "+holder+" up", "address add "+addresses[i]+" dev "+holder)
		}
	}
	return here, peer
}

var (
	ipv4 = [2]string{"10.9.0.1/24", "10.9.0.2/24"}
	ipv6 = [2]string{"fd00:9::1/64", "fd00:9::2/64"}
)

type wanted map[string][]string

func (w wanted) check(t *testing.T, texts map[string]string) {
	t.Helper()
	for topic, parts := range w {
		for _, part := range parts {
			if !strings.Contains(texts[topic], part) {
				t.Errorf("no %q in:\n%s", part, texts[topic])
			}
		}
	}
}

func TestEveryTopicHasTheLinksOwnValues(t *testing.T) {
	type scene struct {
		mode        string
		modern      bool
		addresses   [2]string
		build       []string
		change      func(here *fixtures.Host)
		both, alone wanted
	}
	steptest.Each(t, map[string]scene{
		"InfiniBand on ConnectX-3": {mode: "ib", addresses: ipv4,
			both: wanted{
				"nfs":     {"run share --export DIR --mount DIR", `10.9.0.2:"$FOLDER"`, "proto=rdma,port=20049 10.9.0.1:"},
				"nvme":    {"\nDISK=/srv/", "echo 10.9.0.1 >", "-t rdma -a 10.9.0.1", "allowed_hosts"},
				"iser":    {"create 10.9.0.1 3260", "-v iser"},
				"proxmox": {"not RDMA", "network=10.9.0.0/24", "-s 2016 10.9.0.2"},
				"mpi":     {"-H 10.9.0.2 env UCX_NET_DEVICES=ibp98s0:1", "ConnectX-3"},
				"nccl":    {"NCCL_IB_HCA==ibp17s0:1 NCCL_SOCKET_IFNAME==ibp17s0", "no GPUDirect"},
			},
			alone: wanted{"nfs": {`"$FAR_ADDRESS":"$FOLDER"`}, "mpi": {`UCX_NET_DEVICES="$FAR_DEVICE"`}, "nccl": {`=="$FAR_INTERFACE"`}},
		},
		"InfiniBand on ConnectX-5": {mode: "ib", modern: true, addresses: ipv4},
		"RoCE on ConnectX-3":       {mode: "eth", addresses: ipv4},
		"RoCE on ConnectX-5":       {mode: "eth", modern: true, addresses: ipv4, both: wanted{"nccl": {"NCCL_IB_ADDR_RANGE=10.9.0.0/24"}}},
		"IPv6": {mode: "eth", modern: true, addresses: ipv6,
			both: wanted{
				"nfs": {`"[fd00:9::2]":"$FOLDER"`, "proto=rdma6"}, "nvme": {"echo ipv6"}, "iser": {`"[fd00:9::1]":3260`},
				"proxmox": {"-s 1452"}, "nccl": {"NCCL_IB_ADDR_FAMILY=AF_INET6"},
			},
			alone: wanted{"nfs": {`"[$FAR_ADDRESS]":`}},
		},
		"a partition": {mode: "ib", addresses: ipv4, build: []string{"link add link PORT name up0 type ipoib pkey 0x8002"},
			change: func(here *fixtures.Host) {
				here.Write("/etc/opensm/partitions.conf", "Default=0x7fff,ipoib:ALL=full;\nstorage=0x2,ipoib:ALL=full;\n")
				here.RestartSM()
			},
			both:  wanted{"mpi": {"UCX_IB_PKEY=0x2"}, "nccl": {"IFNAME==up0 NCCL_IB_PKEY=1"}},
			alone: wanted{"nccl": {"$FAR_PKEY_INDEX"}},
		},
		"a VLAN": {mode: "eth", addresses: ipv4, build: []string{"link add link PORT name up0 type vlan id 5"}, both: wanted{"nccl": {"IFNAME==up0"}}},
		"a bridge": {mode: "eth", addresses: ipv4, build: []string{"link add name up0 type bridge", "link set dev PORT master up0"},
			both: wanted{"proxmox": {"grep -Fw -e up0"}},
		},
		"a switch": {mode: "ib", addresses: ipv4, both: wanted{"nfs": {`10.9.0.2:"$FOLDER"`}}, change: func(here *fixtures.Host) {
			steptest.Near(here).ThroughSwitch()
			here.RestartSM()
		}},
	}, func(t *testing.T, s scene) {
		here, peer := pair(t, s.mode, s.modern, s.addresses, s.build...)
		if s.change != nil {
			s.change(here)
		}
		here.UID, peer.UID = 1000, 1000
		both, alone := scripts(t, here, peer), scripts(t, here)
		s.both.check(t, both)
		s.alone.check(t, alone)
		for topic := range both {
			if strings.Contains(both[topic]+alone[topic], "cannot work") || strings.Contains(both[topic], "FAR_") {
				t.Errorf("got:\n%s\n%s", both[topic], alone[topic])
			}
		}
	})
}

func TestATopicThatCannotWorkSaysWhy(t *testing.T) {
	type scene struct {
		addresses [2]string
		change    func(here, peer *fixtures.Host)
		wanted
	}
	steptest.Each(t, map[string]scene{
		"no address": {change: func(_, _ *fixtures.Host) {}, wanted: wanted{
			"nvme": {"has no IP address", "ibwizard run ip"}, "proxmox": {"has no IP address"}, "mpi": {"mpirun --allow", "uname -n"},
		}},
		"two subnets": {[2]string{"10.9.0.1/24", "10.8.0.2/24"}, func(_, _ *fixtures.Host) {}, wanted{"nfs": {"not two addresses of one subnet"}}},
		"no link":     {ipv4, func(here, _ *fixtures.Host) { steptest.Unplug(here) }, wanted{"mpi": {"has no link", "ibwizard doctor"}}},
		"no device":   {ipv4, func(here, _ *fixtures.Host) { delete(here.Modules, "mlx4_ib") }, wanted{"iser": {"has no RDMA device"}}},
		"no module": {ipv4, func(_, peer *fixtures.Host) { peer.Reply("^modinfo -n nvme_rdma", 1, "not found") },
			wanted{"nvme": {"of peer has no module nvme_rdma"}, "nfs": {"mount -t nfs"}}},
		"no Proxmox": {ipv4, func(_, peer *fixtures.Host) { delete(peer.Files, "/etc/pve") }, wanted{"proxmox": {"does not run on peer"}}},
		"no GPU":     {ipv4, func(here, _ *fixtures.Host) { delete(here.Modules, "nvidia") }, wanted{"nccl": {"no NVIDIA GPU in this host"}}},
		"no GPU driver": {ipv4, func(here, _ *fixtures.Host) {
			delete(here.Modules, "nvidia")
			here.Write("/sys/bus/pci/devices/0000:41:00.0/vendor", "0x10de\n")
			here.Write("/sys/bus/pci/devices/0000:41:00.0/class", "0x030200\n")
		}, wanted{"nccl": {"driver is not loaded"}}},
	}, func(t *testing.T, s scene) {
		here, peer := pair(t, "ib", false, s.addresses)
		s.change(here, peer)
		s.check(t, scripts(t, here, peer))
	})
}

func TestAPartitionThatTheManagerLacksIsNamed(t *testing.T) {
	here, peer := pair(t, "ib", false, ipv4, "link add link PORT name up0 type ipoib pkey 0x8002")
	wanted{"nccl": {"no member of partition 0x2"}}.check(t, scripts(t, here, peer))
}

func TestACableWithTwinsUsesBoth(t *testing.T) {
	here, peer := pair(t, "ib", true, ipv4)
	fixtures.AddTwins(steptest.Near(here))
	wanted{"mpi": {"UCX_NET_DEVICES=ibp17s0:1,"}}.check(t, scripts(t, here, peer))
}

func TestEveryDemoHostGetsLinesOrAReason(t *testing.T) {
	for _, demo := range fixtures.Demos {
		t.Run(demo.Name, func(t *testing.T) { scripts(t, demo.New()) })
	}
	wanted{"mpi": {"of the same host"}}.check(t, scripts(t, fixtures.Healthy()))
}

func TestANameStaysText(t *testing.T) {
	here, peer := pair(t, "ib", false, [2]string{})
	peer.Write(probe.HostnameFile, "it's {near} $(id) 主机")
	here.Write(probe.HostnameFile, "two\nlines")
	texts := scripts(t, here, peer)
	wanted{"mpi": {`-H 'it'"'"'s {near} $(id) 主机' env`, "# ==== On this host, two lines:"}}.check(t, texts)
}

// The shell has only a stand-in for ip, so nothing that a recipe names can run.
func TestAPartStopsBeforeItsWork(t *testing.T) {
	here, peer := pair(t, "ib", false, ipv4)
	paste := func(script, ip string) string {
		dir := t.TempDir()
		if err := os.WriteFile(filepath.Join(dir, "ip"), []byte("#!/bin/sh\n"+ip), 0o755); err != nil {
			t.Fatal(err)
		}
		command := shell.Command("sh", "-c", script+"echo alive")
		command.Env = []string{"PATH=" + dir}
		out, _ := command.CombinedOutput()
		return string(out)
	}
	const skipped = "Skipped: that part is for the other host.\n"
	for topic, script := range scripts(t, here, peer) {
		if got := paste(script, ""); got != skipped+skipped+"alive\n" {
			t.Errorf("%s on a third host: %s", topic, got)
		}
	}
	for topic, script := range scripts(t, here) {
		if !slices.Contains([]string{"nvme", "iser"}, topic) && !strings.Contains(paste(script, "echo 10.9.0.1"), "Set FAR_") {
			t.Errorf("%s goes on without the far end", topic)
		}
	}
}

func TestTopicsAreReadAsPeopleTypeThem(t *testing.T) {
	for typed, want := range map[string]string{" NFS": "nfs", "ｎｖｍｅ": "nvme", "ceph": "proxmox", "": ""} {
		if got, _ := recipes.ParseTopic(typed); got != want {
			t.Errorf("%q is %q", typed, got)
		}
	}
}
