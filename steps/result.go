package steps

import (
	"cmp"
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

// Worse orders the statuses. What could not be read is worse than what is known to be well.
func (s Status) Worse(other Status) bool {
	order := []Status{Skipped, OK, Unknown, Warn, Reboot, Blocked, Todo, Failed}
	return slices.Index(order, s) > slices.Index(order, other)
}

// Open reports a status that calls for something to be done now.
func (s Status) Open() bool { return s.Worse(Reboot) }

// Result is what a probe saw.
type Result struct {
	// Status and Summary stand unless a port's status or a finding is worse.
	Status  Status
	Summary string
	// WaitsFor names the step that must come first.
	WaitsFor string
	// Ports has each port's own status.
	Ports   []PortStatus
	Details []string
	// ToPaste are shell lines that follow the details. They are printed whole, however long.
	ToPaste  []string
	Findings []Finding
	// Passed are the rungs of the doctor's ladder that hold.
	Passed []Passed
	// Untried is what the doctor would have tried on a port, and could not.
	Untried []Untried
	// Recalled are rungs that held at some earlier time. They are shown where nothing newer is known, and prove nothing.
	Recalled     []Passed
	Measurements []Measurement
	Figures      []Figure
	// Settings are what each card stores, by its label, where the step has read that.
	Settings map[string][]probe.Setting
	// Reread are ports that the probe has waited for, as they were afterwards.
	Reread []*probe.Port
	// InEffect are the ports that were seen to run with the setting that the next boot gives them.
	InEffect []probe.PortID
	// TookEffect is true in the boot that the step was waiting for, if the host shows the change.
	TookEffect bool
	// Fleeting results, such as a test's failure, cannot be read from the host again. They stay on show until the next action.
	Fleeting bool
	// Output runs a tool whose report suits the command pane. Only the wizard calls it.
	Output func() ToolOutput
}

// PortStatus is where a step stands on one port.
type PortStatus struct {
	Port              probe.PortID
	Status            Status
	Summary, WaitsFor string
}

// ToolOutput is a command line and what it printed.
type ToolOutput struct{ Command, Text string }

// Passed is a rung that holds for a port.
type Passed struct {
	Port probe.PortID
	Rung Rung
	Text string
}

// Untried says in a sentence what was not tried, and why.
type Untried struct {
	Port probe.PortID
	Why  string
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

// SetFor gives one port a status, unless it has a worse one. The step takes the worst of its ports'.
func (r *Result) SetFor(port *probe.Port, status Status, format string, args ...any) {
	r.note(PortStatus{Port: port.ID, Status: status, Summary: text.F(format, args...)})
}

// WaitAt is WaitFor, for one port.
func (r *Result) WaitAt(port *probe.Port, step, format string, args ...any) {
	r.note(PortStatus{Port: port.ID, Status: Blocked, Summary: text.F(format, args...), WaitsFor: step})
}

func (r *Result) note(own PortStatus) {
	switch i := slices.IndexFunc(r.Ports, func(earlier PortStatus) bool { return earlier.Port == own.Port }); {
	case i < 0:
		r.Ports = append(r.Ports, own)
	case own.Status.Worse(r.Ports[i].Status):
		r.Ports[i] = own
	}
	r.TakeWorst()
}

// TakeWorst lets the worst port speak for the step, unless the step's own status is worse still.
func (r *Result) TakeWorst() {
	var worst PortStatus
	for _, port := range r.Ports {
		if port.Status.Worse(worst.Status) {
			worst = port
		}
	}
	if len(r.Ports) > 0 && !r.Status.Worse(worst.Status) {
		r.Status, r.Summary, r.WaitsFor = worst.Status, worst.Summary, cmp.Or(worst.WaitsFor, r.WaitsFor)
	}
}

// WaitForDriver blocks a port that has no RDMA device on the step that owns the cause, and reports whether it did.
func (r *Result) WaitForDriver(port *probe.Port) bool {
	switch function := port.Function(); {
	case function.Unbound:
		r.WaitAt(port, Detect, "%s has no driver", port.Card.Label())
	case function.NoDevice:
		r.WaitAt(port, Packages, "%s has no RDMA device", port.Card.Label())
	default:
		return false
	}
	return true
}

// WaitForReplacement blocks a port that another step is to replace, and reports whether it did.
func (r *Result) WaitForReplacement(env Env, port *probe.Port) bool {
	replacement, coming := env.Others.Replacement(env, port)
	if coming {
		r.WaitAt(port, replacement.Step, "%s", replacement.Why)
	}
	return coming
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

// CouldNotTry notes a try that the doctor had to leave out.
func (r *Result) CouldNotTry(port *probe.Port, format string, args ...any) {
	r.Untried = append(r.Untried, Untried{port.ID, text.F(format, args...)})
}

// Recall notes a rung that held earlier. The text says when.
func (r *Result) Recall(port *probe.Port, rung Rung, format string, args ...any) {
	r.Recalled = append(r.Recalled, Passed{port.ID, rung, text.F(format, args...)})
}

// Has reports a finding of a kind.
func (r *Result) Has(kind *Kind) bool {
	return slices.ContainsFunc(r.Findings, func(f Finding) bool { return f.Kind == kind })
}

// HasFor reports a finding of a kind that bears on a port.
func (r *Result) HasFor(port *probe.Port, kind *Kind) bool {
	return slices.ContainsFunc(r.Findings, func(f Finding) bool { return f.Kind == kind && f.Concerns(port) })
}
