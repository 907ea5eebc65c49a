package probe

import (
	"path"
	"slices"
	"strings"

	"ibwizard/exec"
	"ibwizard/exec/text"
)

// NVIDIAVersionFile names the running GPU driver, and who built it.
const NVIDIAVersionFile = "/proc/driver/nvidia/version"

// NVIDIAOpenMark stands in that file for the open kernel modules.
const NVIDIAOpenMark = "Open Kernel Module"

// GPU is a graphics or compute processor.
type GPU struct {
	Place
	NVIDIA bool
	// Driver is empty where none is bound, or if unknown. Unbound tells the two apart.
	Driver  string
	Unbound bool
}

// PassedThrough reports a GPU that is reserved for a virtual machine.
func (g GPU) PassedThrough() bool { return Function{Driver: g.Driver}.PassedThrough() }

// GPUs leaves out what only drives a console, such as a BMC's display.
func (h *Host) GPUs() []GPU {
	addresses, _ := h.List(pciDevices)
	var gpus []GPU
	for _, address := range addresses {
		if gpu, is := h.readGPU(address); is {
			gpus = append(gpus, gpu)
		}
	}
	return gpus
}

func (h *Host) readGPU(address string) (GPU, bool) {
	const nvidia, amd, intel, display, accelerator = "0x10de", "0x1002", "0x8086", "0x03", "0x12"
	dir := path.Join(pciDevices, address)
	vendor := h.Value(dir, "vendor")
	if !pciAddress.MatchString(address) || (vendor != nvidia && vendor != amd && vendor != intel) {
		return GPU{}, false
	}
	class := h.Value(dir, "class")
	if (!strings.HasPrefix(class, display) && !strings.HasPrefix(class, accelerator)) || h.Exists(path.Join(dir, "physfn")) {
		return GPU{}, false
	}
	driver, err := h.Link(path.Join(dir, "driver"))
	gpu := GPU{Place: h.PlaceOf(address), NVIDIA: vendor == nvidia, Unbound: exec.Missing(err)}
	if err == nil {
		gpu.Driver = text.Clean(path.Base(driver))
	}
	switch vendor {
	case amd: // older servers have an ATI chip for their console
		return gpu, gpu.Driver == "amdgpu"
	case intel: // the processor's own graphics sit on the root bus
		return gpu, strings.HasPrefix(class, display) && len(gpu.Bridges) > 0
	}
	return gpu, true
}

// PeerMemoryLoaded looks for NVIDIA's module under each of its names, where NCCL does.
func (h *Host) PeerMemoryLoaded() (loaded, known bool) {
	files := []string{
		"/sys/module/nvidia_peermem/version", "/sys/kernel/mm/memory_peers/nv_mem/version", "/sys/kernel/mm/memory_peers/nv_mem_nc/version",
	}
	if slices.ContainsFunc(files, h.Exists) {
		return true, true
	}
	return false, !slices.ContainsFunc(files, func(file string) bool { return !h.Lacks(file) })
}

// NVIDIADriverOpen tells the open kernel modules, which can share memory through DMA-BUF, from the proprietary ones.
func (h *Host) NVIDIADriverOpen() (open, known bool) {
	version, err := h.Text(NVIDIAVersionFile)
	return strings.Contains(version, NVIDIAOpenMark), err == nil
}
