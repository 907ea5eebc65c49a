// Package unfinished marks, on each host, the actions that have begun there and not ended.
// The next run finishes what they owe, and goes on with them.
package unfinished

import (
	"context"
	"encoding/json"
	"reflect"
	"slices"
	"strconv"

	"ibwizard/exec"
	"ibwizard/exec/state"
	"ibwizard/probe"
	"ibwizard/steps"
)

// Kind belongs to no step: any step's run can be killed.
var Kind = &steps.Kind{
	Code: "action-unfinished", Severity: steps.Warning, Status: steps.Todo, Rung: steps.RungCard,
	Symptom: "Addresses, routes or opensm are gone since a run of ibwizard was killed.",
	Cause:   "Its plan had taken them down, and did not get as far as bringing them back.",
	ByHand:  "Run the same command again, or `ibwizard undo`. Any run that changes things first brings back what is down.",
}

const unfinishedFile = "unfinished.json"

// Mark is an action that has begun on a host, and has not come to its end.
type Mark struct {
	Action string `json:"action"`
	Step   string `json:"step"`
	Undo   bool   `json:"undo,omitempty"`
	BootID string `json:"boot_id"`
	PID    int    `json:"pid"`
	// Owes is true while a plan is under way, and Down if that plan takes something down.
	Owes bool `json:"owes,omitempty"`
	Down bool `json:"down,omitempty"`
	// Abandoned is true once a later run has brought back what was down. The rest of the action is still not done.
	Abandoned bool `json:"abandoned,omitempty"`
	// Request is a digest of the answers, and Ports one of each chosen port. A switch drops the links that they were chosen by.
	Request string   `json:"request,omitempty"`
	Ports   []string `json:"ports,omitempty"`
}

// Load lists a host's marks.
func Load(view exec.View) []Mark {
	list, _ := state.Load[[]Mark](view, unfinishedFile) // usually there is none
	return list
}

func rewrite(ctx context.Context, machine exec.Machine, edit func([]Mark) []Mark) error {
	before := Load(exec.NewView(context.WithoutCancel(ctx), machine))
	switch after := edit(slices.Clone(before)); {
	case reflect.DeepEqual(before, after) || len(before)+len(after) == 0:
		return nil
	case len(after) == 0:
		return state.Forget(ctx, machine, unfinishedFile)
	default:
		return state.Save(ctx, machine, unfinishedFile, after, 0o644)
	}
}

// Digest keeps the names of hosts out of a file that goes into bundles.
func Digest(value any) string {
	const length = 16
	encoded, _ := json.Marshal(value) // plain data always encodes
	return exec.Blob(encoded).SHA256()[:length]
}

func without(list []Mark, action string) []Mark {
	return slices.DeleteFunc(list, func(mark Mark) bool { return mark.Action == action })
}

// Write stores a mark in place of its action's earlier one.
func Write(ctx context.Context, machine exec.Machine, mark Mark) error {
	return rewrite(ctx, machine, func(list []Mark) []Mark { return append(without(list, mark.Action), mark) })
}

// Settle notes that an action has nothing down any more. If that is not stored, the next run only looks once more.
func Settle(ctx context.Context, machines []exec.Machine, action string, byLaterRun bool) {
	for _, machine := range machines {
		_ = rewrite(ctx, machine, func(list []Mark) []Mark {
			for i := range list {
				if list[i].Action == action {
					list[i].Abandoned = byLaterRun && list[i].Down
					list[i].Owes, list[i].Down = false, false
				}
			}
			return list
		})
	}
}

// Close drops an action's marks. One that stays only joins this action and the next for undo.
func Close(ctx context.Context, machines []exec.Machine, action string) {
	for _, machine := range machines {
		_ = rewrite(ctx, machine, func(list []Mark) []Mark { return without(list, action) })
	}
}

// Find names a plan that was killed with something down.
func Find(hosts []*probe.Host, step string, result *steps.Result) {
	for _, host := range hosts {
		for _, mark := range Load(host.View) {
			if mark.Step != step || mark.BootID != host.BootID() {
				continue
			}
			if mark.Abandoned {
				result.Find(Kind.OnHost(host, "a run of the %s step was cut off on %s; what it had taken down is back, but the rest is not done",
					step, host.Label()).As(steps.Warning, steps.Warn))
			}
			if mark.Down && host.Lacks("/proc/"+strconv.Itoa(mark.PID)+"/cmdline") {
				result.Find(Kind.OnHost(host, "a run of the %s step was cut off on %s, and may have left something down", step, host.Label()))
			}
		}
	}
}
