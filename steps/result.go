package steps

import (
	"slices"

	"ibwizard/exec/text"
	"ibwizard/probe"
)

// Status is where a step stands.
type Status string

// The statuses. Their spelling is part of the JSON.
const (
	OK      Status = "ok"
	Skipped Status = "skipped"
	Unknown Status = "unknown"
	Warn    Status = "warn"
	Reboot  Status = "reboot"
	Blocked Status = "blocked"
	Todo    Status = "todo"
	Failed  Status = "failed"
)

func (s Status) rank() int {
	return slices.Index([]Status{Warn, Reboot, Blocked, Todo, Failed}, s)
}

// Open reports a status that calls for something to be done now.
func (s Status) Open() bool { return s.rank() >= Blocked.rank() }

// Result is what a probe saw.
type Result struct {
	// Status and Summary stand unless a finding is worse.
	Status  Status
	Summary string
	// WaitsFor names the step that must come first.
	WaitsFor string
	Details  []string
	Findings []Finding
	// Passed are the rungs of the doctor's ladder that hold.
	Passed       []Passed
	Measurements []Measurement
	Figures      []Figure
	// Reread are ports that the probe has waited for, as they were afterwards.
	Reread []*probe.Port
	// InEffect are the ports that were seen to run with the setting that the next boot gives them.
	InEffect []probe.PortID
	// TookEffect is true in the boot that the step was waiting for, if the host shows the change.
	TookEffect bool
	// Output runs a tool whose report suits the command pane. Only the wizard calls it.
	Output func() ToolOutput
}

// ToolOutput is a command line and what it printed.
type ToolOutput struct{ Command, Text string }

// Passed is a rung that holds for a port.
type Passed struct {
	Port probe.PortID
	Rung Rung
	Text string
}

// Because starts a result with its status and summary.
func Because(status Status, format string, args ...any) Result {
	return Result{Status: status, Summary: text.F(format, args...)}
}

// Set replaces the status and summary.
func (r *Result) Set(status Status, format string, args ...any) {
	r.Status, r.Summary = status, text.F(format, args...)
}

// WaitFor marks the result as blocked by another step.
func (r *Result) WaitFor(step, format string, args ...any) {
	r.Set(Blocked, format, args...)
	r.WaitsFor = step
}

// Detail adds a line of explanation.
func (r *Result) Detail(format string, args ...any) {
	if line := text.F(format, args...); !slices.Contains(r.Details, line) {
		r.Details = append(r.Details, line)
	}
}

// Find adds findings.
func (r *Result) Find(findings ...Finding) { r.Findings = append(r.Findings, findings...) }

// Pass notes a rung that holds.
func (r *Result) Pass(port *probe.Port, rung Rung, format string, args ...any) {
	r.Passed = append(r.Passed, Passed{port.ID, rung, text.F(format, args...)})
}

// Has reports a finding of a kind.
func (r *Result) Has(kind *Kind) bool {
	return slices.ContainsFunc(r.Findings, func(f Finding) bool { return f.Kind == kind })
}

// settle orders the findings, lets the worst one set the status, and makes all text safe to print.
func (r *Result) settle(step string, doctor bool) {
	for i := range r.Findings {
		finding := &r.Findings[i]
		finding.Step = step
		if doctor && finding.Kind.Aside {
			finding.Severity, finding.Status = Info, OK
		}
		finding.Summary, finding.Fix, finding.Expected = text.Clean(finding.Summary), text.Clean(finding.Fix), text.Clean(finding.Expected)
		finding.Evidence = cleanAll(finding.Evidence)
	}
	sortFindings(r.Findings)
	for _, finding := range r.Findings {
		if finding.Status.rank() > r.Status.rank() {
			r.Status, r.Summary = finding.Status, finding.Summary
			if alike := len(Where(r.Findings, func(f Finding) bool { return f.Kind == finding.Kind })); alike > 1 {
				r.Summary += text.F(" (and %d more like it)", alike-1)
			}
		}
	}
	r.Summary, r.Details = text.Clean(r.Summary), cleanAll(r.Details)
}

func cleanAll(lines []string) []string {
	clean := make([]string, len(lines))
	for i, line := range lines {
		clean[i] = text.Clean(line)
	}
	return clean
}
