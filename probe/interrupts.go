package probe

import "path"

// Interrupts gives, for each of a function's interrupts in use, the processors that it can reach.
// It is not known unless all of them could be read.
func (h *Host) Interrupts(function Function) (reach []CPUs, known bool) {
	numbers, err := h.List(path.Join(function.Dir(), "msi_irqs"))
	if err != nil {
		return nil, false
	}
	for _, number := range numbers {
		dir := path.Join("/proc/irq", number)
		// The kernel picks from the allowed ones. Older kernels do not show its pick.
		cpus := h.cpusIn(dir, "effective_affinity_list")
		if len(cpus) == 0 {
			cpus = h.cpusIn(dir, "smp_affinity_list")
		}
		if len(cpus) > 0 {
			reach = append(reach, cpus)
		} else if !h.Lacks(dir) { // a vector that no driver has requested has no folder
			return nil, false
		}
	}
	return reach, len(reach) > 0
}
