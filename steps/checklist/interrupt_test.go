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
	"ibwizard/steps/engine/guard"
	"ibwizard/steps/steptest"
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
func (s configuration) matches(o steptest.Outcome, when string, wanted ...configuration) {
	o.T.Helper()
	names := maps.Clone(s)
	maps.Copy(names, wanted[0])
	var wrong []string
	for _, name := range slices.Sorted(maps.Keys(names)) {
		if !slices.ContainsFunc(wanted, func(w configuration) bool { return w[name] == s[name] }) {
			wrong = append(wrong, fmt.Sprintf("%s is %q, not %q", name, s[name], wanted[0][name]))
		}
	}
	o.Want(len(wrong) == 0, "the right state %s, but\n%s\n", when, strings.Join(wrong, "\n"))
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
	steptest.Rig
	entries int
}

func (d deed) set(t steptest.Tester) stage {
	return stage{d, steptest.On(t, d.start...), journalSize(d.start)}.fork()
}

// fork goes on from here with a copy of the hosts.
func (s stage) fork() stage {
	s.Hosts = copyOf(s.Hosts)
	return s
}

func (s stage) act(mishap *fixtures.Mishap, more ...string) steptest.Outcome {
	if s.byDoctor {
		return s.Under(mishap).Fix(more...)
	}
	return s.Under(mishap).Run(s.step, slices.Concat(s.answers, more)...)
}

// takeBack leaves the scene's own actions alone.
func (s stage) takeBack(mishap *fixtures.Mishap, more ...string) steptest.Outcome {
	if journalSize(s.Hosts) == s.entries {
		return steptest.Outcome{T: s.T}
	}
	consents := steps.Where(s.answers, func(answer string) bool { return !strings.Contains(answer, "=") })
	return s.Under(mishap).Undo(s.step, append(consents, more...)...)
}

// baseline is a deed and its undo, uninterrupted.
type baseline struct {
	start, done, undone configuration
	changes, undoings   int
	acted               stage
}

func (d deed) baseline(t *testing.T) baseline {
	s, doing, undoing := d.set(t), &fixtures.Mishap{}, &fixtures.Mishap{}
	b := baseline{start: stateOf(s.Hosts)}
	s.act(doing).Succeeds("uninterrupted")
	b.done, b.acted = stateOf(s.Hosts), s.fork()
	o := s.takeBack(undoing).Succeeds("in an uninterrupted undo")
	b.undone, b.changes, b.undoings = stateOf(s.Hosts), len(doing.Changes()), len(undoing.Changes())
	// Only what undo names as staying may stay, and that is never a port.
	stays := strings.Contains(o.Text, "Not taken back")
	for name, value := range b.undone {
		permanent := stays && !strings.Contains(name, "00.0/")
		o.Want(permanent || b.start[name] == value, "%s as it was, %q, not %q", name, b.start[name], value)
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
		t.Skip("it is slow, and the other tests cover the same code under the race detector")
	}
}

func TestEveryPlanSurvivesBeingCutOff(t *testing.T) {
	skipUnderRace(t)
	steptest.Each(t, deeds(t), func(t *testing.T, d deed) {
		b := d.baseline(t)
		everyCut(b.changes, fixtures.Manners, func(when string, mishap func() *fixtures.Mishap) {
			s := d.set(t)
			first := s.act(mishap())
			other := s.fork()
			o := s.act(nil).After(first).Succeeds("in a second run " + when)
			stateOf(s.Hosts).matches(o, "from a second run "+when, b.done)
			// A run that got past its failure has ended, so what a second one adds is an action of its own.
			if first.Err == nil && o.Changed {
				o = s.takeBack(nil).After(o).Succeeds("in the undo of the second run " + when)
			}
			o = s.takeBack(nil).After(o).Succeeds("in the undo of both runs " + when)
			stateOf(s.Hosts).matches(o, "from the undo of both runs "+when, b.undone)

			o = other.takeBack(nil).After(first).Succeeds("in an undo " + when)
			stateOf(other.Hosts).matches(o, "from an undo "+when, b.start, b.undone)
		})
	})
}

func TestEveryUndoSurvivesBeingCutOff(t *testing.T) {
	skipUnderRace(t)
	steptest.Each(t, deeds(t), func(t *testing.T, d deed) {
		b := d.baseline(t)
		everyCut(b.undoings, fixtures.Manners, func(when string, mishap func() *fixtures.Mishap) {
			s := b.acted.fork()
			o := s.takeBack(mishap())
			if o.Err != nil {
				o = s.takeBack(nil).After(o).Succeeds("in a second undo " + when)
			}
			stateOf(s.Hosts).matches(o, "from a second undo "+when, b.undone)
		})
	})
}

// logIn connects the user over the first port, and reports how to tell that the connection still works.
func (s stage) logIn() (works func() bool) {
	h := s.Hosts[0]
	address := loginAddress(h)
	client := netip.MustParseAddr("10.9.0.2")
	h.Write("/proc/100/environ", fmt.Sprintf("SSH_CONNECTION=%s 50000 %s 22\x00", client, address))
	return func() bool { return steptest.Near(h).Up && steptest.Near(h).Active() && loginAddress(h) == address }
}

// runOutReverts does what each host's job does after a minute.
func (s stage) runOutReverts(earlier steptest.Outcome) steptest.Outcome {
	for _, h := range s.Hosts {
		h.Advance(2 * guard.KeepWithin)
		label := h.Label
		h.Label = ""
		earlier = steptest.On(s.T, h).Revert().After(earlier).Succeeds("in the revert")
		h.Label = label
		h.Advance(fixtures.LinkAfterReset)
	}
	return earlier
}

// checkGuard holds one command to the promises about the connection. prepare gives the hosts on which it is run.
func checkGuard(prepare func() stage, changes int, command func(stage, *fixtures.Mishap, ...string) steptest.Outcome) {
	s := prepare()
	if !loginAddress(s.Hosts[0]).IsValid() {
		return
	}
	works, before, wasCut := s.logIn(), stateOf(s.Hosts), false
	o := command(s, &fixtures.Mishap{AfterEach: func() { wasCut = wasCut || !works() }})
	if !steps.Refused(o.Err) {
		o.Succeeds("without consent").Want(!wasCut, "a refusal, since the connection was cut")
		return
	}
	o.Refuses("would-disconnect")
	everyCut(changes, fixtures.Manners, func(when string, mishap func() *fixtures.Mishap) {
		s := prepare()
		works := s.logIn()
		o := command(s, mishap(), "allow-disconnect")
		_, armed := guard.Pending(exec.NewView(context.Background(), s.Hosts[0]))
		o = s.runOutReverts(o).Want(works(), "the connection back %s", when)
		if armed {
			stateOf(s.Hosts).matches(o, "from the revert "+when, before)
		}
	})
}

func TestEveryCutIsRefusedOrReverted(t *testing.T) {
	skipUnderRace(t)
	steptest.Each(t, deeds(t), func(t *testing.T, d deed) {
		b := d.baseline(t)
		checkGuard(d.set(t).fork, b.changes, stage.act)
		checkGuard(b.acted.fork, b.undoings, stage.takeBack)
	})
}
