package steps

import (
	"context"
	"encoding/json"
	"errors"
	"reflect"
	"slices"
	"strconv"

	"ibwizard/exec"
	"ibwizard/exec/state"
	"ibwizard/exec/text"
	"ibwizard/probe"
)

// ActionUnfinished belongs to no step: any step's run can be killed.
var ActionUnfinished = &Kind{
	Code: "action-unfinished", Severity: Warning, Status: Todo, Rung: RungCard,
	Symptom: "Addresses, routes or opensm are gone since a run of ibwizard was killed.",
	Cause:   "Its plan had taken them down, and did not get as far as bringing them back.",
	ByHand:  "Run the same command again, or `ibwizard undo`. Any run that changes things first brings back what is down.",
}

const unfinishedFile = "unfinished.json"

// unfinished is an action that has begun on a host, and has not come to its end.
type unfinished struct {
	Action string `json:"action"`
	Step   string `json:"step"`
	Undo   bool   `json:"undo,omitempty"`
	BootID string `json:"boot_id"`
	PID    int    `json:"pid"`
	// Owes is true while a plan is under way, and Down if that plan takes something down.
	Owes bool `json:"owes,omitempty"`
	Down bool `json:"down,omitempty"`
	// Request is a digest of the answers, and Ports one of each chosen port. A switch drops the links that they were chosen by.
	Request string   `json:"request,omitempty"`
	Ports   []string `json:"ports,omitempty"`
}

func loadUnfinished(view exec.View) []unfinished {
	list, _ := state.Load[[]unfinished](view, unfinishedFile) // usually there is none
	return list
}

func editUnfinished(ctx context.Context, machine exec.Machine, edit func([]unfinished) []unfinished) error {
	before := loadUnfinished(exec.NewView(context.WithoutCancel(ctx), machine))
	switch after := edit(slices.Clone(before)); {
	case reflect.DeepEqual(before, after) || len(before)+len(after) == 0:
		return nil
	case len(after) == 0:
		return state.Forget(ctx, machine, unfinishedFile)
	default:
		return state.Save(ctx, machine, unfinishedFile, after, 0o644)
	}
}

// digest keeps the names of hosts out of a file that goes into bundles.
func digest(value any) string {
	const length = 16
	encoded, _ := json.Marshal(value) // plain data always encodes
	return exec.Blob(encoded).SHA256()[:length]
}

func (e *Engine) request() string { return digest(e.given.Lasting(e.Options())) }

// markUnfinished writes ahead, on each host that a plan is about to change.
func (e *Engine) markUnfinished(ctx context.Context, a *action, plan exec.Plan) error {
	for i, host := range e.hosts {
		if !plan.AltersOn(host.Name()) {
			continue
		}
		self, _ := host.Self()
		mark := unfinished{
			Action: a.record.ID, Step: a.name, Undo: a.record.Undoes != nil, BootID: host.BootID(), PID: self.PID, Request: e.request(), Owes: true,
			Down: slices.ContainsFunc(plan, func(change exec.Change) bool { return change.Host == host.Name() && change.TakesDown() }),
		}
		for _, port := range a.ports {
			mark.Ports = append(mark.Ports, digest(port))
		}
		err := editUnfinished(ctx, e.machines[i], func(list []unfinished) []unfinished { return append(without(list, mark.Action), mark) })
		if err != nil {
			return err
		}
	}
	return nil
}

func without(list []unfinished, action string) []unfinished {
	return slices.DeleteFunc(list, func(mark unfinished) bool { return mark.Action == action })
}

// settleDebts notes that an action has nothing down. If that is not stored, the next run only looks once more.
func (e *Engine) settleDebts(ctx context.Context, action string) {
	for _, machine := range e.machines {
		_ = editUnfinished(ctx, machine, func(list []unfinished) []unfinished {
			for i := range list {
				if list[i].Action == action {
					list[i].Owes, list[i].Down = false, false
				}
			}
			return list
		})
	}
}

// closeAction drops an action's marks. One that stays only joins this action and the next for undo.
func (e *Engine) closeAction(ctx context.Context, action string) {
	for _, machine := range e.machines {
		_ = editUnfinished(ctx, machine, func(list []unfinished) []unfinished { return without(list, action) })
	}
}

