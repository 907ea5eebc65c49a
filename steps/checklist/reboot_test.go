package checklist_test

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
)

const bootIDFile = "/proc/sys/kernel/random/boot_id"

func (o outcome) tookEffect(want bool) outcome {
	o.t.Helper()
	return o.want(slices.ContainsFunc(o.Steps, func(s survey.Outcome) bool { return s.TookEffect }) == want, "took effect to be %t", want)
}

func waitingForMode(t *testing.T) *fixtures.Host {
	h := modern(ethernet())
	on(t, h).run("linktype", "link-type=ib").exits(3)
	return h
}

func TestTookEffectNeedsTheHostToShowIt(t *testing.T) {
	h := waitingForMode(t)
	h.Reboot()
	on(t, h).status().tookEffect(true).changesNothing()
	on(t, h).status("port=11:00.0/1").tookEffect(false)
	h.UID = 1000
	on(t, h).status().tookEffect(false)
}

func TestAChangeThatWasTakenBackDidNotTakeEffect(t *testing.T) {
	h := waitingForMode(t)
	for _, card := range h.Cards {
		for _, port := range card.Ports {
			port.Stored = port.Mode
		}
	}
	h.Reboot()
	on(t, h).status().tookEffect(false)
}

func TestTookEffectAndTheAnswersLastForOneBoot(t *testing.T) {
	first, second := strings.Repeat("a", 32), strings.Repeat("b", 32)
	h := modern(ethernet())
	h.Write(bootIDFile, first)
	on(t, h).run("linktype", "link-type=ib").exits(3)
	h.Write(state.Dir+"/answers.json", `{"format":1,"data":{"boot_id":"`+first+`","answers":{"link-type":["ib"]}}}`)
	h.Reboot()
	h.Write(bootIDFile, strings.Repeat("c", 32))
	check := func(want bool) {
		t.Helper()
		on(t, h).status().tookEffect(want).want((reboot.Remembered(exec.NewView(t.Context(), h)) != nil) == want, "remembered to be %t", want)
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
	each(t, map[string]string{"this release": "", "the first release": released}, func(t *testing.T, stored string) {
		h := modern(ethernet())
		h.Label = "far"
		on(t, h).run("linktype", "link-type=ib").exits(3)
		if h.Label = ""; stored != "" {
			h.Write(state.Dir+"/reboot.json", stored)
		}
		h.Write(bootIDFile, "a reboot that reset no card\n")
		on(t, h).status().tookEffect(false).says("power-cycle-needed")
		h.Reboot()
		on(t, h).status().tookEffect(true).neverSays("power-cycle-needed")
	})
}

func TestAPendingModeExcusesOnlyItsOwnCable(t *testing.T) {
	pendingBeside := func() (*fixtures.Host, *fixtures.Port) {
		h := fixtures.Healthy()
		pending, other := h.AddCard(0x71, "ib"), h.AddCard(0x72, "ib")
		pending.GUID, other.GUID = 0x0002c90300a20000, 0x0002c90300a30000
		modern(h)
		fixtures.Connect(pending.Ports[0], other.Ports[0], h.Cards[0].Ports[0].Cable)
		pending.Ports[0].Stored = "eth"
		return h, h.Cards[0].Ports[0]
	}
	h, a := pendingBeside()
	h.Cards[3].Ports[0].ErrorsPerSecond = 5
	on(t, h).status().says("link-type-pending").neverSays("link-errors")
	a.ErrorsPerSecond = 5
	on(t, h).status().says("link-type-pending", "errors are rising on 11:00.0/1")

	h, a = pendingBeside()
	a.Far.Far, a.Far = nil, nil
	on(t, h).status("port=11:00.0/1", "port=71:00.0/1").says("link-type-pending", "there is no link on 11:00.0/1")

	// With no link anywhere, a port without a cable that waits for its mode explains no other.
	h = modern(fixtures.Stuck())
	a = h.Cards[0].Ports[0]
	a.Far.Far, a.Far = nil, nil
	h.AddCard(0x71, "ib").GUID = 0x0002c90300a20000
	modern(h).Cards[2].Ports[0].Stored = "eth"
	on(t, h).doctor().says("link-type-pending", "no-link")
}
