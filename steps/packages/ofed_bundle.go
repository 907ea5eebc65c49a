package packages

import (
	"path"
	"regexp"
	"strings"
	"time"

	"ibwizard/exec"
	"ibwizard/exec/state"
	"ibwizard/exec/text"
	"ibwizard/probe"
	"ibwizard/steps"
	"ibwizard/steps/system/packages"
)

const ofedDir = state.Dir + "/ofed"

// bundle is an unpacked MLNX_OFED, as its own marker files describe it.
type bundle struct {
	dir          string
	version      probe.Version
	distro, arch string
}

func readBundle(host *probe.Host, dir string) (bundle, bool) {
	installers := append(host.Glob(dir+"/mlnxofedinstall"), host.Glob(dir+"/*/mlnxofedinstall")...)
	if len(installers) == 0 {
		return bundle{}, false
	}
	dir = path.Dir(installers[0])
	return bundle{dir, probe.Version(host.Value(dir, ".mlnx")), host.Value(dir, "distro"), host.Value(dir, ".arch")}, true
}

var bundleName = regexp.MustCompile(`MLNX_OFED_LINUX-[\d.-]+-([a-z]+[\w.]+)-(x86_64|aarch64|ppc64le)`)

// namedBundle is what the file's name promises, which is enough to refuse it without unpacking.
func namedBundle(file string) bundle {
	named := bundle{version: probe.ParseOFEDVersion(path.Base(file))}
	if match := bundleName.FindStringSubmatch(path.Base(file)); match != nil {
		named.distro, named.arch = match[1], match[2]
	}
	return named
}

var distroName = regexp.MustCompile(`^([a-z]+)(\d+)`)

func (b bundle) fits(host *probe.Host) error {
	for _, card := range host.Cards() {
		if drops(b.version, card) {
			return steps.Refuse("ofed-unfit", "MLNX_OFED %s has no driver for the %s at %s (5.1 dropped it), and would take RDMA away from it; "+
				"the kernel's own driver serves this card, so leave --ofed out", b.version, card.Model.Name, card.Label())
		}
	}
	self, _ := host.Self()
	if arch := map[string]string{"amd64": "x86_64", "arm64": "aarch64"}[self.Arch]; b.arch != "" && b.arch != arch {
		return steps.Refuse("ofed-unfit", "the bundle is for %s, and this host is %s", b.arch, arch)
	}
	match, os := distroName.FindStringSubmatch(b.distro), host.OS()
	if match == nil {
		return nil
	}
	family := map[string]bool{"debian": os.ID == "debian", "ubuntu": os.Is("ubuntu"), "rhel": os.Is("rhel"), "sles": os.Is("suse"), "fc": os.ID == "fedora"}
	if same, known := family[match[1]]; known && (!same || probe.Version(match[2]).Major() != os.Version.Major()) {
		return steps.Refuse("ofed-unfit", "the bundle is for %s, and this host runs %s; get the one for this system", b.distro, os)
	}
	return nil
}

// hasModulesFor reports a bundle that needs no rebuilding: it builds through DKMS, or was built for this kernel.
func (b bundle) hasModulesFor(host *probe.Host) bool {
	if listed, err := host.Text(path.Join(b.dir, ".supported_kernels")); err == nil {
		return strings.Contains("\n"+listed+"\n", "\n"+host.Kernel()+"\n")
	}
	return len(host.Glob(b.dir+"/DEBS/mlnx-ofed-kernel-dkms*"))+len(host.Glob(b.dir+"/DEBS/*/mlnx-ofed-kernel-dkms*")) > 0
}

// planUnpack copies an image's files too, so that nothing stays mounted between the rounds.
func planUnpack(file, dir string) exec.Plan {
	if !strings.EqualFold(path.Ext(file), ".iso") {
		return exec.Plan{{Title: text.F("unpack %s", path.Base(file)), Op: exec.Unpack{Archive: file, To: dir}, Passive: true, Check: packages.RefuseArchive}}
	}
	const script = `mount -o loop,ro "$1" "$2.mnt" && cp -a "$2.mnt/." "$2"`
	plan := append(exec.Do(text.F("make room for %s", path.Base(file)), "rm", "-rf", dir), exec.Do(text.T("make its folders"), "mkdir", "-p", dir, dir+".mnt")...)
	plan = append(plan, exec.Change{
		Title: text.F("copy the files of %s", path.Base(file)), Check: packages.RefuseArchive,
		Op: exec.Run("unshare", "--mount", "sh", "-c", script, "sh", file, dir).Within(20 * time.Minute),
	})
	for i := range plan {
		plan[i].Passive = true
	}
	return plan
}
