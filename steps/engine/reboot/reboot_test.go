package reboot_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"ibwizard/exec"
	"ibwizard/exec/state"
	"ibwizard/fixtures"
	"ibwizard/steps/engine/reboot"
	"ibwizard/steps/engine/survey"
	"ibwizard/steps/steptest"
)

func TestModeThatARebootDidNotBringNeedsAPowerCycle(t *testing.T) {
	h := steptest.Modern(steptest.Ethernet())
	h.Write("/sys/class/dmi/id/sys_vendor", "VMware, Inc.\n")
	steptest.On(t, h).Run("linktype", "link-type=ib", "restart-driver").Exits(3).
		Want(len(steptest.Started(h, "fwreset")) == 0, "no reset in a virtual machine")
	h.Write("/proc/sys/kernel/random/boot_id", "a reboot that reset no card\n")
	steptest.On(t, h).Run("linktype", "link-type=ib").Exits(1).Blames("power-cycle-needed").ChangesNothing()
}

const bootIDFile = "/proc/sys/kernel/random/boot_id"

func tookEffect(o steptest.Outcome, want bool) steptest.Outcome {
	o.T.Helper()
	return o.Want(slices.ContainsFunc(o.Steps, func(s survey.Outcome) bool { return s.TookEffect }) == want, "took effect to be %t", want)
}

func waitingForMode(t *testing.T) *fixtures.Host {
	h := steptest.Modern(steptest.Ethernet())
	steptest.On(t, h).Run("linktype", "link-type=ib").Exits(3)
	return h
}

func TestTookEffectNeedsTheHostToShowIt(t *testing.T) {
	h := waitingForMode(t)
	h.Reboot()
	tookEffect(steptest.On(t, h).Status(), true).ChangesNothing()
	tookEffect(steptest.On(t, h).Status("port=11:00.0/1"), false)
	h.UID = 1000
	tookEffect(steptest.On(t, h).Status(), false)
}

func TestAChangeThatWasTakenBackDidNotTakeEffect(t *testing.T) {
	h := waitingForMode(t)
	for _, card := range h.Cards {
		for _, port := range card.Ports {
			port.Stored = port.Mode
		}
	}
	h.Reboot()
	tookEffect(steptest.On(t, h).Status(), false)
}

func TestTookEffectAndTheAnswersLastForOneBoot(t *testing.T) {
	first, second := strings.Repeat("a", 32), strings.Repeat("b", 32)
	h := steptest.Modern(steptest.Ethernet())
	h.Write(bootIDFile, first)
	steptest.On(t, h).Run("linktype", "link-type=ib").Exits(3)
	h.Write(state.Dir+"/answers.json", `{"format":1,"data":{"boot_id":"`+first+`","answers":{"link-type":["ib"]}}}`)
	h.Reboot()
	h.Write(bootIDFile, strings.Repeat("c", 32))
	check := func(want bool) {
		t.Helper()
		tookEffect(steptest.On(t, h).Status(), want).
			Want((reboot.Remembered(exec.NewView(t.Context(), h)) != nil) == want, "remembered to be %t", want)
	}
	check(true)
	h.Advance(48 * time.Hour)
	check(false)
	for previous, want := range map[string]bool{first: true, second: false} {
		h.Commands["journalctl"] = func([]string) exec.Output {
			return exec.Output{Text: fmt.Sprintf(" -1 %s Fri 2026-12-25 19:00:00 UTC Fri 2026-12-25 19:05:00 UTC\n", previous)}
		}
		check(want)
	}
}

func TestAWaitingChangeIsKnownFromThePeerItself(t *testing.T) {
	released := `{"format":1,"data":[{"boot_id":"old","step":"linktype",` +
		`"summary":"far:11:00.0/1 is Ethernet now, and becomes InfiniBand at the next boot"}]}`
	steptest.Each(t, map[string]string{"this release": "", "the first release": released}, func(t *testing.T, stored string) {
		h := steptest.Modern(steptest.Ethernet())
		h.Label = "far"
		steptest.On(t, h).Run("linktype", "link-type=ib").Exits(3)
		if h.Label = ""; stored != "" {
			h.Write(state.Dir+"/reboot.json", stored)
		}
		h.Write(bootIDFile, "a reboot that reset no card\n")
		tookEffect(steptest.On(t, h).Status(), false).Says("power-cycle-needed")
		h.Reboot()
		tookEffect(steptest.On(t, h).Status(), true).NeverSays("power-cycle-needed")
	})
}
