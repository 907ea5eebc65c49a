package probe

import (
	"regexp"
	"strings"

	"ibwizard/exec"
	"ibwizard/exec/text"
)

// OFED is NVIDIA's own driver stack, which replaces the kernel's modules and the system's RDMA packages.
type OFED struct {
	Installed bool
	Name      string
	Version   Version
}

var ofedVersion = regexp.MustCompile(`(?:OFED_LINUX|OFED-internal|mlnx-en)-(\d+\.\d+-\d+(?:\.\d+)*)`)

// ParseOFEDVersion reads `ofed_info -s`, or a bundle's file name.
func ParseOFEDVersion(text string) Version {
	if match := ofedVersion.FindStringSubmatch(text); match != nil {
		return Version(match[1])
	}
	return ""
}

// OFED recognises MLNX_OFED and DOCA-OFED.
func (h *Host) OFED() OFED {
	return Fact(h, "ofed", func() OFED {
		if !h.Has("ofed_info") && !h.Exists("/etc/init.d/openibd") {
			return OFED{}
		}
		said := h.Query(exec.Run("ofed_info", "-s")).Text
		stack := OFED{Installed: true, Name: "MLNX_OFED", Version: ParseOFEDVersion(said)}
		if strings.Contains(said, "OFED-internal") || h.Exists("/opt/mellanox/doca") {
			stack.Name = "DOCA-OFED"
		}
		return stack
	})
}

func (o OFED) String() string { return strings.TrimSpace(o.Name + " " + string(o.Version)) }

// OFEDReport is what NVIDIA's installer or its openibd script said.
type OFEDReport struct {
	Succeeded bool
	// MissingPackages must be installed first.
	MissingPackages []string
	// Dependants keep the installer from removing the system's RDMA packages.
	Dependants        []string
	UnsupportedKernel string
	BuildFailed       bool
	FailedPackage     string
	// Holder is a module that keeps the stack from unloading.
	Holder         string
	ModulesMissing bool
	Log            string
}

var (
	ofedInstallHint = regexp.MustCompile(`(?m)^\s*(?:Run:\s*)?(?:yum|dnf|apt-get|zypper) install ([\w.+ -]+)$`)
	ofedDependants  = regexp.MustCompile(`should be removed before uninstalling [^\n]*\n+([\w.+: -]+)\n`)
	ofedKernel      = regexp.MustCompile(`The (\S+) kernel is installed, \S+ does not have drivers`)
	ofedPackage     = regexp.MustCompile(`Error: (\S+) installation failed`)
	ofedHolder      = regexp.MustCompile(`is in use by: (\w+)`)
	ofedLog         = regexp.MustCompile(`(/\S+\.log)\b`)
)

// ParseOFEDReport reads the output of mlnxofedinstall, mlnx_add_kernel_support.sh or openibd.
func ParseOFEDReport(printed string) OFEDReport {
	printed = text.CleanLines(printed)
	last := func(pattern *regexp.Regexp) string {
		if matches := pattern.FindAllStringSubmatch(printed, -1); matches != nil {
			return matches[len(matches)-1][1]
		}
		return ""
	}
	report := OFEDReport{
		MissingPackages: packageNames(last(ofedInstallHint)), Dependants: packageNames(last(ofedDependants)),
		UnsupportedKernel: last(ofedKernel), FailedPackage: last(ofedPackage),
		BuildFailed: strings.Contains(printed, "Failed to build"), Holder: last(ofedHolder), Log: last(ofedLog),
		ModulesMissing: strings.Contains(printed, "does not exist, skipping"),
	}
	saysDone := containsAny(printed,
		"Installation passed successfully", "Installation finished successfully", "Loading HCA driver")
	report.Succeeded = saysDone && !strings.Contains(printed, "[FAILED]")
	return report
}

// packageNames leaves out what a package manager would take for an option.
func packageNames(text string) []string {
	var names []string
	for name := range strings.FieldsSeq(text) {
		if !strings.HasPrefix(name, "-") {
			names = append(names, name)
		}
	}
	return names
}
