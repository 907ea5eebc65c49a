package configfile_test

import (
	"testing"

	"ibwizard/fixtures"
	"ibwizard/steps/steptest"
)

func TestAPersonsFileAtOurPathKeepsItsLines(t *testing.T) {
	const rules, limits, own = "/etc/udev/rules.d/95-opensm.rules", "/etc/security/limits.d/90-ibwizard.conf", "# mine\nmy line"
	h := fixtures.Stuck()
	h.Write(rules, own)
	h.Write(limits, own)
	steptest.On(t, h).Run("opensm").Exits(0).Keeps(h, rules, own+"\n", "SYSTEMD_WANTS")
	steptest.On(t, h).Run("tune").Exits(0).Keeps(h, limits, own+"\n", "memlock unlimited")
	steptest.EditByHand(h, limits, "unlimited", "65536")
	steptest.On(t, h).Run("tune").Refuses("edited-by-hand").Says("memlock 65536")
	steptest.On(t, h).Undo("opensm").Want(h.Files[rules].Content == own, "the person's rules alone")

	const profile = "/etc/NetworkManager/system-connections/ibwizard-ibp17s0.nmconnection"
	h = steptest.Managed("nmcli", "NetworkManager.service", "")
	h.Write(profile, own)
	steptest.On(t, h).Run("ip", "address=auto").Refuses("edited-by-hand").Says(profile)
}
