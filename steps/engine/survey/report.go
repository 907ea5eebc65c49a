// Package survey is where things stand after the steps have been probed: the report and its exit code,
// the doctor's ladders, and what could not be read.
package survey

import (
	"slices"
	"time"

	"ibwizard/probe"
	"ibwizard/steps"
)

// Outcome is a step's result, with what the step is.
type Outcome struct {
	steps.Description
	steps.Result
	// Plan is set by a dry run: the shell lines, as far as they can be known.
	Plan []string
}

// Report is where things stand.
type Report struct {
	Env   steps.Env
	Steps []Outcome
	// Causes are the findings of other steps that block a step which ran alone.
	Causes []steps.Finding
	// Changed is true once the configuration has changed, or would have under a dry run.
	Changed bool
	Changes []string
	LogPath string
	// RevertIn is the time left to keep a change that may have cut a connection; 0 if there is none.
	RevertIn time.Duration
	// RevertPeer names the peer where the change waits there alone, so that a plain `keep` would not find it.
	RevertPeer string
	// Running names a job that goes on apart from this program, and bars a reboot.
	Running string
}

// The exit codes.
const (
	ExitOK      = 0
	ExitOpen    = 1
	ExitRefused = 2
	ExitReboot  = 3
)

// Findings lists all of them, worst first.
func (r Report) Findings() []steps.Finding {
	findings := slices.Clone(r.Causes)
	for _, step := range r.Steps {
		findings = append(findings, step.Result.Findings...)
	}
	steps.SortFindings(findings)
	return findings
}

// Latest returns a port as it was last seen, which is what the verdict on it rests on.
func (r Report) Latest(port *probe.Port) *probe.Port {
	for _, step := range r.Steps {
		if i := slices.IndexFunc(step.Reread, func(p *probe.Port) bool { return p.ID == port.ID }); i >= 0 {
			return step.Reread[i]
		}
	}
	return port
}

// Measurements lists those of every step.
func (r Report) Measurements() []steps.Measurement {
	var measurements []steps.Measurement
	for _, step := range r.Steps {
		measurements = append(measurements, step.Measurements...)
	}
	return measurements
}

// Planned reports that a dry run has printed a plan.
func (r Report) Planned() bool {
	return slices.ContainsFunc(r.Steps, func(step Outcome) bool { return len(step.Plan) > 0 })
}

// WaitingForReboot lists the findings that only a reboot settles.
func (r Report) WaitingForReboot() []steps.Finding {
	return steps.Where(r.Findings(), func(f steps.Finding) bool { return f.Status == steps.Reboot })
}

// HeldByReboot reports a step that is blocked by one which only waits for a reboot.
func (r Report) HeldByReboot(step Outcome) bool {
	return step.Status == steps.Blocked && slices.ContainsFunc(r.WaitingForReboot(), func(f steps.Finding) bool { return f.Step == step.WaitsFor })
}

// ExitCode goes by the statuses.
func (r Report) ExitCode() int {
	switch {
	case slices.ContainsFunc(r.Steps, func(step Outcome) bool { return step.Status.Open() && !r.HeldByReboot(step) }):
		return ExitOpen
	case len(r.WaitingForReboot()) > 0:
		return ExitReboot
	}
	return ExitOK
}

// DoctorExitCode goes by the findings.
func (r Report) DoctorExitCode() int {
	if slices.ContainsFunc(r.Findings(), func(f steps.Finding) bool { return f.Severity == steps.Error }) {
		return ExitOpen
	}
	return ExitOK
}

// Calls reports a step that the wizard should stop at on its way down the list.
func (r Report) Calls(step Outcome) bool {
	return (step.Status.Open() && !r.HeldByReboot(step)) || step.Status == steps.Warn || r.Suggests(step)
}

// Start is the index of the step at which the work goes on; past the last if there is none.
func (r Report) Start() int {
	start := slices.IndexFunc(r.Steps, func(step Outcome) bool { return step.Status.Open() && !r.HeldByReboot(step) })
	if start >= 0 {
		return start
	}
	// With the link working, an optional step that comes before it is of no more interest.
	start = len(r.Steps)
	for i := len(r.Steps) - 1; i >= 0 && r.Steps[i].Optional && len(r.WaitingForReboot()) == 0; i-- {
		if r.Suggests(r.Steps[i]) && r.Steps[i].Offer == "" {
			start = i
		}
	}
	return start
}

// Suggests reports whether the wizard should stop at an optional step.
func (r Report) Suggests(step Outcome) bool {
	if !step.Optional || step.Status != steps.Skipped {
		return false
	}
	if step.Offer != "" {
		return slices.ContainsFunc(r.Measurements(), func(m steps.Measurement) bool { return m.OK && !m.Low && m.From.Host != m.To.Host })
	}
	return len(step.OfferedAfter) == 0 || slices.ContainsFunc(r.Findings(), func(f steps.Finding) bool {
		return slices.Contains(step.OfferedAfter, f.Kind.Code)
	})
}
