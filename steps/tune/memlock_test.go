package tune_test

import (
	"fmt"
	"strings"
	"testing"

	"ibwizard/fixtures"
	"ibwizard/steps/steptest"
)

const limitsConf, ownLimits = "/etc/security/limits.conf", "/etc/security/limits.d/90-ibwizard.conf"

func limits(bytes any) string {
	return fmt.Sprintf("Max locked memory         %v              %[1]v              bytes\n", bytes)
}

// underSudo is a healthy host on which alice, whose shell has some limit, runs ibwizard with sudo.
func underSudo(bytes any) *fixtures.Host {
	h := fixtures.Healthy()
	h.Write("/proc/100/status", "Uid:\t0\t0\t0\t0\nPPid:\t90\n")
	h.Write("/proc/100/environ", "SUDO_USER=alice\x00")
	h.Write("/proc/90/status", "Uid:\t1000\t0\t0\t0\nPPid:\t80\n")
	h.Write("/proc/90/limits", limits("unlimited"))
	h.Write("/proc/80/status", "Uid:\t1000\t1000\t1000\t1000\nGid:\t1000\t1000\t1000\t1000\nGroups:\t50\nPPid:\t1\n")
	h.Write("/proc/80/limits", limits(bytes))
	h.Write("/etc/group", "staff:x:50:alice\nguests:x:60:\n")
	return h
}

func TestUsualLimitsAndRootsAreNoAlarm(t *testing.T) {
	for _, bytes := range []any{8 << 20, 2 << 30, "unlimited"} {
		steptest.On(t, underSudo(bytes)).Doctor().Blames()
	}
	h := fixtures.Healthy()
	h.Write("/proc/self/limits", limits(65536))
	steptest.On(t, h).Doctor().Blames()
	h.UID = 1000
	steptest.On(t, h).Doctor().Blames("memlock-limited").Says("64 KiB")
	steptest.On(t, h).Status().Exits(0).Blames()
}

func TestFixLiftsTheLimitWhereItIsSet(t *testing.T) {
	type setting struct {
		before, after string
		ownFile       bool
	}
	steptest.Each(t, map[string]setting{
		"no line": {"# none\n", "# none\n", true},
		"all":     {"*\t-\tmemlock\t64 # why\n", "*\t-\tmemlock\tunlimited # why\n", false},
		"user":    {"alice - memlock 64\n* - memlock unlimited\n", "alice - memlock unlimited\n* - memlock unlimited\n", false},
		"group":   {"@staff hard memlock 64\n", "@staff hard memlock unlimited\n", true},
		"ids": {"1000: soft memlock 32\n:1000 hard memlock 64\n",
			"1000: soft memlock unlimited\n:1000 hard memlock unlimited\n", false},
		"other people": {"bob - memlock 64\n@guests - memlock 64\n", "bob - memlock 64\n@guests - memlock 64\n", true},
	}, func(t *testing.T, s setting) {
		const governor = "/sys/devices/system/cpu/cpufreq/policy0/scaling_governor"
		h := underSudo(65536)
		h.Write(limitsConf, s.before)
		h.Write(governor, "powersave\n")
		before := h.Configuration()
		steptest.On(t, h).Doctor().Blames("memlock-limited").ChangesNothing()
		steptest.On(t, h).Fix().Blames("memlock-limited").Says("Log in again").
			Want(h.Files[limitsConf].Content == s.after, "%q, not %q", s.after, h.Files[limitsConf].Content).
			Want(strings.Contains(h.Files[ownLimits].Content, "unlimited") == s.ownFile, "our own file: %t", s.ownFile).
			Want(h.Files[governor].Content == "powersave\n", "the governor left alone")
		steptest.On(t, h).Fix().ChangesNothing()
		steptest.On(t, h).Undo("tune")
		steptest.SameConfiguration(t, before, h)
	})
}

func TestLimitFromAProfileIsNamed(t *testing.T) {
	h := underSudo(65536)
	h.Write("/etc/profile.d/site.sh", "umask 022\nulimit -l 64\n")
	steptest.On(t, h).Fix().Blames("memlock-limited").Says("/etc/profile.d/site.sh:2").ChangesNothing()
}
