package probe

import (
	"path"

	"ibwizard/exec"
)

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
