package packages_test

import (
	"testing"

	"ibwizard/fixtures"
	"ibwizard/steps/steptest"
)

func TestUserIsGivenTheWholePathWhereSudoDoesNotSearchIt(t *testing.T) {
	const advice = "sudo /usr/local/bin/ibwizard"
	asUser := func(h *fixtures.Host) steptest.Rig {
		h.UID = 1000
		h.Write("/usr/local/bin/ibwizard", "")
		return steptest.On(t, h)
	}
	rocky := steptest.Runs(steptest.Bare(), "rocky", "rhel centos fedora", "9.4", "dnf")
	asUser(rocky).Status().Says("not-on-sudo-path", advice)
	asUser(rocky).Run("packages").Refuses("needs-root").Says("again as `" + advice)

	rocky.Provide("ibwizard")
	asUser(rocky).Run("packages").Refuses("needs-root").NeverSays(advice)
	asUser(steptest.Bare()).Run("packages").Refuses("needs-root").NeverSays(advice)
}
