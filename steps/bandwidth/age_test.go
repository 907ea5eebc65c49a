package bandwidth_test

import (
	"strings"
	"testing"
	"time"

	"ibwizard/fixtures"
	"ibwizard/steps"
	"ibwizard/steps/steptest"
)

func TestStoredResultHasItsAgeAndIsNoTick(t *testing.T) {
	steptest.Each(t, map[string]time.Duration{
		"measured less than a minute ago": 0,
		"measured 5 minutes ago":          5 * time.Minute,
		"measured 1 hour ago":             90 * time.Minute,
		"measured 3 days ago":             80 * time.Hour,
	}, func(t *testing.T, elapsed time.Duration) {
		age := strings.ReplaceAll(t.Name()[strings.Index(t.Name(), "/")+1:], "_", " ")
		h := fixtures.Healthy()
		steptest.On(t, h).Run("bandwidth").Exits(0).NeverSays(" ago")
		h.Advance(elapsed)

		o := steptest.On(t, h).Status()
		step := o.Steps[7]
		o.Want(step.Status == steps.OK && strings.Contains(step.Summary, age) && strings.Contains(step.Details[0], age), "%q", age)
		rungs := o.Ladders()[0].Rungs
		traffic := rungs[len(rungs)-1]
		o.Want(traffic.Status == steps.Skipped && strings.Contains(traffic.Text, age), "a rung with the age and no tick, not %+v", traffic)
		o.Want(len(o.Ladders()[0].Unread()) == 0, "no unread rung")
	})
}
