package checklist_test

import (
	"context"
	"io"
	"slices"
	"strings"
	"testing"
	"time"

	"ibwizard/exec"
	"ibwizard/exec/state"
	"ibwizard/fixtures"
	"ibwizard/steps"
	"ibwizard/steps/engine"
	"ibwizard/steps/engine/guard"
	"ibwizard/steps/engine/survey"
)

func loggedIn(t tester) *fixtures.Host {
	h := addressed(t)
	h.Write("/proc/100/environ", login)
	return h
}

func waitsToRevert(h *fixtures.Host) bool {
	_, pending := guard.Pending(exec.NewView(context.Background(), h))
	return pending
}

func TestRefusedUndoLeavesTheAddressFile(t *testing.T) {
	h := loggedIn(t)
	before := h.Configuration()
	on(t, h).undo("").refuses("would-disconnect")
	sameConfiguration(t, before, h)
}

func TestUndoThatIsNotKeptIsInForceAgain(t *testing.T) {
	h := loggedIn(t)
	before := h.Configuration()
	on(t, h).undo("", "allow-disconnect").want(len(near(h).Addresses) == 0, "the address gone")
	h.Advance(guard.KeepWithin)
	on(t, h).revert().exits(0)
	sameConfiguration(t, before, h)
	on(t, h).undo("", "allow-disconnect").want(len(near(h).Addresses) == 0, "the same action undone a second time")
}

func TestKeepIsAskedStraightAfterTheRiskyPlan(t *testing.T) {
	each(t, map[string]bool{"y": true, "n": false}, func(t *testing.T, keeps bool) {
		h := loggedIn(t)
		lines := map[bool]string{true: "y\ny\ny\n", false: "y\nn\ny\n"}[keeps]
		o := on(t, h).typing(lines).apply("link-type=eth", "allow-disconnect")
		_, afterKeep, asked := strings.Cut(o.text, "Keep the change?")
		o.want(asked && strings.Contains(afterKeep, "Run this plan?") == keeps, "the question before the next plan, and none after a no")
		o.want(waitsToRevert(h) != keeps && (steps.ErrorCode(o.err) == "not-kept") != keeps, "the revert to follow the answer")
	})
}

// stallingUI is a terminal that hangs once, at the first line that holds a text.
type stallingUI struct {
	io.Writer
	at    string
	stall func()
}

func (s *stallingUI) Write(line []byte) (int, error) {
	if stall := s.stall; stall != nil && strings.Contains(string(line), s.at) {
		s.stall = nil
		stall()
	}
	return s.Writer.Write(line)
}

func TestRunThatWakesAfterItsRevertChangesNoMore(t *testing.T) {
	h := loggedIn(t)
	before, r := h.Configuration(), on(t, h)
	r.terminal = func(out io.Writer) io.Writer {
		return &stallingUI{out, "==> switch 62:00.0/2", func() {
			h.Advance(guard.KeepWithin)
			on(t, h).revert().exits(0)
		}}
	}
	o := r.apply("link-type=eth", "allow-disconnect")
	o.want(steps.ErrorCode(o.err) == "not-kept", "the run stopped")
	sameConfiguration(t, before, h)
}

func TestHoldLastsUntilTheRunWaitsForItsTerminal(t *testing.T) {
	h := loggedIn(t)
	on(t, h).run("linktype", "link-type=eth", "allow-disconnect")
	left := func() time.Duration {
		left, _ := guard.TimeLeft(exec.NewView(t.Context(), h))
		return left
	}
	hold := &guard.Hold{Interval: time.Millisecond}
	hold.Add(t.Context(), h)
	for range 30 { // longer than any install
		for h.Advance(guard.KeepWithin); left() < guard.KeepWithin; {
			time.Sleep(time.Millisecond)
		}
	}
	hold.Release()

	stalled := &guard.Hold{Interval: time.Millisecond}
	defer stalled.OnTerminal()()
	h.Advance(guard.KeepWithin)
	stalled.Add(t.Context(), h)
	time.Sleep(50 * stalled.Interval)
	if stalled.Release(); left() > 0 {
		t.Errorf("a run that waits for its terminal has held the revert: %s are left", left())
	}
}

func TestKeepReachesThePeerThatWasChanged(t *testing.T) {
	hosts := addressedPair("ib")(t)
	here, peer := hosts[0], hosts[1]
	here.Write("/proc/100/environ", login)
	r := on(t, here)
	r.dialled = peer
	o := r.run("linktype", "peer=root@peer", "link-type=eth", "allow-disconnect")
	o.want(waitsToRevert(here) && waitsToRevert(peer), "a revert at both ends")
	r.do(nil, func(ctx context.Context, e *engine.Engine) (survey.Report, error) {
		_, err := e.Keep(ctx)
		return survey.Report{}, err
	}).exits(0).want(!waitsToRevert(here) && !waitsToRevert(peer), "both ends kept")
}

