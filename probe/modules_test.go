package probe

import (
	"testing"

	"ibwizard/exec/exectest/check"
	"ibwizard/probe/probetest"
)

func TestBlacklistedModule(t *testing.T) {
	m := probetest.NewMachine(t)
	const file = "/etc/modprobe.d/local.conf"
	m.Write(file, "# blacklist mlx4_ib\nblacklist mlx4-ib\nblacklist mlx4_ib_other\ninstall mlx4_ib /bin/false\n")
	check.Equal(t, "lines", NewHost(m.View()).Blacklisted("mlx4_ib"),
		[]Line{{file, 2, "blacklist mlx4-ib"}, {file, 4, "install mlx4_ib /bin/false"}})
}
