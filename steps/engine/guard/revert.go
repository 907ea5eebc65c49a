// Package guard protects the user's way in. It finds the connections, routes and cluster links that a plan may cut,
// and keeps the timed revert that takes such a plan back unless the user keeps it.
package guard

import (
	"context"
	"errors"
	"path"
	"time"

	"ibwizard/exec"
	"ibwizard/exec/state"
	"ibwizard/exec/text"
)

// RevertCommand is the hidden command that a timed revert runs.
const RevertCommand = "__revert"

// KeepWithin is how long the user has to confirm a change that may have cut the connection.
const KeepWithin = time.Minute

const (
	revertJob = "revert"
	// The ages of these two files are the clock, so two hosts need not agree on the time.
	// A hold has a file of its own, or it could bring back a revert that `keep` has just called off.
	revertFile, holdFile = "revert.json", "revert-held.json"
	// firedFile tells a run that is still alive that its changes are being taken back.
	firedFile = "reverted.json"
)

// Revert waits on one host.
type Revert struct {
	// FirstEntry is the oldest journal entry to take back.
	FirstEntry int    `json:"first_entry"`
	BootID     string `json:"boot_id"`
	// Peers wait too, and are reached with ssh. Host is set on a peer, and names the host that started the change.
	Peers []string `json:"peers,omitempty"`
	Host  string   `json:"host,omitempty"`
}

// Pending finds the revert that waits on a host.
func Pending(view exec.View) (Revert, bool) {
	revert, err := state.Load[Revert](view, revertFile)
	return revert, err == nil && revert.BootID == view.BootID()
}

// TimeLeft tells how long a host's revert will still wait.
func TimeLeft(view exec.View) (left time.Duration, pending bool) {
	if _, pending := Pending(view); !pending {
		return 0, false
	}
	armed, err := view.Info(path.Join(state.Dir, revertFile))
	waited := armed.Age
	if held, err := view.Info(path.Join(state.Dir, holdFile)); err == nil {
		waited = min(waited, held.Age)
	}
	return KeepWithin - waited, err == nil
}

// Soonest tells how long the first of some hosts' reverts will still wait.
func Soonest(ctx context.Context, machines []exec.Machine) (left time.Duration, pending bool) {
	left = KeepWithin
	for _, machine := range machines {
		if own, waiting := TimeLeft(exec.NewView(ctx, machine)); waiting {
			left, pending = min(left, own), true
		}
	}
	return left, pending
}

// Arm starts the job, before anything is cut. A revert that waits already keeps its own, earlier entry.
func Arm(ctx context.Context, machine exec.Machine, revert Revert) error {
	view := exec.NewView(ctx, machine).Live()
	revert.BootID = view.BootID()
	waiting, pending := Pending(view)
	if pending {
		revert.FirstEntry = min(revert.FirstEntry, waiting.FirstEntry)
		if revert.Peers == nil {
			revert.Peers = waiting.Peers
		}
	} else if err := clearLastRevert(ctx, machine); err != nil {
		return err
	}
	if err := state.Save(ctx, machine, revertFile, revert, 0o644); err != nil {
		return err
	}
	job := exec.Job{Name: revertJob, Title: "a timed revert", Command: exec.Run(exec.ThisProgram, RevertCommand)}
	err := machine.Apply(ctx, job, exec.Discard).Failed()
	if err != nil && !pending {
		return errors.Join(err, Disarm(ctx, machine))
	}
	return err
}

// clearLastRevert waits for the job of a revert that was just kept: it still counts as running, and watches nothing.
func clearLastRevert(ctx context.Context, machine exec.Machine) error {
	const patience = 30 * time.Second
	view := exec.NewView(ctx, machine).Live()
	if !view.Await(patience, func() bool { return !AtWork(view) }) {
		return text.Error("an earlier change is still being taken back; try again when `ibwizard status` is steady")
	}
	if view.Lacks(path.Join(state.Dir, firedFile)) {
		return nil
	}
	return state.Forget(ctx, machine, firedFile)
}

// AtWork reports that a host's revert job is running.
func AtWork(view exec.View) bool {
	record, _ := state.ReadJob(view, revertJob) // usually there is none
	return record.Running
}

// Disarm calls a host's revert off.
func Disarm(ctx context.Context, machine exec.Machine) error {
	return state.Forget(ctx, machine, revertFile)
}

// AwaitDue is the job's wait. It reports false if the change was kept, or the context ended.
func AwaitDue(view exec.View) bool {
	for {
		left, pending := TimeLeft(view)
		if !pending || left <= 0 {
			return pending
		}
		if !view.Sleep(time.Second) {
			return false
		}
	}
}

// Fire claims a revert for the job. From here on it cannot be kept.
func Fire(ctx context.Context, machine exec.Machine, revert Revert) error {
	return errors.Join(state.Save(ctx, machine, firedFile, revert, 0o644), Disarm(ctx, machine))
}

// Fired reports that the revert which was last armed on a host has run out.
func Fired(view exec.View) bool {
	revert, err := state.Load[Revert](view, firedFile)
	return err == nil && revert.BootID == view.BootID()
}
