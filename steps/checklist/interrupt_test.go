package checklist_test

import (
	"context"
	"fmt"
	"maps"
	"net/netip"
	"slices"
	"strings"
	"testing"

	"ibwizard/exec"
	"ibwizard/exec/state"
	"ibwizard/fixtures"
	"ibwizard/steps"
	"ibwizard/steps/engine"
	"ibwizard/steps/engine/guard"
	"ibwizard/steps/engine/survey"
)

// configuration is the configuration of all hosts.
type configuration map[string]string

func stateOf(hosts []*fixtures.Host) configuration {
	all := configuration{}
	for _, h := range hosts {
		for name, value := range h.Configuration() {
			all[h.Label+" "+name] = value
		}
	}
	return all
}

// matches wants each item as it is in one of the given states.
func (s configuration) matches(o outcome, when string, wanted ...configuration) {
	o.t.Helper()
	names := maps.Clone(s)
	maps.Copy(names, wanted[0])
	var wrong []string
	for _, name := range slices.Sorted(maps.Keys(names)) {
		if !slices.ContainsFunc(wanted, func(w configuration) bool { return w[name] == s[name] }) {
			wrong = append(wrong, fmt.Sprintf("%s is %q, not %q", name, s[name], wanted[0][name]))
		}
	}
	o.want(len(wrong) == 0, "the right state %s, but\n%s\n", when, strings.Join(wrong, "\n"))
}

func journalSize(hosts []*fixtures.Host) (entries int) {
	for _, h := range hosts {
		entries += state.NextEntryID(exec.NewView(context.Background(), h))
	}
	return entries
}

// stage is a deed's hosts, made afresh.
type stage struct {
	deed
	rig
	entries int
}

func (d deed) set(t tester) stage {
	return stage{d, on(t, d.start...), journalSize(d.start)}.fork()
}

// fork goes on from here with a copy of the hosts.
func (s stage) fork() stage {
	s.hosts = copyOf(s.hosts)
	return s
}

func (s stage) act(mishap *fixtures.Mishap, more ...string) outcome {
	return s.under(mishap).run(s.step, slices.Concat(s.answers, more)...)
}

// takeBack leaves the scene's own actions alone.
func (s stage) takeBack(mishap *fixtures.Mishap, more ...string) outcome {
	if journalSize(s.hosts) == s.entries {
		return outcome{t: s.t}
	}
	consents := steps.Where(s.answers, func(answer string) bool { return !strings.Contains(answer, "=") })
	return s.under(mishap).undo(s.step, append(consents, more...)...)
}

func (o outcome) succeeds(when string) outcome {
	o.t.Helper()
	return o.want(o.err == nil, "no error %s", when)
}

// baseline is a deed and its undo, uninterrupted.
type baseline struct {
	start, done, undone configuration
	changes, undoings   int
	acted               stage
}

func (d deed) baseline(t *testing.T) baseline {
	s, doing, undoing := d.set(t), &fixtures.Mishap{}, &fixtures.Mishap{}
	b := baseline{start: stateOf(s.hosts)}
	s.act(doing).succeeds("uninterrupted")
	b.done, b.acted = stateOf(s.hosts), s.fork()
	o := s.takeBack(undoing).succeeds("in an uninterrupted undo")
	b.undone, b.changes, b.undoings = stateOf(s.hosts), len(doing.Changes()), len(undoing.Changes())
	// Only what undo names as staying may stay, and that is never a port.
	stays := strings.Contains(o.text, "Not taken back")
	for name, value := range b.undone {
		permanent := stays && !strings.Contains(name, "00.0/")
		o.want(permanent || b.start[name] == value, "%s as it was, %q, not %q", name, b.start[name], value)
	}
	return b
}

// everyCut gives a fresh mishap for each moment and manner.
func everyCut(changes int, manners []fixtures.Manner, try func(when string, mishap func() *fixtures.Mishap)) {
	for at := 1; at <= changes; at++ {
		for _, manner := range manners {
			try(fmt.Sprintf("after a %s change %d", manner, at), func() *fixtures.Mishap { return &fixtures.Mishap{At: at, Manner: manner} })
		}
	}
}

func skipUnderRace(t *testing.T) {
	if raceDetector {
		t.Skip("thousands of runs; the other tests cover the same code under the race detector")
	}
}

