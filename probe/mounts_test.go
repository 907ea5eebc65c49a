package probe

import (
	"testing"

	"ibwizard/exec"
	"ibwizard/exec/exectest/check"
	"ibwizard/probe/probetest"
)

func TestMountsThroughAnInterface(t *testing.T) {
	m := probetest.NewMachine(t)
	m.Other[exec.ReadRoute] = exec.Response{Data: exec.Blob("ib0")}
	m.Write("/proc/mounts", `/dev/sda1 / ext4 rw 0 0
nas:/export /mnt/my\040data nfs4 rw,clientaddr=10.0.0.1,addr=10.0.0.2 0 0
10.0.0.3@o2ib:/fs /lustre lustre rw 0 0
`)
	check.Equal(t, "through ib0", NewHost(m.View()).MountsThrough([]string{"ib0"}), []string{"/mnt/my data", "/lustre"})
	check.Equal(t, "through eth0", NewHost(m.View()).MountsThrough([]string{"eth0"}), nil)
}
