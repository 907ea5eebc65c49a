package services_test

import (
	"strings"
	"testing"

	"ibwizard/steps/steptest"
)

func TestAnEditedBootTaskIsMergedAndNeverRemoved(t *testing.T) {
	const unit, line = "/etc/systemd/system/ibwizard-speed-0000-11-00.0-1.service", "TimeoutStartSec=90\n"
	h := steptest.Ethernet()
	steptest.On(t, h).Run("linktype", "speed=56G").Exits(0)
	steptest.EditByHand(h, unit, "Type=oneshot\n", "Type=oneshot\n"+line)
	steptest.On(t, h).Run("linktype", "speed=56G").Exits(0).ChangesNothing()
	steptest.On(t, h).Run("linktype", "speed=40G").Exits(0).Keeps(h, unit, line, "speed 40000")
	steptest.On(t, h).Run("linktype", "link-type=ib").Exits(0).Keeps(h, unit, line)
	for name := range h.Files {
		if strings.Contains(name, "multi-user.target.d/ibwizard-speed") {
			t.Errorf("%s still starts the task", name)
		}
	}
}