// resume makes an action the rest of its step's unfinished one, so that one undo takes both back.
func (e *Engine) resume(a *action) {
	for _, host := range e.hosts {
		for _, mark := range loadUnfinished(host.View) {
			if mark.Step != a.name || mark.Undo {
				continue
			}
			a.record.ID = mark.Action
			if mark.Request != e.request() || mark.BootID != host.BootID() {
				continue
			}
			a.resumed, a.ports = true, nil
			for _, port := range e.env().AllPorts() {
				if slices.Contains(mark.Ports, digest(port.ID)) {
					a.ports = append(a.ports, port.ID)
				}
			}
		}
	}
}

// debt is a plan that was cut off on one host.
type debt struct {
	unfinished
	host int
}

// debts are those of this boot: a reboot sets up what lasts, and ends what does not.
func (e *Engine) debts() []debt {
	var debts []debt
	for i, host := range e.hosts {
		for _, mark := range loadUnfinished(host.View) {
			if mark.Owes && mark.BootID == host.BootID() && host.Root() {
				debts = append(debts, debt{mark, i})
			}
		}
	}
	return debts
}

// planFinish asks the step what the cut-off plan still owes.
func (e *Engine) planFinish(ctx context.Context, step Step, env Env, d debt) (exec.Plan, error) {
	host := env.Hosts[d.host]
	journal, _ := state.Journal(host.View) // what is damaged cannot be finished
	entries := exec.OfAction(journal, d.Action)
	finisher, finishes := step.(Finisher)
	if !finishes || len(entries) == 0 {
		return nil, nil
	}
	plan, err := finisher.Finish(ctx, env, host, entries[0])
	return plan.On(host.Name()), err
}

func (e *Engine) newFinish(step Step) *action {
	a := e.newAction(step, false)
	a.persists = true
	return a
}

// finishAtOnce follows a plan that failed or was stopped. The user has agreed to that plan, and this is its end.
func (e *Engine) finishAtOnce(ctx context.Context, cutOff *action) {
	e.look(ctx)
	var problems error
	for _, d := range Where(e.debts(), func(d debt) bool { return d.Action == cutOff.record.ID }) {
		a := e.newFinish(cutOff.step)
		plan, err := e.planFinish(ctx, a.step, e.actionEnv(a), d)
		if len(plan) > 0 {
			e.UI.Show(Proposed{Step: a.name, Plan: plan})
		}
		problems = errors.Join(problems, err, e.apply(ctx, a, plan))
	}
	if problems != nil {
		e.notice("The plan could not be brought to a safe end (%v). The next run tries again.", problems)
		return
	}
	e.settleDebts(ctx, cutOff.record.ID)
}

// finishEarlier comes before any new change. What cannot be finished is said once, and does not bar the new work.
func (e *Engine) finishEarlier(ctx context.Context) {
	debts, declined := e.debts(), false
	for _, d := range debts {
		step, err := Find(e.Steps, d.Step)
		if err != nil {
			continue
		}
		a := e.newFinish(step)
		for more := true; more && err == nil && a.seen == nil; {
			more, err = e.round(ctx, a, func(env Env) (exec.Plan, error) {
				plan, err := e.planFinish(ctx, step, env, d)
				if len(plan) > 0 {
					plan[0].Note = text.T("An earlier run of this step was cut off. This finishes what it left half done.")
				}
				return plan, err
			})
		}
		e.owedPreview[d.Step] = append(e.owedPreview[d.Step], a.preview...)
		if err != nil {
			e.notice("What an earlier run of %s left half done is not finished: %v", d.Step, err)
		}
		declined = declined || (err != nil && a.seen == nil)
	}
	for _, d := range debts {
		if !declined && !e.DryRun && ctx.Err() == nil {
			e.settleDebts(ctx, d.Action)
		}
	}
	if len(debts) > 0 {
		e.look(ctx)
	}
}

// findUnfinished names a plan that was killed with something down.
func findUnfinished(hosts []*probe.Host, step string, result *Result) {
	for _, host := range hosts {
		for _, mark := range loadUnfinished(host.View) {
			if mark.Step != step || !mark.Down || mark.BootID != host.BootID() {
				continue
			}
			if host.Lacks("/proc/" + strconv.Itoa(mark.PID) + "/cmdline") {
				result.Find(ActionUnfinished.OnHost(host, "a run of the %s step was cut off on %s, and may have left something down", step, host.Label()))
			}
		}
	}
}
