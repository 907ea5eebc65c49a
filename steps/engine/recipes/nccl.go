package recipes

import (
	"fmt"

	"ibwizard/exec"
	"ibwizard/exec/text"
	"ibwizard/probe"
)

func nccl() topic {
	return topic{name: "nccl", title: text.T("NCCL between GPUs"), unfit: lacksGPU, unready: lacksVerbs, write: writeNCCL}
}

func lacksGPU(host *probe.Host) []Obstacle {
	switch has, known := host.HasCUDACard(); {
	case !host.ModuleMissing("nvidia") || !known:
		return nil
	case has:
		return []Obstacle{{
			text.F("NVIDIA's GPU driver is not loaded on %s.", host.Label()), text.T("Install it, until `nvidia-smi` lists the GPU."),
		}}
	}
	return []Obstacle{{text.F("There is no NVIDIA GPU in %s.", host.Label()), text.T("For work on CPUs, see the topic mpi.")}}
}

func writeNCCL(l link) ([]string, []Part) {
	notes := []string{
		text.T("The NCCL_ variables serve any launcher, such as torchrun. From 2.21 on, NCCL picks the GID itself; do not set one."),
		mpirunNote(),
	}
	if l.hasMlx4() {
		notes = append(notes, text.T("With the kernel's own driver, ConnectX-3 and older cards have no GPUDirect: the data passes through the host's memory."))
	}
	openMPI := tool{program: "mpirun", debian: "openmpi-bin"}
	far := l.script(true, text.T("check the GPU, and install Open MPI"), nil)
	far.run("nvidia-smi -L")
	far.install(openMPI)

	s := l.script(false, text.T("run a test on both hosts"), nil)
	s.choose(`PROGRAM="$HOME/nccl-tests/build/all_reduce_perf -b 8 -e 128M -f 2 -g 1"`,
		text.T("PROGRAM comes from github.com/NVIDIA/nccl-tests, built with `make MPI=1` on both hosts."))
	s.needFarRank()
	if l.addressed() {
		s.needFar("FAR_INTERFACE", text.T("Set FAR_INTERFACE to the interface of the far host on this link."))
	}
	if l.near.partition() != 0 {
		s.needFar("FAR_PKEY_INDEX", text.F("Set FAR_PKEY_INDEX to the place of partition %#x in the P_Key table of the far host.", l.near.partition()))
	}
	s.install(openMPI)
	s.explain(text.T("Proof: NCCL_NET=IB forbids sockets, and the log says `Using network IB`. GDRDMA in it means GPUDirect."))
	s.mpirun(l.ncclSettings)
	return notes, []Part{far.part(), s.part()}
}

// ncclSettings start names with "=", without which NCCL matches prefixes.
func (l link) ncclSettings(e end) []string {
	settings := []string{"NCCL_NET=IB", "NCCL_DEBUG=INFO", "NCCL_IB_HCA==" + e.devices()}
	if l.addressed() {
		settings = append(settings, "NCCL_SOCKET_IFNAME=="+pick(e.port == nil, `"$FAR_INTERFACE"`, exec.Quote(e.holder.Name)))
	}
	if l.addressed() && l.ipv6() {
		settings = append(settings, "NCCL_SOCKET_FAMILY=AF_INET6")
	}
	if key := l.near.partition(); key != 0 && e.port == nil {
		settings = append(settings, `NCCL_IB_PKEY="$FAR_PKEY_INDEX"`)
	} else if key != 0 {
		if index, found := e.port.PKeyIndex(key); found {
			settings = append(settings, fmt.Sprintf("NCCL_IB_PKEY=%d", index))
		}
	}
	if l.near.port.Layer == probe.Ethernet {
		settings = append(settings, l.gidChoice()...)
	}
	return settings
}

// gidChoice steers NCCL to the link's address. Left alone, it takes any of IPv4 and RoCE v2.
func (l link) gidChoice() (settings []string) {
	if l.ipv6() {
		settings = append(settings, "NCCL_IB_ADDR_FAMILY=AF_INET6")
	}
	// Twins and routed ends are in other subnets, which a range would shut out.
	if len(l.near.port.Twins()) == 0 && (l.far.port == nil || l.sharesSubnet()) {
		settings = append(settings, "NCCL_IB_ADDR_RANGE="+l.near.address.Masked().String())
	}
	if l.near.port.DefaultRoCE() == 1 {
		settings = append(settings, "NCCL_IB_ROCE_VERSION_NUM=1")
	}
	return settings
}
