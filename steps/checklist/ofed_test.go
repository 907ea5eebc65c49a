package checklist_test

import (
	"testing"

	"ibwizard/exec"
	"ibwizard/exec/state"
	"ibwizard/fixtures"
)

const ofedBundle = "MLNX_OFED_LINUX-24.10-1.1.4.0-debian12.5-x86_64.tgz"

func TestUnfitOFEDBundleIsRefused(t *testing.T) {
	type unfit struct {
		host                       *fixtures.Host
		file, removes, code, cause string
	}
	each(t, map[string]unfit{
		"ConnectX-3":     {fixtures.Healthy(), ofedBundle, "", "ofed-unfit", "5.1 dropped it"},
		"another system": {modern(ethernet()), "MLNX_OFED_LINUX-24.10-1.1.4.0-ubuntu22.04-x86_64.iso", "", "ofed-unfit", "for ubuntu22.04"},
		"another CPU":    {modern(ethernet()), "MLNX_OFED_LINUX-24.10-1.1.4.0-debian12.5-aarch64.tgz", "", "ofed-unfit", "for aarch64"},
		"hypervisor":     {modern(ethernet()), ofedBundle, "Remv pve-qemu-kvm [8.1]\nRemv libibverbs1 [44.0-2]\n", "ofed-removes-hypervisor", "pve-qemu-kvm"},
		"other packages": {modern(ethernet()), ofedBundle, "Remv ceph-common [17.2]\n", "ofed-removes-packages", "ceph-common"},
	}, func(t *testing.T, c unfit) {
		c.host.Write("/root/"+c.file, "")
		c.host.Reply("^apt-get remove --simulate", 0, c.removes)
		on(t, c.host).run("packages", "ofed="+c.file).refuses(c.code).says(c.cause)
	})
}

// needingARebuild has a bundle that was built for another kernel.
func needingARebuild() *fixtures.Host {
	h := modern(ethernet())
	installer := fixtures.File{Mode: 0o755}
	h.Archives["/root/"+ofedBundle] = map[string]fixtures.File{
		"ofed/mlnxofedinstall": installer, "ofed/mlnx_add_kernel_support.sh": installer, "ofed/.supported_kernels": {Content: "6.1.0-18-amd64\n"},
	}
	h.Write("/root/"+ofedBundle, "")
	h.Reply("^apt-get remove", 0, "")
	h.Reply("mlnxofedinstall", 0, "")
	h.Commands["mlnx_add_kernel_support.sh"] = func([]string) exec.Output {
		const rebuilt = state.Dir + "/ofed/build/ofed-ext.tgz"
		h.Write(rebuilt, "")
		h.Archives[rebuilt] = map[string]fixtures.File{"ofed-ext/mlnxofedinstall": installer}
		return exec.Output{}
	}
	return h
}

func TestOFEDIsRebuiltAndItsRebuiltInstallerRuns(t *testing.T) {
	on(t, needingARebuild()).run("packages", "ofed="+ofedBundle).exits(0).
		says("linux-headers-6.1.0-59-amd64", "--skip-repo", "rebuilt/ofed-ext/mlnxofedinstall --without-fw-update").
		neverSays("given/ofed/mlnxofedinstall --without-fw-update", " --force")
}

func TestOFEDThatDoesNotBuildForTheKernel(t *testing.T) {
	h := needingARebuild()
	h.Reply("mlnx_add_kernel_support", 1, "ERROR: See /tmp/mlnx_iso.1_logs/mlnx_ofed_iso.1.log\nFailed to build MLNX_OFED_LINUX for 6.1.0-59-amd64\n")
	on(t, h).run("packages", "ofed="+ofedBundle).says("packages failed", "does not build for the running kernel", "mlnx_ofed_iso.1.log")
}
