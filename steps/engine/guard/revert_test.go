package guard_test

import (
	"context"
	"io"
	"strings"
	"testing"
	"time"

	"ibwizard/exec"
	"ibwizard/fixtures"
	"ibwizard/steps"
	"ibwizard/steps/engine"
	"ibwizard/steps/engine/guard"
	"ibwizard/steps/engine/survey"
	"ibwizard/steps/steptest"
)

func waitsToRevert(h *fixtures.Host) bool {
	_, pending := guard.Pending(exec.NewView(context.Background(), h))
	return pending
}

func TestRefusedUndoLeavesTheAddressFile(t *testing.T) {
	h := steptest.LoggedIn(t)
	before := h.Configuration()
	steptest.On(t, h).Undo("").Refuses("would-disconnect")
	steptest.SameConfiguration(t, before, h)
}

func TestUndoThatIsNotKeptIsInForceAgain(t *testing.T) {
	h := steptest.LoggedIn(t)
	before := h.Configuration()
	steptest.On(t, h).Undo("", "allow-disconnect").Want(len(steptest.Near(h).Addresses) == 0, "the address gone")
	h.Advance(guard.KeepWithin)
	steptest.On(t, h).Revert().Exits(0)
	steptest.SameConfiguration(t, before, h)
	steptest.On(t, h).Undo("", "allow-disconnect").Want(len(steptest.Near(h).Addresses) == 0, "the same action undone a second time")
}

func TestKeepIsAskedStraightAfterTheRiskyPlan(t *testing.T) {
	steptest.Each(t, map[string]bool{"y": true, "n": false}, func(t *testing.T, keeps bool) {
		h := steptest.LoggedIn(t)
		lines := map[bool]string{true: "y\ny\ny\n", false: "y\nn\ny\n"}[keeps]
		o := steptest.On(t, h).Typing(lines).Apply("link-type=eth", "allow-disconnect")
		_, afterKeep, asked := strings.Cut(o.Text, "Keep the change?")
		o.Want(asked && strings.Contains(afterKeep, "Run this plan?") == keeps, "the question before the next plan, and none after a no")
		o.Want(waitsToRevert(h) != keeps && (steps.ErrorCode(o.Err) == "not-kept") != keeps, "the revert to follow the answer")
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
	h := steptest.LoggedIn(t)
	before := h.Configuration()
	r := steptest.On(t, h).Through(func(out io.Writer) io.Writer {
		return &stallingUI{out, "==> switch 62:00.0/2", func() {
			h.Advance(guard.KeepWithin)
			steptest.On(t, h).Revert().Exits(0)
		}}
	})
	o := r.Apply("link-type=eth", "allow-disconnect")
	o.Want(steps.ErrorCode(o.Err) == "not-kept", "the run stopped")
	steptest.SameConfiguration(t, before, h)
}

func TestHoldLastsUntilTheRunWaitsForItsTerminal(t *testing.T) {
	h := steptest.LoggedIn(t)
	steptest.On(t, h).Run("linktype", "link-type=eth", "allow-disconnect")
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
	here, peer := steptest.AddressedPair(t, "ib")
	here.Write("/proc/100/environ", steptest.Login)
	r := steptest.On(t, here).Dialling(peer)
	o := r.Run("linktype", "peer=root@peer", "link-type=eth", "allow-disconnect")
	o.Want(waitsToRevert(here) && waitsToRevert(peer), "a revert at both ends")
	r.Do(nil, func(ctx context.Context, e *engine.Engine) (survey.Report, error) {
		_, err := e.Keep(ctx)
		return survey.Report{}, err
	}).Exits(0).Want(!waitsToRevert(here) && !waitsToRevert(peer), "both ends kept")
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
	h := steptest.LoggedIn(t)
	before := h.Configuration()
	o := steptest.On(t, h).Do(nil, func(ctx context.Context, e *engine.Engine) (survey.Report, error) {
		return e.Run(ctx, secondThoughts{})
	})
	o.Want(steps.ErrorCode(o.Err) == "would-disconnect", "the refusal")
	steptest.SameConfiguration(t, before, h)
}