func TestUndoOfOneEndNamesTheOther(t *testing.T) {
	here, peer := equippedPair("eth", "eth")
	before := peer.Configuration()
	on(t, here, peer).run("ip", "address=10.9.0.1/24").exits(0)
	on(t, here).undo("").says("also changed the other end", "ibwizard undo ip --peer peer")
	on(t, here, peer).undo("ip").neverSays("other end")
	sameConfiguration(t, before, peer)
}

func TestUndoGoesByTheOrderOfActionsWhateverTheClocksSay(t *testing.T) {
	here, peer := equippedPair("eth", "eth")
	on(t, here, peer).run("ip", "address=10.9.0.1/24").exits(0)
	shared := state.Dir + "/journal/000001.json"
	for _, h := range []*fixtures.Host{here, peer} { // this host's clock was years ahead
		h.Write(shared, strings.Replace(h.Files[shared].Content, `"time": "20`, `"time": "29`, 1))
	}
	peer.Label = ""
	on(t, peer).run("tune").exits(0)
	peer.Label = "peer"
	on(t, here, peer).undo("").says("Plan for tune").neverSays("Plan for ip")
	on(t, here, peer).undo("").want(len(near(here).Addresses)+len(near(peer).Addresses) == 0, "both addresses gone")
}

// atSwitch finds the change that switches port 2.
func atSwitch(t *testing.T, answers ...string) int {
	counted := &fixtures.Mishap{}
	on(t, livedIn(t)).under(counted).run("linktype", answers...)
	return 1 + slices.IndexFunc(counted.Changes(), func(op exec.Op) bool { return strings.Contains(op.Shell(), "mlx4_port2") })
}

func TestInterruptedSwitchGivesTheOtherPortBack(t *testing.T) {
	answers := []string{"port=11:00.0/2", "link-type=eth"}
	at := atSwitch(t, answers...)
	each(t, map[string]fixtures.Manner{"signal": fixtures.SignalAfter, "failure": fixtures.FailAfter, "kill": fixtures.KillAfter}, func(t *testing.T, manner fixtures.Manner) {
		h := livedIn(t)
		before := h.Configuration()
		o := on(t, h).under(&fixtures.Mishap{At: at, Manner: manner}).run("linktype", answers...)
		if manner == fixtures.KillAfter {
			on(t, h).status().says("warning action-unfinished")
			on(t, h).run("linktype", "dry-run").says("ip address replace 10.9.0.1/24").changesNothing()
			o = on(t, h).run("detect").says("An earlier run of this step was cut off")
		}
		for _, name := range []string{"0000:11:00.0/1", "0000:11:00.0/1 stor0", "opensm@0x0002c90300a10001.service"} {
			o.want(before[name] != "" && h.Configuration()[name] == before[name], "%s back", name)
		}
		on(t, h).status().neverSays("action-unfinished")
	})
}

func TestSwitchingThereAndBackTakesTheIdlePortAlong(t *testing.T) {
	h := fixtures.Healthy()
	on(t, h).apply("link-type=eth").exits(0).want(h.Cards[0].Ports[1].Mode == "eth", "port 2 taken along")
	o := on(t, h).apply("link-type=ib").exits(0)
	for _, card := range h.Cards {
		o.want(card.Ports[1].Mode == "ib" && card.Ports[1].Stored == "ib", "port 2 of %s back", card.PCI())
	}
	// One that was set on purpose stays.
	on(t, h).run("linktype", "port=11:00.0/2", "link-type=eth")
	on(t, h).apply("link-type=ib").changesNothing()
}

// secondThoughts is a step that cannot say beforehand what its second plan cuts.
type secondThoughts struct{ steps.NoQuestions }

func (secondThoughts) Describe() steps.Description { return steps.Description{Name: "second"} }

func (secondThoughts) Probe(context.Context, steps.Env) steps.Result {
	return steps.Because(steps.OK, "")
}

func (secondThoughts) Plan(_ context.Context, env steps.Env, _ steps.Result) (exec.Plan, error) {
	if plan, err := env.Hosts[0].PlanFile("/etc/second.conf", "on\n", 0o644); len(plan) > 0 {
		return plan, err
	}
	return exec.Plan{{Title: "take it down", Op: exec.Netlink{Action: exec.LinkDown, Link: "ibp17s0"}, Cuts: []string{"ibp17s0"}}}, nil
}

func TestRefusalThatComesLateTakesTheActionBack(t *testing.T) {
	h := loggedIn(t)
	before := h.Configuration()
	o := on(t, h).do(nil, func(ctx context.Context, e *engine.Engine) (survey.Report, error) {
		return e.Run(ctx, secondThoughts{})
	})
	o.want(steps.ErrorCode(o.err) == "would-disconnect", "the refusal")
	sameConfiguration(t, before, h)
}
