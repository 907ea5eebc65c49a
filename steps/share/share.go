// Package share exports a folder over NFS with RDMA, mounts it at the other end, and proves that RDMA carries it.
// For the doctor, it looks at every NFS mount and NVMe controller.
package share

import (
	"context"
	"slices"

	"ibwizard/exec"
	"ibwizard/exec/text"
	"ibwizard/steps"
)

// Step writes only files of its own, so a person's exports and fstab stay as they are.
type Step struct{}

// Describe implements steps.Step.
func (Step) Describe() steps.Description {
	return steps.Description{
		Name: "share", Title: "Share", Purpose: "Shares a folder over NFS with RDMA, and proves that RDMA is used. Optional.",
		Work: "export a folder, and mount it over RDMA", Offer: "Share a folder over this link",
		Optional: true, Reports: true, Triggers: []string{optionExport.Name, optionMount.Name},
		Options:  []steps.Option{optionExport.Option, optionMount.Option, optionReadOnly.Option, optionFarAddress.Option},
		Findings: []*steps.Kind{notProved, notLasting, nfsOverTCP, nvmeOverTCP, nfsWithoutRDMA, nvmeWithoutRDMA},
	}
}

// session is what an action has seen that the hosts cannot show again.
type session struct {
	proof *proof
	// waitsForServer is why a mount failed whose server has yet to be set up by hand.
	waitsForServer error
}

// Probe implements steps.Step.
func (Step) Probe(_ context.Context, env steps.Env) steps.Result {
	if env.Notes == nil || optionExport.Get(env) == "" {
		return survey(env)
	}
	result := steps.Because(steps.Todo, "%s is not shared yet", optionExport.Get(env))
	s, err := shareOf(env)
	switch seen := steps.Noted[session](env); {
	case waitsForLink(env, &result) || err != nil: // the plan refuses
	case seen.proof != nil:
		seen.proof.present(env, s, &result)
	case seen.waitsForServer != nil:
		result.Set(steps.Warn, "%s is set to be mounted at %s, and waits for its server", s.source(), s.mountPoint)
		result.Detail("The mount failed: %v.", seen.waitsForServer)
		s.presentServerLines(&result)
	case s.client == nil && s.isExported():
		result.Set(steps.Warn, "%s is exported to %s, and not proved until that host mounts it", s.folder, s.clientAddress)
		s.presentReadOnly(&result)
		s.presentClientLines(&result)
	}
	result.Fleeting = !result.Status.Open()
	return result
}

// survey tells of the shares that are there, and never touches a mount: one whose server is away would hang.
func survey(env steps.Env) steps.Result {
	result := steps.Because(steps.Skipped, "not asked for")
	var shared []string
	for _, host := range env.Hosts {
		for _, own := range ownExports(host) {
			shared = append(shared, text.OnHost(host.Name(), text.F("%s is exported to %s", own.folder, own.client)))
		}
		for _, own := range ownMounts(host) {
			sentence := text.F("%s is set to be mounted over RDMA", own.point)
			if slices.ContainsFunc(nfsMounts(host), func(m mount) bool { return m.point == own.point && m.overRDMA() }) {
				sentence = text.F("%s is mounted over RDMA", own.point)
			}
			shared = append(shared, text.OnHost(host.Name(), sentence))
		}
		if env.Doctor {
			examine(env, host, &result)
		}
	}
	if len(shared) > 0 {
		result.Set(steps.OK, "%s", text.List(shared))
	}
	return result
}

// Plan implements steps.Step.
func (Step) Plan(_ context.Context, env steps.Env, result steps.Result) (exec.Plan, error) {
	if err := (Step{}).Validate(env); err != nil || result.Status == steps.Blocked {
		return nil, err
	}
	if optionExport.Get(env) == "" {
		return nil, steps.BadInput("name the folder with --export [HOST:]DIR, and its place on the other host with --mount DIR")
	}
	s, err := shareOf(env)
	if err == nil {
		err = s.checkConflicts()
	}
	if seen := steps.Noted[session](env); err != nil || seen.proof != nil || seen.waitsForServer != nil {
		return nil, err
	}
	for _, round := range []func(steps.Env) (exec.Plan, error){s.planSoftware, s.planBothEnds, s.planProof} {
		if plan, err := round(env); err != nil || len(plan) > 0 {
			return withWakingNotes(env, plan), err
		}
	}
	return nil, nil
}

func (s share) planBothEnds(env steps.Env) (exec.Plan, error) {
	exporting, err := s.planServer()
	if err != nil {
		return nil, err
	}
	mounting, err := s.planClient(env)
	return append(exporting, mounting...), err
}
