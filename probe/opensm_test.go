package probe

import (
	"testing"

	"ibwizard/exec"
	"ibwizard/exec/exectest/check"
	"ibwizard/probe/probetest"
)

func TestOpenSMsPortIsReadInEverySpelling(t *testing.T) {
	for _, argv := range [][]string{{"-g", "0x2c9"}, {"-g0x2c9"}, {"--guid", "0x00000000000002C9"}, {"-B", "--guid=2c9"}} {
		m := probetest.NewMachine(t)
		process := exec.Process{PID: 5, Argv: append([]string{"opensm"}, argv...), Cgroup: "0::/system.slice/opensm@a.service"}
		m.Other[exec.ReadProcesses] = exec.Response{Processes: []exec.Process{process}}
		found, err := NewHost(m.View()).OpenSMs()
		check.Must(t, err)
		check.Equal(t, exec.Quote(argv...), found, []OpenSM{{PID: 5, GUID: 0x2c9, Unit: "opensm@a.service", Args: argv}})
	}
}
