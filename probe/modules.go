package probe

import (
	"regexp"
	"strings"

	"ibwizard/exec"
)

// ModuleMissing is true only where a module is known to be neither loaded nor built in.
func (h *Host) ModuleMissing(name string) bool {
	if !h.Lacks("/sys/module/" + name) {
		return false
	}
	builtIn, _ := h.Text("/lib/modules/" + h.Kernel() + "/modules.builtin")
	return !strings.Contains(builtIn, "/"+name+".ko")
}

// ModuleFile asks where the running kernel's copy of a module is; empty if it has none.
func (h *Host) ModuleFile(name string) (file string, known bool) {
	output := h.Query(exec.Run("modinfo", "-n", name))
	if output.Failed() != nil {
		return "", output.Err == nil
	}
	return output.LastLine(), true
}

// Blacklisted finds the lines under /etc that keep a module from loading.
func (h *Host) Blacklisted(module string) []Line {
	name := strings.ReplaceAll(regexp.QuoteMeta(module), "_", "[_-]")
	return h.Grep(regexp.MustCompile(`^\s*(blacklist\s+`+name+`\s*$|install\s+`+name+`\s+\S*/(true|false)\b)`), "/etc/modprobe.d/*.conf")
}

// ListedForBoot reports whether rdma-core, systemd or openibd is told to load a module.
func (h *Host) ListedForBoot(module string) bool {
	pattern := regexp.MustCompile(`^\s*` + regexp.QuoteMeta(module) + `\s*$`)
	// rdma-core's other lists, such as opa.conf, name the same modules, and are loaded only for other hardware.
	lists := []string{"/etc/rdma/modules/rdma.conf", "/etc/rdma/modules/infiniband.conf", "/etc/modules-load.d/*.conf"}
	return len(h.Grep(pattern, lists...)) > 0 || h.OFED().Installed
}
