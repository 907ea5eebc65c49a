package probe

import (
	"path"
	"regexp"
	"strconv"

	"ibwizard/exec"
)

var lockedMemory = regexp.MustCompile(`Max locked memory\s+(\d+)`)

// MemoryLockLimit is this session's limit in bytes. Root is not held to it.
func (h *Host) MemoryLockLimit() (bytes int64, limited bool) {
	limits, _ := h.Text("/proc/self/limits")
	match := lockedMemory.FindStringSubmatch(limits)
	if match == nil {
		return 0, false
	}
	bytes, err := strconv.ParseInt(match[1], 10, 64)
	return bytes, err == nil
}

// HasProvider tells whether libibverbs has its driver for a family.
func (h *Host) HasProvider(family Family) (has, known bool) {
	library := "lib" + string(family) + "-rdmav*.so"
	for _, dir := range []string{"/usr/lib/*-linux-gnu*", "/usr/lib64", "/usr/lib"} {
		if len(h.Glob(path.Join(dir, "libibverbs", library))) > 0 {
			return true, true
		}
	}
	// Before rdma-core, providers sat beside the other libraries.
	if h.Exists("/usr/lib64/lib"+string(family)+"-rdmav2.so") || h.Exists("/usr/lib/lib"+string(family)+"-rdmav2.so") {
		return true, true
	}
	_, err := h.Program("ibv_devinfo")
	return false, err == nil || exec.Missing(err)
}
