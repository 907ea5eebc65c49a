package checklist_test

import (
	"slices"
	"testing"

	"ibwizard/fixtures"
	"ibwizard/steps/steptest"
)

type diagnosis struct {
	codes []string
	// mends is true where software can, given these answers.
	mends   bool
	answers []string
}

var diagnoses = map[string]diagnosis{
	"fresh":         {codes: []string{"interface-down", "provider-missing"}, mends: true},
	"pair":          {codes: []string{"interface-down", "provider-missing"}},
	"new-tools":     {codes: []string{"interface-down", "provider-missing"}, mends: true},
	"healthy":       {mends: true},
	"switched":      {mends: true},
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
	steptest.Each(t, demos, func(t *testing.T, demo fixtures.Demo) {
		want, known := diagnoses[demo.Name]
		if !known {
			t.Fatal("add this host to diagnoses")
		}
		h := demo.New()
		steptest.On(t, h).Doctor().Blames(want.codes...).ChangesNothing()
		h.UID = 1000
		if slices.Contains([]string{"sm-gone", "slow-cable"}, demo.Name) {
			steptest.On(t, h).Doctor().Blames() // only root can ask the fabric
		} else {
			steptest.On(t, h).Doctor().Blames(want.codes...)
		}
		h.UID = 0
		if peer, cabled := h.Reach("peer"); cabled {
			steptest.On(t, h, peer.(*fixtures.Host)).Fix().Blames().Want(steptest.Near(h).Active(), "an Active port")
			return
		}
		if !want.mends {
			steptest.On(t, h).Fix().Blames(want.codes...).ChangesNothing()
			return
		}
		fixed := steptest.On(t, h).Fix(want.answers...).Blames()
		fixed.Want(steptest.Near(h).Active(), "an Active port")
		steptest.On(t, h).Fix().Blames().ChangesNothing()
		// Only an address keeps an Ethernet interface up across a reboot.
		if steptest.Near(h).Mode == "ib" {
			h.Reboot()
			steptest.On(t, h).Doctor().Blames().Want(steptest.Near(h).Active(), "an Active port after a reboot")
		}
	})
}
