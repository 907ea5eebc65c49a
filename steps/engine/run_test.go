package engine_test

import (
	"testing"

	"ibwizard/exec"
	"ibwizard/exec/state"
	"ibwizard/fixtures"
	"ibwizard/steps/steptest"
)

func TestDoctorGoesFromOneCauseToTheNext(t *testing.T) {
	h := fixtures.Stuck()
	h.Purge("opensm", "ibverbs-providers")
	steptest.Near(h).Disabled = true
	steptest.On(t, h).Doctor().Blames("port-disabled", "provider-missing")
	steptest.On(t, h).Fix().Blames().Says("Found: 11:00.0/1 is switched off", "opensm is not installed")
}

func TestSecondChangingRunIsRefusedAndStatusWorks(t *testing.T) {
	h := fixtures.Stuck()
	h.Apply(t.Context(), exec.Lock{Path: state.LockPath}, exec.Discard)
	steptest.On(t, h).Run("opensm").Refuses("busy")
	steptest.On(t, h).Status().Blames("sm-stopped")
}

func TestImpossibleAnswersAreRefusedBeforeAnyStepRuns(t *testing.T) {
	const address = "address=" + steptest.FirstPort + "=10.9.0.1/24"
	steptest.Each(t, map[string][]string{
		"no prefix length":         {"has no prefix length", "address=10.9.0.1"},
		"network address":          {"network address", "address=10.9.0.0/24"},
		"one address, two ports":   {"exactly one port", "address=10.9.0.1/24"},
		"management subnet":        {"overlaps 10.0.2.15/24 on mgmt0", "address=" + steptest.FirstPort + "=10.0.2.77/24"},
		"same address twice":       {"given to both", address, "address=62:00.0/1=10.9.0.1/24"},
		"65520 in datagram mode":   {"impossible in datagram mode", address, "mtu=65520", "ipoib-mode=datagram"},
		"65520 on Ethernet":        {"too large for Ethernet", address, "mtu=65520", "link-type=eth"},
		"MTU in words":             {"jumbo", address, "mtu=jumbo"},
		"P_Key on Ethernet":        {"for InfiniBand", address, "pkey=0x8002", "link-type=eth"},
		"speed on InfiniBand":      {"for Ethernet", "speed=56G"},
		"port that is not there":   {"there is no port", "port=12:00.0"},
		"read over datagrams":      {"does not run over UD", "test=read_bw", "transport=ud"},
		"size beyond one datagram": {"at most 4096", "test=send_bw", "transport=UD", "size=1M"},
	}, func(t *testing.T, c []string) {
		steptest.On(t, fixtures.Stuck()).Apply(c[1:]...).Refuses("bad-input").Says(c[0])
	})
}
