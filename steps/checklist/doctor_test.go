package checklist_test

import (
	"slices"
	"testing"

	"ibwizard/fixtures"
)

type diagnosis struct {
	codes []string
	// mends is true where software can, given these answers.
	mends   bool
	answers []string
}

var diagnoses = map[string]diagnosis{
	"fresh":         {codes: []string{"interface-down", "provider-missing"}, mends: true},
	"new-tools":     {codes: []string{"interface-down", "provider-missing"}, mends: true},
	"healthy":       {mends: true},
	"stuck":         {codes: []string{"sm-stopped"}, mends: true},
	"no-opensm":     {codes: []string{"sm-not-installed"}, mends: true},
	"wrong-port":    {codes: []string{"sm-wrong-port"}, mends: true},
	"sm-hung":       {codes: []string{"sm-failing"}, mends: true},
	"sm-gone":       {codes: []string{"sm-gone"}, mends: true},
	"not-at-boot":   {codes: []string{"sm-not-at-boot"}, mends: true},
	"no-umad":       {codes: []string{"umad-not-loaded"}, mends: true},
	"blacklisted":   {codes: []string{"rdma-driver-not-loaded"}, mends: true},
	"no-driver":     {codes: []string{"driver-not-bound"}, mends: true},
	"no-provider":   {codes: []string{"provider-missing"}, mends: true},
	"port-disabled": {codes: []string{"port-disabled"}, mends: true},
	"mismatch":      {codes: []string{"link-type-mismatch"}, mends: true, answers: []string{"link-type=ib"}},
	"cable-out":     {codes: []string{"no-link"}},
	"slow-cable":    {codes: []string{"link-slow"}},
	"bad-cable":     {codes: []string{"link-errors"}},
	"narrow-slot":   {codes: []string{"pcie-limited"}},
	"no-card":       {codes: []string{"no-card"}},
}

func TestDoctorNamesAndMendsEachDemoHost(t *testing.T) {
	demos := map[string]fixtures.Demo{}
	for _, demo := range fixtures.Demos {
		demos[demo.Name] = demo
	}
	each(t, demos, func(t *testing.T, demo fixtures.Demo) {
		want, known := diagnoses[demo.Name]
		if !known {
			t.Fatal("add this host to diagnoses")
		}
		h := demo.New()
		on(t, h).doctor().blames(want.codes...).changesNothing()
		h.UID = 1000
		if slices.Contains([]string{"sm-gone", "slow-cable"}, demo.Name) {
			on(t, h).doctor().blames() // only root can ask the fabric
		} else {
			on(t, h).doctor().blames(want.codes...)
		}
		h.UID = 0
		if !want.mends {
			on(t, h).fix().blames(want.codes...).changesNothing()
			return
		}
		fixed := on(t, h).fix(want.answers...).blames()
		fixed.want(near(h).Active(), "an Active port")
		on(t, h).fix().blames().changesNothing()
		// Only an address keeps an Ethernet interface up across a reboot.
		if near(h).Mode == "ib" {
			h.Reboot()
			on(t, h).doctor().blames().want(near(h).Active(), "an Active port after a reboot")
		}
	})
}

func TestDoctorGoesFromOneCauseToTheNext(t *testing.T) {
	h := fixtures.Stuck()
	h.Purge("opensm", "ibverbs-providers")
	near(h).Disabled = true
	on(t, h).doctor().blames("port-disabled", "provider-missing")
	on(t, h).fix().blames().says("Found: 11:00.0/1 is switched off", "opensm is not installed")
}

func TestDoctorFindsNoFaultInAnEthernetLinkWithoutOpenSM(t *testing.T) {
	h := ethernet()
	h.Purge("opensm")
	on(t, h).doctor().blames()
}

func TestEmptyPortIsAFaultOnlyWhenAskedFor(t *testing.T) {
	on(t, fixtures.Healthy()).doctor("port=11:00.0/2").blames("no-link")
}

func TestIdleEthernetPortsAreNotBlamedForAPulledCable(t *testing.T) {
	h := ethernet()
	on(t, h).run("ip", "address="+firstPort+"=10.9.0.1/24").exits(0)
	unplug(h)
	on(t, h).doctor().blames("no-link")
}

func TestMaskedOpenSMIsUnmasked(t *testing.T) {
	h := fixtures.Stuck()
	h.Files["/etc/systemd/system/opensm.service"] = fixtures.File{Target: "/dev/null"}
	on(t, h).doctor().blames("sm-stopped").says("masked")
	on(t, h).fix().blames()
}
