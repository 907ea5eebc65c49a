package opensm_test

import (
	"testing"

	"ibwizard/exec"
	"ibwizard/fixtures"
	"ibwizard/steps/steptest"
)

const (
	sysconfig    = "/etc/sysconfig/opensm"
	firstGUID    = "0x0002c90300a10001"
	secondGUID   = "0x0002c90300a10002"
	nvidiaScript = "/etc/init.d/opensmd"
)

// withOpensmd has NVIDIA's opensm, which comes with an init script and no unit.
func withOpensmd(levels string) *fixtures.Host {
	h := steptest.WithOFED(steptest.Modern(fixtures.Stuck()), "MLNX_OFED_LINUX-5.8-1.1.2.1")
	h.Purge("opensm")
	h.Provide("opensm")
	h.Write(nvidiaScript, "### BEGIN INIT INFO\n# Provides: opensm\n# Default-Start: "+levels+"\n# Default-Stop: 0 1 6\n### END INIT INFO\n")
	return h
}

func TestOpensmdWithoutStartLevelsStartsNowAndAtBoot(t *testing.T) {
	h := withOpensmd("null")
	before := h.Configuration()
	o := steptest.On(t, h).Run("opensm").Exits(0).NeverSays("systemctl enable")
	o.Want(steptest.Near(h).Active() && h.Files[nvidiaScript].Content == before[nvidiaScript], "an Active port, and the script as it was")
	h.Reboot()
	steptest.On(t, h).Run("opensm").Exits(0).ChangesNothing().Want(steptest.Near(h).Active(), "an Active port after a reboot")
	steptest.On(t, h).Undo("opensm").Succeeds("in the undo")
	steptest.SameConfiguration(t, before, h)
}

func TestRuleForTheSystemsOpenSMDoesNotCountForOpensmd(t *testing.T) {
	h := withOpensmd("null")
	steptest.On(t, h).Run("opensm").Exits(0)
	delete(h.Files, "/etc/systemd/system/multi-user.target.d/ibwizard-opensmd.conf")
	h.Write("/etc/udev/rules.d/95-opensm.rules", `KERNEL=="issm*", TAG+="systemd", ENV{SYSTEMD_WANTS}+="opensm.service"`+"\n")
	steptest.On(t, h).Doctor().Blames("sm-not-at-boot").Says("nothing wants opensmd.service")
	steptest.On(t, h).Fix().Blames()
}

func TestOpensmdThatCanBeEnabledIs(t *testing.T) {
	withUnit := withOpensmd("null")
	withUnit.Write("/lib/systemd/system/opensmd.service", "")
	for _, h := range []*fixtures.Host{withOpensmd("2 3 4 5"), withUnit} {
		steptest.On(t, h).Run("opensm", "dry-run").Says("systemctl enable opensmd.service").NeverSays("multi-user.target.d")
	}
}

func TestRHELSaysThatANewPortRestartsTheOthers(t *testing.T) {
	h := steptest.Runs(fixtures.Stuck(), "rocky", "rhel", "9.4", "dnf")
	delete(h.Files, "/etc/default/opensm")
	first, far := steptest.Near(h), steptest.Near(h).Far
	steptest.Unplug(h)
	fixtures.Connect(h.Cards[0].Ports[1], h.Cards[1].Ports[1], "FDR")
	steptest.On(t, h).Run("opensm").Exits(0).NeverSays("restarts too")

	fixtures.Connect(first, far, "FDR")
	// The port that was there stays first in the list, and so keeps its subnet prefix.
	steptest.On(t, h).Run("opensm").Exits(0).Says("the opensm on 11:00.0/2 restarts too").
		Keeps(h, sysconfig, `GUIDS="`+secondGUID+" "+firstGUID+`"`)

	steptest.On(t, h).Undo("opensm").Says("every opensm of this host restarts").Keeps(h, sysconfig, "GUIDS="+secondGUID+"\n")
	steptest.On(t, h).Doctor().Blames("sm-gone")
}

func TestOpenSUSEsPortsGoWhereItsLauncherReadsThem(t *testing.T) {
	type launcher struct{ file, script, config, line string }
	const takesGUIDs = ". /etc/sysconfig/opensm\nfor guid in $GUIDS; do opensm -g $guid & done\n"
	steptest.Each(t, map[string]launcher{
		"in libexec":   {"/usr/libexec/opensm-launch", takesGUIDs, sysconfig, "GUIDS=" + firstGUID},
		"in lib":       {"/usr/lib/opensm-launch", takesGUIDs, sysconfig, "GUIDS=" + firstGUID},
		"with no list": {"/usr/lib/opensm-launch", "# sysconfig: /etc/sysconfig/opensm\nopensm &\n", "/etc/opensm/opensm.conf", "guid " + firstGUID},
	}, func(t *testing.T, l launcher) {
		const packaged = "GUID=0\nONBOOT=no\n"
		h := steptest.Runs(fixtures.Stuck(), "opensuse-leap", "suse opensuse", "15.6", "zypper")
		h.Purge("opensm")
		h.Commands["zypper"] = func([]string) exec.Output {
			h.Provide("opensm")
			h.Write("/usr/lib/systemd/system/opensm.service", "")
			h.Write(l.file, l.script)
			h.Write(sysconfig, packaged)
			return exec.Output{}
		}
		steptest.On(t, h).Run("opensm").Exits(0).Keeps(h, l.config, l.line).Keeps(h, sysconfig, packaged)
		steptest.On(t, h).Run("opensm").Exits(0).ChangesNothing()
	})
}
