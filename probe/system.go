package probe

import (
	"path"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"ibwizard/exec"
	"ibwizard/exec/text"
)

// OS is /etc/os-release.
type OS struct {
	ID      string
	Like    []string
	Name    string
	Version Version
	Proxmox bool
}

// ParseShellVariables reads lines of NAME=value, as in os-release and /etc/default. The last one of a name counts.
func ParseShellVariables(content string) map[string]string {
	variables := map[string]string{}
	for line := range strings.Lines(content) {
		name, value, found := strings.Cut(strings.TrimSpace(text.Clean(line)), "=")
		if found && !strings.HasPrefix(name, "#") {
			variables[strings.TrimSpace(strings.TrimPrefix(name, "export "))] = shellValue(strings.TrimSpace(value))
		}
	}
	return variables
}

func shellValue(text string) string {
	end := " #"
	if strings.HasPrefix(text, `"`) || strings.HasPrefix(text, "'") {
		end, text = text[:1], text[1:]
	}
	value, _, _ := strings.Cut(text, end)
	return strings.TrimSpace(value)
}

// OS names the system.
func (h *Host) OS() OS {
	text, _ := h.Text("/etc/os-release")
	values := ParseShellVariables(text)
	return OS{
		ID: values["ID"], Like: strings.Fields(values["ID_LIKE"]), Version: Version(values["VERSION_ID"]),
		Name: strings.TrimSuffix(values["NAME"], " GNU/Linux"), Proxmox: h.Exists("/etc/pve"),
	}
}

// Is reports whether the system is one of these, or is built on one.
func (o OS) Is(ids ...string) bool {
	return slices.ContainsFunc(ids, func(id string) bool { return o.ID == id || slices.Contains(o.Like, id) })
}

func (o OS) String() string {
	name := strings.TrimSpace(o.Name + " " + string(o.Version))
	if o.Proxmox {
		return text.F("Proxmox (%s)", name)
	}
	return name
}

// HostnameFile holds the kernel's name for the host.
const HostnameFile = "/proc/sys/kernel/hostname"

// Hostname is the kernel's name for the host.
func (h *Host) Hostname() string { return h.Value(HostnameFile) }

// Kernel is the running release.
func (h *Host) Kernel() string { return h.Value("/proc/sys/kernel/osrelease") }

// InVM reports a guest, whose reboot does not reset a card that was passed to it.
func (h *Host) InVM() bool {
	return containsAny(h.Value("/sys/class/dmi/id/sys_vendor"), "QEMU", "VMware", "Xen", "Microsoft", "innotek")
}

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

// Line is one line of a configuration file.
type Line struct {
	File   string
	Number int
	Text   string
}

func (l Line) String() string { return l.File + ":" + strconv.Itoa(l.Number) + ": " + l.Text }

// Grep finds the lines that match, in the files that match.
func (h *Host) Grep(pattern *regexp.Regexp, globs ...string) []Line {
	var found []Line
	for _, glob := range globs {
		for _, file := range h.Glob(glob) {
			lines, _ := h.Matches(file, pattern)
			for _, line := range lines {
				digits, content, _ := strings.Cut(line, ":")
				number, _ := strconv.Atoi(digits)
				found = append(found, Line{file, number, strings.TrimSpace(text.Clean(content))})
			}
		}
	}
	return found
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

var lockedMemory = regexp.MustCompile(`Max locked memory\s+(\d+)`)

// MemoryLockLimit is this session's limit in bytes. Root is not held to it.
func (h *Host) MemoryLockLimit() (bytes int64, limited bool) {
	text, _ := h.Text("/proc/self/limits")
	match := lockedMemory.FindStringSubmatch(text)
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
