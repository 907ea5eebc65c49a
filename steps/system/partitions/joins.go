package partitions

import (
	"slices"
	"time"

	"ibwizard/exec"
	"ibwizard/exec/text"
	"ibwizard/probe"
	"ibwizard/steps"
	"ibwizard/steps/system/services"
)

const (
	// A first join takes a moment. After a refusal, the kernel tries again at least every 16 seconds.
	firstJoin = 2 * time.Second
	nextJoin  = 18 * time.Second
)

func lacksCarrier(host *probe.Host, name string) bool {
	has, known := host.IPoIBCarrier(name)
	return known && !has
}

// LacksCarrier is true for an interface that is up, and has not joined.
func (n Need) LacksCarrier() bool { return lacksCarrier(n.Port.Host(), n.Name) }

// Unjoined lists the port's interfaces that are up and stay without carrier. It waits for a first join,
// and for the next try where the opensm on manager, which may be nil, has only just started or had its file changed.
func Unjoined(port, manager *probe.Port) []probe.IPoIB {
	host := port.Host()
	return probe.Fact(host, "unjoined:"+port.ID.String(), func() []probe.IPoIB {
		waiting := steps.Where(port.IPoIBs(), func(each probe.IPoIB) bool { return lacksCarrier(host, each.Name) })
		if len(waiting) == 0 {
			return nil
		}
		limit := firstJoin
		if file, known := Of(manager); known {
			limit = max(limit, nextJoin-file.sinceLastChange())
		}
		what := text.F("%s to join its broadcast group", waiting[0].Name)
		waiting, _ = exec.Linger(host.View, what, limit, waiting, func(before []probe.IPoIB, _ time.Duration) ([]probe.IPoIB, bool) {
			now := probe.NewHost(host.Live())
			left := steps.Where(before, func(each probe.IPoIB) bool { return lacksCarrier(now, each.Name) })
			return left, len(left) == 0
		})
		return waiting
	})
}

func (f File) sinceLastChange() time.Duration {
	if ago, changed := services.ChangedSince(f.Manager.Host(), f.Process, f.Path); changed {
		return ago
	}
	return f.Process.Age
}

// Refusal quotes opensm's log, if it is turning an interface away now. That shows what carrier may not.
func (f File) Refusal(need Need) string {
	host := f.Manager.Host()
	_, up := need.Port.Host().IPoIBCarrier(need.Name)
	if !up {
		return ""
	}
	if info, err := host.Info(f.log); err != nil || info.Age > nextJoin {
		return ""
	}
	for _, refused := range slices.Backward(host.RefusedJoins(f.log)) {
		if refused.Port == need.Port.GUID && refused.Key == need.Key {
			return text.F("%s says: %s", f.log, refused.Said)
		}
	}
	return ""
}
