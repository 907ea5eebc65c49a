package opensm_test

import (
	"strings"
	"testing"

	"ibwizard/steps/steptest"
)

const settings = "/etc/opensm/opensm.conf"

func TestWithBothTheSecondHasTheLowerPriority(t *testing.T) {
	steptest.Each(t, map[string][2]string{
		"by default":            {"", "sm_priority 1\n"},
		"above a person's own":  {"sm_priority 7\n", "sm_priority 8\n"},
		"above one in hex form": {"sm_priority 0x2\n", "sm_priority 3\n"},
	}, func(t *testing.T, c [2]string) {
		here, peer := steptest.EquippedPair("ib", "ib")
		peer.Write(settings, c[0])
		before, rig := here.Configuration(), steptest.On(t, here, peer)
		rig.Run("opensm", "sm-on=both").Exits(0).Says("opensm on 11:00.0/1", "stands by on peer:62:00.0/1").
			Want(here.Files[settings].Content == c[1] && peer.Files[settings].Content == c[0], "the priority here alone")
		here.Reboot()
		peer.Reboot()
		rig.Run("opensm", "sm-on=both").Exits(0).Blames().ChangesNothing()
		rig.Undo("opensm").Succeeds("in the undo")
		steptest.SameConfiguration(t, before, here)
	})
}

func TestAPlaceThatCannotBeHadIsRefused(t *testing.T) {
	here, peer := steptest.EquippedPair("ib", "ib")
	steptest.On(t, here).Run("opensm", "sm-on=peer").Refuses("bad-input").Says("--peer")

	rig := steptest.On(t, here, peer)
	rig.Run("opensm", "sm-on=peer").Exits(0).Want(!strings.Contains(here.Files["/etc/default/opensm"].Content, "0x"), "no port named here")
	rig.Run("opensm", "sm-on=this").Refuses("bad-input").Says("undo opensm")
	here.Write(settings, "sm_priority 15\n")
	rig.Run("opensm", "sm-on=both").Refuses("edited-by-hand")
}
