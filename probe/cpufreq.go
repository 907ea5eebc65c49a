package probe

import "path"

// Governors maps each frequency policy's governor file to its value. It is empty in most virtual machines.
func (h *Host) Governors() map[string]string {
	governors := map[string]string{}
	for _, dir := range h.Glob("/sys/devices/system/cpu/cpufreq/policy*") {
		if file := path.Join(dir, "scaling_governor"); h.Value(file) != "" {
			governors[file] = h.Value(file)
		}
	}
	return governors
}
