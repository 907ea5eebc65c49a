package tune

import (
	"slices"

	"ibwizard/probe"
	"ibwizard/steps"
)

// firstDMABUF is the kernel in which mlx5 learnt to use it.
const firstDMABUF = "5.12"

var noPeerMemory = &steps.Kind{
	Code: "gpudirect-no-peer-memory", Severity: steps.Info, Status: steps.OK, Rung: steps.RungTraffic, Aside: true,
	Symptom: "NCCL and MPI copy through the host's memory, or cannot register the GPU's.",
	Cause:   "The card reaches a GPU's memory only through a peer-memory module, or through DMA-BUF.",
	ByHand:  "Use NVIDIA's open GPU driver on Linux 5.12 or later, or install NVIDIA's OFED and load nvidia-peermem.",
}

// judgePeerMemory names each cause once, however many GPUs share it.
func judgePeerMemory(host *probe.Host, routes []route, result *steps.Result) {
	for _, r := range routes {
		finding, found := peerMemoryFor(host, r, result)
		same := func(earlier steps.Finding) bool {
			return earlier.Kind == finding.Kind && earlier.Host == finding.Host && earlier.Card == finding.Card
		}
		if found && !slices.ContainsFunc(result.Findings, same) {
			result.Find(finding)
		}
	}
}

// peerMemoryFor gives what stands in one route's way, or else says in the result what is known.
func peerMemoryFor(host *probe.Host, r route, result *steps.Result) (finding steps.Finding, found bool) {
	loaded, knowsModule := host.PeerMemoryLoaded()
	open, knowsDriver := host.NVIDIADriverOpen()
	old := r.card.Model.Family == probe.Mlx4
	missing := noPeerMemory.OnHost(host, "no peer-memory module is loaded on %s", host.Label())
	switch {
	case old && !host.OFED().Installed:
		return noPeerMemory.OnCard(r.card, "%s cannot reach a GPU's memory", r.card.Label()).
			Saw("the kernel's own mlx4 driver has neither peer memory nor DMA-BUF").
			Do("Use a ConnectX-4 or later, or MLNX_OFED 4.9 with a peer-memory module."), true
	case !r.gpu.NVIDIA:
		result.Detail("Peer memory on %s is checked only for NVIDIA's GPUs.", host.Label())
	case r.gpu.Unbound || (r.gpu.Driver != "" && r.gpu.Driver != "nvidia"):
		return noPeerMemory.OnHost(host, "a GPU of %s runs without NVIDIA's driver", host.Label()).Saw("GPU %s", r.gpu.PCI), true
	case loaded:
		result.Detail("A peer-memory module is loaded on %s.", host.Label())
	case !old && open && probe.Version(host.Kernel()).Major() > 0 && probe.Version(host.Kernel()).Compare(firstDMABUF) >= 0:
		result.Detail("%s needs no peer-memory module: the open GPU driver and mlx5 can use DMA-BUF.", host.Label())
	case !knowsModule || (!old && (!knowsDriver || host.Kernel() == "")):
		result.Detail("Whether %s has peer memory or DMA-BUF could not be read.", host.Label())
	case old:
		return missing.Saw("mlx4 cannot use DMA-BUF").Do("Load nvidia-peermem, or nv_peer_mem with an older GPU driver."), true
	case open:
		return missing.Saw("Linux %s has DMA-BUF for RDMA only if its distribution added that", host.Kernel()), true
	default:
		return missing.Saw("the proprietary GPU driver offers no DMA-BUF"), true
	}
	return finding, false
}
