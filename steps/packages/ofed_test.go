package packages_test

import (
	"testing"

	"ibwizard/exec"
	"ibwizard/exec/state"
	"ibwizard/fixtures"
	"ibwizard/steps/steptest"
)

func TestOFEDThatDroppedTheCard(t *testing.T) {
	h := steptest.WithOFED(fixtures.Stuck(), "MLNX_OFED_LINUX-5.8-1.1.2.1")
	h.Modules["mlx4_ib"] = false
	steptest.On(t, h).Fix().Blames("ofed-drops-card").Says("kernel's own driver").ChangesNothing()
}

func TestOFEDThatBreaksAnInboxModule(t *testing.T) {
	h := steptest.WithOFED(steptest.Modern(steptest.Ethernet()), "MLNX_OFED_LINUX-24.04-0.6.6.0")
	h.KernelLog = "[ 9.1] ksmbd: disagrees about version of symbol ib_mr_pool_destroy\n"
	steptest.On(t, h).Status().Blames().Says("does not load with this stack: ksmbd")

	h.Modules["mlx_compat"] = false
	h.Reply("openibd restart", 1, "rmmod: ERROR: Module rdma_cm is in use by: ksmbd\n")
	steptest.On(t, h).Run("packages", "restart-driver").Says("the module ksmbd keeps the stack from unloading")
}

func TestKernelThatOutranOFED(t *testing.T) {
	h := steptest.WithOFED(steptest.Modern(fixtures.Stuck()), "MLNX_OFED_LINUX-5.8-1.1.2.1")
	h.Modules["mlx5_ib"] = false
	h.Reply("^modinfo -n ib_core", 0, "/lib/modules/6.1.0-59-amd64/kernel/drivers/infiniband/core/ib_core.ko\n")
	steptest.On(t, h).Fix().Blames("ofed-modules-missing").ChangesNothing()
}

const ofedBundle = "MLNX_OFED_LINUX-24.10-1.1.4.0-debian12.5-x86_64.tgz"

func TestUnfitOFEDBundleIsRefused(t *testing.T) {
	type unfit struct {
		host                       *fixtures.Host
		file, removes, code, cause string
	}
	steptest.Each(t, map[string]unfit{
		"ConnectX-3": {fixtures.Healthy(), ofedBundle, "", "ofed-unfit", "5.1 dropped it"},
		"another system": {steptest.Modern(steptest.Ethernet()), "MLNX_OFED_LINUX-24.10-1.1.4.0-ubuntu22.04-x86_64.iso", "",
			"ofed-unfit", "for ubuntu22.04"},
		"another CPU": {steptest.Modern(steptest.Ethernet()), "MLNX_OFED_LINUX-24.10-1.1.4.0-debian12.5-aarch64.tgz", "",
			"ofed-unfit", "for aarch64"},
		"hypervisor": {steptest.Modern(steptest.Ethernet()), ofedBundle,
			"Remv pve-qemu-kvm [8.1]\nRemv libibverbs1 [44.0-2]\n", "ofed-removes-hypervisor", "pve-qemu-kvm"},
		"other packages": {steptest.Modern(steptest.Ethernet()), ofedBundle, "Remv ceph-common [17.2]\n", "ofed-removes-packages", "ceph-common"},
	}, func(t *testing.T, c unfit) {
		c.host.Write("/root/"+c.file, "")
		c.host.Reply("^apt-get remove --simulate", 0, c.removes)
		steptest.On(t, c.host).Run("packages", "ofed="+c.file).Refuses(c.code).Says(c.cause)
	})
}

// needingARebuild has a bundle that was built for another kernel.
func needingARebuild() *fixtures.Host {
	h := steptest.Modern(steptest.Ethernet())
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
	steptest.On(t, needingARebuild()).Run("packages", "ofed="+ofedBundle).Exits(0).
		Says("linux-headers-6.1.0-59-amd64", "--skip-repo", "rebuilt/ofed-ext/mlnxofedinstall --without-fw-update").
		NeverSays("given/ofed/mlnxofedinstall --without-fw-update", " --force")
}

func TestOFEDThatDoesNotBuildForTheKernel(t *testing.T) {
	h := needingARebuild()
	h.Reply("mlnx_add_kernel_support", 1, "ERROR: See /tmp/mlnx_iso.1_logs/mlnx_ofed_iso.1.log\nFailed to build MLNX_OFED_LINUX for 6.1.0-59-amd64\n")
	steptest.On(t, h).Run("packages", "ofed="+ofedBundle).
		Says("packages failed", "does not build for the running kernel", "mlnx_ofed_iso.1.log")
}

func TestNVIDIAsStackIsRecognisedAndNeverMixed(t *testing.T) {
	type stack struct{ said, named string }
	steptest.Each(t, map[string]stack{
		"MLNX_OFED": {"MLNX_OFED_LINUX-5.8-1.1.2.1", "MLNX_OFED 5.8"},
		"DOCA-OFED": {"OFED-internal-25.10-1.7.1", "DOCA-OFED 25.10"},
	}, func(t *testing.T, s stack) {
		h := steptest.WithOFED(steptest.Modern(fixtures.Stuck()), s.said)
		h.Purge("perftest", "mstflint", "opensm")
		steptest.On(t, h).Apply().Says("must not be mixed", s.named).ChangesNothing()
	})
}

func TestOpenibdStartsAtBoot(t *testing.T) {
	h := steptest.WithOFED(steptest.Modern(fixtures.Stuck()), "MLNX_OFED_LINUX-5.8-1.1.2.1")
	delete(h.Files, "/etc/systemd/system/multi-user.target.wants/openibd.service")
	steptest.On(t, h).Run("packages").Exits(0).Says("systemctl enable openibd.service").NeverSays("restart")
}

func TestOpenibdRestartsOnlyWithConsentAndAWarning(t *testing.T) {
	h := steptest.WithOFED(steptest.Modern(steptest.Ethernet()), "MLNX_OFED_LINUX-5.8-1.1.2.1")
	h.Modules["mlx_compat"] = false
	steptest.On(t, h).Run("packages").Exits(3).ChangesNothing()
	steptest.On(t, h).Run("packages", "restart-driver", "dry-run").Says("openibd restart", "Every ConnectX link of this host drops")
}
