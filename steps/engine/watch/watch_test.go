package watch_test

import (
	"context"
	"strconv"
	"testing"
	"time"

	"ibwizard/exec"
	"ibwizard/fixtures"
	"ibwizard/probe"
	"ibwizard/steps/engine/watch"
	"ibwizard/steps/steptest"
)

// stillHost has a clock that moves only when told to.
type stillHost struct{ *fixtures.Host }

func (h stillHost) Now() time.Time { return time.Unix(1e9, 0).Add(h.Elapsed()) }

func monitorOf(ctx context.Context, machine exec.Machine) *watch.Monitor {
	return watch.New(func() []*probe.Port { return probe.NewHost(exec.NewView(ctx, machine)).Ports() })
}

func TestRatesComeFromTheRiseOfTheCounters(t *testing.T) {
	const perGbps, full = 1e9 / 8 / 4, 1<<32 - 1
	for name, c := range map[string]struct {
		words     []int
		now, mean float64
		counted   bool
	}{
		"steady":  {[]int{0, 40 * perGbps, 80 * perGbps}, 40, 40, true},
		"stopped": {[]int{0, 40 * perGbps, 40 * perGbps}, 0, 20, true},
		"cleared": {[]int{80 * perGbps, 0, 10 * perGbps}, 10, 10, true},
		"full":    {[]int{full, full, full}, 0, 0, false},
	} {
		h := fixtures.Healthy()
		monitor := monitorOf(t.Context(), stillHost{h})
		var sent watch.Direction
		for _, words := range c.words {
			h.Write(steptest.FirstCard+"/infiniband/ibp17s0/ports/1/counters/port_xmit_data", strconv.Itoa(words))
			h.Advance(time.Second)
			sent = monitor.Read()[0].Sent
		}
		if sent.Now() != c.now || sent.Mean() != c.mean || sent.Counted != c.counted {
			t.Errorf("%s: %g now and %g in the mean, from %+v", name, sent.Now(), sent.Mean(), sent)
		}
	}
}

func TestEthernetAddsWhatBypassesRoCE(t *testing.T) {
	h := steptest.Ethernet()
	monitor := monitorOf(t.Context(), stillHost{h})
	monitor.Read()
	h.Write(steptest.FirstCard+"/infiniband/rocep17s0/ports/1/counters/port_xmit_data", "250000000")
	h.Write(steptest.FirstCard+"/net/enp17s0/statistics/tx_bytes", "250000000")
	h.Advance(time.Second)
	if got := monitor.Read()[0].Sent.Now(); got != 10 {
		t.Errorf("8 Gb/s of RoCE and 2 of TCP make %g", got)
	}
}

func TestOnlyWhatHappensDuringTheWatchIsTold(t *testing.T) {
	h := fixtures.Healthy()
	steptest.Near(h).ErrorsPerSecond = 5
	h.Advance(time.Hour)
	monitor := monitorOf(t.Context(), stillHost{h})
	if port := monitor.Read()[0]; len(port.Errors)+len(port.Changes) > 0 {
		t.Errorf("it starts with %+v", port)
	}
	h.Advance(2 * time.Second)
	steptest.Near(h).PullCable()
	port := monitor.Read()[0]
	if port.Errors["symbol_error"] != 10 || len(port.Changes) != 1 || port.Changes[0].State != "Down (Polling)" {
		t.Errorf("got %+v", port)
	}
	h.Cards = h.Cards[1:]
	if ports := monitor.Read(); len(ports) != 4 || ports[0].State != "state unknown" || len(h.Started) > 0 {
		t.Errorf("after the card has gone: %+v, with the tools %q", ports[0], h.Started)
	}
}
