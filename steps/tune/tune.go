// Package tune checks what else can hold a link back, with a file for each check.
// It sets the CPU governor and the limit on locked memory, and only reports the rest.
package tune

import (
	"context"
	"slices"

	"ibwizard/exec"
	"ibwizard/steps"
	"ibwizard/steps/system"
)

// Step looks only when it is asked for, since none of this decides whether a link works. The doctor asks about locked memory.
type Step struct{ steps.NoQuestions }

// Describe implements steps.Step.
func (Step) Describe() steps.Description {
	return steps.Description{
		Name: "tune", Title: "Tuning", Purpose: "Checks the slot, NUMA, the CPUs, locked memory, the MTU, pause and GPUs. Optional.",
		Optional: true, Reports: true, OfferedAfter: []string{"bandwidth-low", "memlock-low"},
		Findings: []*steps.Kind{
			governorSlow, memlockLimited, mtuSmall, interruptsRemote, flowControlDiffers, acsRedirects, iommuTranslates, noPeerMemory,
		},
	}
}

// Probe implements steps.Step.
func (Step) Probe(_ context.Context, env steps.Env) steps.Result {
	if !env.Requested {
		result := steps.Because(steps.Skipped, "not asked for")
		if env.Doctor || env.Notes != nil {
			for _, host := range env.Hosts {
				judgeCaller(env, host, &result)
			}
		}
		return result
	}
	result := steps.Because(steps.OK, "nothing on the host is left to tune")
	for _, card := range env.Cards() {
		describeCard(card, &result)
		judgeInterrupts(card, &result)
	}
	for _, host := range env.Hosts {
		judgeGovernor(host, &result)
		judgeLogins(env, host, &result)
		judgeGPUs(host, &result)
	}
	for _, port := range env.Ports {
		judgeMTU(port, &result)
	}
	judgeFlowControl(env, &result)
	return result
}

// Plan implements steps.Step.
func (Step) Plan(_ context.Context, env steps.Env, _ steps.Result) (exec.Plan, error) {
	var plan exec.Plan
	for _, host := range env.Hosts {
		var own exec.Plan
		var files []system.File
		if slow := slowGovernors(host); len(slow) > 0 && env.Requested {
			own, files = exec.Plan{speedUp(host, slow)}, append(files, governorFile)
		}
		short, _ := shortageOn(host)
		edits, err := short.planEdits()
		if err != nil {
			return nil, err
		}
		if short.needsLimitsFile(env.Requested && !unlimited(host)) {
			files = append(files, limitsFile)
		}
		writes, err := system.PlanFiles(host, files...)
		if err != nil {
			return nil, err
		}
		// The files come first: once the governor is set, nothing shows that its file is missing.
		plan = append(plan, slices.Concat(edits, writes, own).On(host.Name())...)
	}
	return plan, nil
}

// Undo implements steps.Undoer.
func (Step) Undo(_ context.Context, _ steps.Env, undoing steps.Undoing) (exec.Plan, error) {
	return append(undoing.Files, restoreGovernors(undoing)...).On(undoing.Host.Name()), nil
}