func TestEveryPlanSurvivesBeingCutOff(t *testing.T) {
	skipUnderRace(t)
	each(t, deeds(t), func(t *testing.T, d deed) {
		b := d.baseline(t)
		everyCut(b.changes, fixtures.Manners, func(when string, mishap func() *fixtures.Mishap) {
			s := d.set(t)
			first := s.act(mishap())
			other := s.fork()
			o := s.act(nil).after(first).succeeds("in a second run " + when)
			stateOf(s.hosts).matches(o, "from a second run "+when, b.done)
			// A run that got past its failure has ended, so what a second one adds is an action of its own.
			if first.err == nil && o.Changed {
				o = s.takeBack(nil).after(o).succeeds("in the undo of the second run " + when)
			}
			o = s.takeBack(nil).after(o).succeeds("in the undo of both runs " + when)
			stateOf(s.hosts).matches(o, "from the undo of both runs "+when, b.undone)

			o = other.takeBack(nil).after(first).succeeds("in an undo " + when)
			stateOf(other.hosts).matches(o, "from an undo "+when, b.start, b.undone)
		})
	})
}

func TestEveryUndoSurvivesBeingCutOff(t *testing.T) {
	skipUnderRace(t)
	each(t, deeds(t), func(t *testing.T, d deed) {
		b := d.baseline(t)
		everyCut(b.undoings, fixtures.Manners, func(when string, mishap func() *fixtures.Mishap) {
			s := b.acted.fork()
			o := s.takeBack(mishap())
			if o.err != nil {
				o = s.takeBack(nil).after(o).succeeds("in a second undo " + when)
			}
			stateOf(s.hosts).matches(o, "from a second undo "+when, b.undone)
		})
	})
}

// logIn connects the user over the first port, and reports how to tell that the connection still works.
func (s stage) logIn() (works func() bool) {
	h := s.hosts[0]
	address := loginAddress(h)
	client := netip.MustParseAddr("10.9.0.2")
	h.Write("/proc/100/environ", fmt.Sprintf("SSH_CONNECTION=%s 50000 %s 22\x00", client, address))
	return func() bool { return near(h).Up && near(h).Active() && loginAddress(h) == address }
}

// runOutReverts does what each host's job does after a minute.
func (s stage) runOutReverts(earlier outcome) outcome {
	for _, h := range s.hosts {
		h.Advance(2 * guard.KeepWithin)
		label := h.Label
		h.Label = ""
		earlier = on(s.t, h).revert().after(earlier).succeeds("in the revert")
		h.Label = label
	}
	return earlier
}

func (r rig) revert() outcome {
	return r.do([]string{"allow-disconnect", "restart-driver"}, func(ctx context.Context, e *engine.Engine) (survey.Report, error) {
		return survey.Report{}, e.Revert(ctx)
	})
}

// checkGuard holds one command to the promises about the connection. prepare gives the hosts on which it is run.
func checkGuard(prepare func() stage, changes int, command func(stage, *fixtures.Mishap, ...string) outcome) {
	s := prepare()
	if !loginAddress(s.hosts[0]).IsValid() {
		return
	}
	works, before, wasCut := s.logIn(), stateOf(s.hosts), false
	o := command(s, &fixtures.Mishap{AfterEach: func() { wasCut = wasCut || !works() }})
	if !steps.Refused(o.err) {
		o.succeeds("without consent").want(!wasCut, "a refusal, since the connection was cut")
		return
	}
	o.refuses("would-disconnect")
	everyCut(changes, fixtures.Manners, func(when string, mishap func() *fixtures.Mishap) {
		s := prepare()
		works := s.logIn()
		o := command(s, mishap(), "allow-disconnect")
		_, armed := guard.Pending(exec.NewView(context.Background(), s.hosts[0]))
		o = s.runOutReverts(o).want(works(), "the connection back %s", when)
		if armed {
			stateOf(s.hosts).matches(o, "from the revert "+when, before)
		}
	})
}

func TestEveryCutIsRefusedOrReverted(t *testing.T) {
	skipUnderRace(t)
	each(t, deeds(t), func(t *testing.T, d deed) {
		b := d.baseline(t)
		checkGuard(d.set(t).fork, b.changes, stage.act)
		checkGuard(b.acted.fork, b.undoings, stage.takeBack)
	})
}
