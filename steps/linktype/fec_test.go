package linktype_test

import (
	"testing"

	"ibwizard/fixtures"
	"ibwizard/steps/steptest"
)

const fecUnit = "/etc/systemd/system/ibwizard-fec-0000-11-00.0-1.service"

func TestAnFECMismatchIsNamedMendedAndUndone(t *testing.T) {
	here, peer := modernPair()
	steptest.Near(peer).FEC = "baser"
	before := here.Configuration()
	steptest.On(t, here).Doctor().Blames("no-link").Says("do not agree on FEC", "is set to auto", "--fec 0000:11:00.0/1=rs")
	steptest.On(t, here, peer).Doctor().Blames("no-link").Says("has BASE-R", "--fec 0000:11:00.0/1=baser")

	const answer = "fec=0000:11:00.0/1=baser"
	steptest.On(t, here).Run("linktype", answer).Exits(0).Says("FEC is BASE-R").
		Keeps(here, fecUnit, "ethtool --set-fec enp17s0 encoding baser")
	steptest.On(t, here).Run("linktype", answer).Exits(0).ChangesNothing()
	steptest.On(t, here).Undo("linktype").Succeeds("in the undo")
	steptest.SameConfiguration(t, before, here)
}

func TestTheFECServiceGoesWithAutoAndWithEthernet(t *testing.T) {
	for _, answer := range []string{"fec=auto", "link-type=ib"} {
		h := steptest.Modern(steptest.Ethernet())
		steptest.On(t, h).Run("linktype", "fec=off").Exits(0).Keeps(h, fecUnit, "encoding off")
		steptest.On(t, h).Run("linktype", answer).Succeeds(answer).Want(h.Files[fecUnit].Content == "", "no service after %s", answer)
	}
}

func TestFECIsRefusedWhereThereIsNone(t *testing.T) {
	steptest.On(t, fixtures.Healthy()).Run("linktype", "link-type=eth", "fec=rs").Refuses("fec-unsupported")
	steptest.On(t, steptest.Modern(fixtures.Healthy())).Run("linktype", "fec=rs").Says("--fec is for Ethernet").ChangesNothing()

	h := steptest.Modern(steptest.Ethernet())
	steptest.On(t, h).Run("linktype", "fec=llrs").Says("does not take that FEC").Want(h.Files[fecUnit].Content == "", "no service")
}

func TestFECIsNamedForADeadLinkFrom25GUp(t *testing.T) {
	here, peer := modernPair()
	steptest.Near(peer).Up = false
	steptest.On(t, here).Doctor().Blames("no-link").Says("no far end answers", "same speed and FEC", "rated 100 Gb/s")
	steptest.Near(here).ForcedMbps = 10000
	steptest.On(t, here).Doctor().Blames("no-link").NeverSays("FEC")

	here, peer = steptest.EquippedPair("eth", "eth")
	steptest.Near(peer).Up = false
	steptest.On(t, here).Doctor("port=" + steptest.FirstPort).Blames("no-link").NeverSays("FEC")
}
