package probe

import (
	"net/netip"
	"testing"

	"ibwizard/exec/exectest/check"
	"ibwizard/probe/probetest"
)

func TestConnectionIsFoundUnderSudoAndInTmux(t *testing.T) {
	own := Connection{netip.MustParseAddrPort("192.168.7.9:49152"), netip.MustParseAddrPort("192.168.7.5:22")}
	other := Connection{netip.MustParseAddrPort("10.9.0.2:49153"), netip.MustParseAddrPort("10.9.0.1:22")}
	for environment, want := range map[string][]Connection{"": {own}, "TMUX=/tmp/tmux-0/default\x00": {own, other}} {
		m := probetest.NewMachine(t)
		m.UnderSudo(environment)
		check.Equal(t, "connections with "+environment, NewHost(m.View()).Connections(), want)
	}
}
