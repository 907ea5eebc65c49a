package packages_test

import (
	"io/fs"
	"testing"

	"ibwizard/fixtures"
	"ibwizard/steps/steptest"
)

func TestEachFamilyGetsItsOwnPackagesAndOpenSMService(t *testing.T) {
	type family struct{ id, like, manager, install, packages, config string }
	const rpms = "libibverbs-utils librdmacm-utils infiniband-diags perftest libibverbs"
	steptest.Each(t, map[string]family{
		"dnf":    {"rocky", "rhel centos fedora", "dnf", "dnf install -y", rpms, "GUIDS=0x0002c90300a10001"},
		"yum":    {"centos", "rhel fedora", "yum", "yum install -y", rpms, "/etc/sysconfig/opensm"},
		"zypper": {"opensuse-leap", "suse opensuse", "zypper", "zypper --non-interactive install", rpms, "guid 0x0002c90300a10001"},
		"pacman": {"arch", "", "pacman", "pacman -S --needed", "--noconfirm rdma-core pciutils\n", "/etc/opensm/opensm.conf"},
	}, func(t *testing.T, f family) {
		steptest.On(t, steptest.Runs(steptest.Bare(), f.id, f.like, "9", f.manager)).Run("packages", "dry-run").
			Says(f.install, f.packages).NeverSays("apt-get", "opensm")

		h := steptest.Runs(fixtures.Stuck(), f.id, f.like, "9", f.manager)
		delete(h.Files, "/etc/default/opensm")
		before := h.Configuration()
		steptest.On(t, h).Run("opensm").Exits(0).Says(f.config, "systemctl enable opensm.service").NeverSays("udev")
		steptest.On(t, h).Undo("opensm")
		steptest.SameConfiguration(t, before, h)
	})
}

func TestProxmoxEnterpriseRepositoryIsOnlyAWarning(t *testing.T) {
	h := steptest.Bare()
	h.Files["/etc/pve"] = fixtures.File{Mode: fs.ModeDir}
	h.Reply("^apt-get update", 100, "Err:4 https://enterprise.proxmox.com/debian/pve bookworm InRelease\n  401  Unauthorized [IP: 192.0.2.1 443]\n")
	steptest.On(t, h).Run("packages").Exits(0).Blames("repository-unauthorized")
}

func TestFailedInstallIsExplained(t *testing.T) {
	steptest.Each(t, map[string][2]string{
		"offline":   {"E: Unable to locate package rdma-core", "bring rdma-core pciutils"},
		"held lock": {"E: Could not get lock /var/lib/dpkg/lock-frontend. It is held by process 7 (apt)", "another program holds"},
		"full disk": {"E: You don't have enough free space in /var/cache/apt/archives/.", "the disk is full"},
	}, func(t *testing.T, c [2]string) {
		h := steptest.Bare()
		h.Reply("^apt-get install", 100, c[0]+"\n")
		steptest.On(t, h).Run("packages").Says("packages failed", c[1])
	})
}

func TestOfflineInstallTakesAFolderAndLeavesOpenSMForLater(t *testing.T) {
	h := steptest.Bare()
	h.Files["/mnt/usb"] = fixtures.File{Mode: fs.ModeDir}
	steptest.On(t, h).Run("packages", "package-dir=/mnt/usb").Refuses("bad-input").Says("bring rdma-core")
	h.Write("/mnt/usb/rdma-core_44.deb", "")
	steptest.On(t, h).Run("packages", "package-dir=/mnt/usb").Exits(0).Says("--with-source=/mnt/usb/rdma-core_44.deb").
		NeverSays("apt-get update")

	h = steptest.Runs(steptest.Bare(), "rocky", "rhel", "9", "dnf")
	h.Write("/mnt/usb/rdma-core-48.rpm", "")
	h.Write("/mnt/usb/opensm-3.3.rpm", "")
	steptest.On(t, h).Run("packages", "package-dir=/mnt/usb", "dry-run").Says("/mnt/usb/rdma-core-48.rpm").NeverSays("opensm-3.3")
}
