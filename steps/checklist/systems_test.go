package checklist_test

import (
	"testing"

	"ibwizard/fixtures"
)

func bare() *fixtures.Host {
	h := fixtures.NewHost()
	fixtures.Connect(h.AddCard(0x11, "ib").Ports[0], h.AddCard(0x62, "ib").Ports[0], "FDR")
	return h
}

func TestEachFamilyGetsItsOwnPackagesAndOpenSMService(t *testing.T) {
	type family struct{ id, like, manager, install, packages, config string }
	const rpms = "libibverbs-utils librdmacm-utils infiniband-diags perftest libibverbs"
	each(t, map[string]family{
		"dnf":    {"rocky", "rhel centos fedora", "dnf", "dnf install -y", rpms, "GUIDS=0x0002c90300a10001"},
		"yum":    {"centos", "rhel fedora", "yum", "yum install -y", rpms, "/etc/sysconfig/opensm"},
		"zypper": {"opensuse-leap", "suse opensuse", "zypper", "zypper --non-interactive install", rpms, "guid 0x0002c90300a10001"},
		"pacman": {"arch", "", "pacman", "pacman -S --needed", "--noconfirm rdma-core pciutils\n", "/etc/opensm/opensm.conf"},
	}, func(t *testing.T, f family) {
		on(t, runs(bare(), f.id, f.like, "9", f.manager)).run("packages", "dry-run").says(f.install, f.packages).neverSays("apt-get", "opensm")

		h := runs(fixtures.Stuck(), f.id, f.like, "9", f.manager)
		delete(h.Files, "/etc/default/opensm")
		before := h.Configuration()
		on(t, h).run("opensm").exits(0).says(f.config, "systemctl enable opensm.service").neverSays("udev")
		on(t, h).undo("opensm")
		sameConfiguration(t, before, h)
	})
}

func TestArchIsToldWhereOpenSMIs(t *testing.T) {
	h := runs(fixtures.Stuck(), "arch", "", "", "pacman")
	h.Purge("opensm")
	on(t, h).fix().blames("sm-not-installed").says("AUR").changesNothing()
}

func TestProxmoxEnterpriseRepositoryIsOnlyAWarning(t *testing.T) {
	h := bare()
	h.Files["/etc/pve"] = folder()
	h.Reply("^apt-get update", 100, "Err:4 https://enterprise.proxmox.com/debian/pve bookworm InRelease\n  401  Unauthorized [IP: 192.0.2.1 443]\n")
	on(t, h).run("packages").exits(0).blames("repository-unauthorized")
}

func TestMissingKernelModulesAreNamed(t *testing.T) {
	without := func(h *fixtures.Host) *fixtures.Host {
		h.Modules["mlx4_ib"] = false
		h.Reply("^modinfo", 1, "modinfo: ERROR: Module mlx4_ib not found.\n")
		return h
	}
	ubuntu := without(runs(fixtures.Stuck(), "ubuntu", "debian", "22.04", "apt-get"))
	on(t, ubuntu).fix("dry-run").blames("kernel-modules-missing").says("--force-confold linux-modules-extra-6.1.0-59-amd64")
	on(t, without(fixtures.Stuck())).fix().blames("kernel-modules-missing").changesNothing()
}

func TestKernelWithoutMlx4(t *testing.T) {
	h := runs(fixtures.Stuck(), "rhel", "fedora", "10.0", "dnf")
	h.Cards[0].Driver, h.Cards[1].Driver = "", ""
	h.Reply("^modprobe -R", 1, "")
	on(t, h).fix().blames("driver-missing").says("kmod-mlx4").changesNothing()
}

func TestFailedInstallIsExplained(t *testing.T) {
	each(t, map[string][2]string{
		"offline":   {"E: Unable to locate package rdma-core", "bring rdma-core pciutils"},
		"held lock": {"E: Could not get lock /var/lib/dpkg/lock-frontend. It is held by process 7 (apt)", "another program holds"},
		"full disk": {"E: You don't have enough free space in /var/cache/apt/archives/.", "the disk is full"},
	}, func(t *testing.T, c [2]string) {
		h := bare()
		h.Reply("^apt-get install", 100, c[0]+"\n")
		on(t, h).run("packages").says("packages failed", c[1])
	})
}

func TestOfflineInstallTakesAFolderAndLeavesOpenSMForLater(t *testing.T) {
	h := bare()
	h.Files["/mnt/usb"] = folder()
	on(t, h).run("packages", "package-dir=/mnt/usb").refuses("bad-input").says("bring rdma-core")
	h.Write("/mnt/usb/rdma-core_44.deb", "")
	on(t, h).run("packages", "package-dir=/mnt/usb").exits(0).says("--with-source=/mnt/usb/rdma-core_44.deb").neverSays("apt-get update")

	h = runs(bare(), "rocky", "rhel", "9", "dnf")
	h.Write("/mnt/usb/rdma-core-48.rpm", "")
	h.Write("/mnt/usb/opensm-3.3.rpm", "")
	on(t, h).run("packages", "package-dir=/mnt/usb", "dry-run").says("/mnt/usb/rdma-core-48.rpm").neverSays("opensm-3.3")
}

func TestNVIDIAsStackIsRecognisedAndNeverMixed(t *testing.T) {
	type stack struct{ said, named string }
	each(t, map[string]stack{
		"MLNX_OFED": {"MLNX_OFED_LINUX-5.8-1.1.2.1", "MLNX_OFED 5.8"},
		"DOCA-OFED": {"OFED-internal-25.10-1.7.1", "DOCA-OFED 25.10"},
	}, func(t *testing.T, s stack) {
		h := withOFED(modern(fixtures.Stuck()), s.said)
		h.Purge("perftest", "mstflint", "opensm")
		on(t, h).apply().says("must not be mixed", s.named).changesNothing()
	})
}

func TestNVIDIAsServicesStartAtBoot(t *testing.T) {
	h := withOFED(modern(fixtures.Stuck()), "MLNX_OFED_LINUX-5.8-1.1.2.1")
	delete(h.Files, "/etc/systemd/system/multi-user.target.wants/openibd.service")
	h.Write("/lib/systemd/system/opensmd.service", "")
	on(t, h).run("packages").exits(0).says("systemctl enable openibd.service").neverSays("restart")
	on(t, h).run("opensm", "dry-run").says("/etc/opensm/opensm.conf", "systemctl enable opensmd.service")
}

func TestOpenibdRestartsOnlyWithConsentAndAWarning(t *testing.T) {
	h := withOFED(modern(ethernet()), "MLNX_OFED_LINUX-5.8-1.1.2.1")
	h.Modules["mlx_compat"] = false
	on(t, h).run("packages").exits(3).changesNothing()
	on(t, h).run("packages", "restart-driver", "dry-run").says("openibd restart", "Every ConnectX link of this host drops")
}
