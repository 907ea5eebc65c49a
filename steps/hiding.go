package steps

import (
	"slices"

	"ibwizard/probe"
)

// causes lists the findings with some codes: this result's own so far, and those of earlier steps.
func (r *Result) causes(env Env, codes []string) []Finding {
	if len(codes) == 0 {
		return nil
	}
	own := Where(r.Findings, func(f Finding) bool { return slices.Contains(codes, f.Kind.Code) })
	return append(own, env.Others.Findings(codes)...)
}

// explains reports that a cause bears on a port. One that keeps a link from coming up also explains the dark port that faces it.
func (f Finding) explains(env Env, port *probe.Port) bool {
	if f.Concerns(port) {
		return true
	}
	facing := env.Map.Facing(port)
	return f.Kind.Rung <= RungCable && facing != nil && f.Concerns(facing)
}

// Unexplained keeps the ports on which none of some causes has been found. A step words a symptom of several ports for those alone.
func (r *Result) Unexplained(env Env, codes []string, ports []*probe.Port) []*probe.Port {
	if len(ports) == 0 {
		return nil
	}
	causes := r.causes(env, codes)
	return Where(ports, func(port *probe.Port) bool {
		return !slices.ContainsFunc(causes, func(cause Finding) bool { return cause.explains(env, port) })
	})
}

// HideSymptoms drops each finding that has one of its declared causes wherever it holds. The engine calls it after each probe.
func (r *Result) HideSymptoms(env Env) {
	hidden := Where(r.Findings, func(symptom Finding) bool { return r.hides(env, symptom) })
	r.Findings = Where(r.Findings, func(symptom Finding) bool { return !r.hides(env, symptom) })
	for _, symptom := range Where(hidden, func(symptom Finding) bool { return symptom.Status.Open() }) {
		r.waitForCauseOf(env, symptom)
	}
}

// waitForCauseOf keeps a step from passing as done while an earlier step's finding hides its work.
func (r *Result) waitForCauseOf(env Env, symptom Finding) {
	for _, cause := range Where(env.Others.Findings(symptom.Kind.HiddenBy), func(cause Finding) bool { return cause.Status.Open() }) {
		for _, port := range Where(env.Ports, symptom.Concerns) {
			if cause.explains(env, port) {
				r.WaitAt(port, cause.Step, "%s", cause.Summary)
			}
		}
	}
}

func (r *Result) hides(env Env, symptom Finding) bool {
	if len(symptom.Ports) > 0 {
		ports := Where(env.AllPorts(), symptom.Concerns)
		return len(ports) > 0 && len(r.Unexplained(env, symptom.Kind.HiddenBy, ports)) == 0
	}
	return slices.ContainsFunc(r.causes(env, symptom.Kind.HiddenBy), func(cause Finding) bool {
		otherCard := cause.Card != "" && symptom.Card != "" && cause.Card != symptom.Card
		onHost := slices.ContainsFunc(cause.Ports, func(port probe.PortID) bool { return port.Host == symptom.Host })
		return (cause.Host == symptom.Host || onHost) && !otherCard
	})
}
