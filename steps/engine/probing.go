package engine

import (
	"context"
	"slices"

	"ibwizard/exec/text"
	"ibwizard/probe"
	"ibwizard/steps"
	"ibwizard/steps/engine/reboot"
	"ibwizard/steps/engine/survey"
	"ibwizard/steps/engine/unfinished"
)

// probeStep gives a step's result as everybody sees it: with its symptoms hidden, its status settled and its text safe to print.
func probeStep(ctx context.Context, checklist []steps.Step, step steps.Step, env steps.Env) survey.Outcome {
	description := step.Describe()
	position := slices.IndexFunc(checklist, func(s steps.Step) bool { return s.Describe().Name == description.Name })
	env.Others = others{checklist, checklist[:max(0, position)], func(earlier steps.Step) []steps.Finding {
		looking := env
		looking.Requested, looking.Notes = false, nil
		return probeStep(ctx, checklist, earlier, looking).Result.Findings
	}}
	var result steps.Result
	switch finder := steps.First(checklist, findsCards); {
	case description.FindsCards || finder == nil || len(env.Ports) > 0:
		result = step.Probe(ctx, env)
	case isKnownToLackPorts(env.Hosts[0]):
		result.WaitFor(finder.Describe().Name, "no card to work on")
	default:
		result.Set(steps.Unknown, "no card is known")
	}
	if env.Notes != nil {
		result.Find(env.Notes.Findings...)
	}
	result.HideSymptoms(env)
	unfinished.Find(env.Hosts, description.Name, &result)
	result.TakeWorst()
	reboot.Recall(env.Hosts, step, &result)
	addPeerToAdvice(result.Findings, steps.Peer.Get(env))
	settle(&result, description.Name, env.Doctor)
	return survey.Outcome{Description: description, Result: result}
}

func isKnownToLackPorts(host *probe.Host) bool {
	return host.Inventory().Complete && (len(host.Cards()) > 0 || host.BusIsWhole())
}

func findsCards(step steps.Step) bool { return step.Describe().FindsCards }

// others implements steps.Others.
type others struct {
	checklist, earlier []steps.Step
	probe              func(steps.Step) []steps.Finding
}

// Findings probes only the steps that can find such a thing. What they read is not read again in this pass.
func (o others) Findings(codes []string) []steps.Finding {
	wanted := func(kind *steps.Kind) bool { return slices.Contains(codes, kind.Code) }
	var found []steps.Finding
	for _, step := range o.earlier {
		if slices.ContainsFunc(step.Describe().Findings, wanted) {
			found = append(found, steps.Where(o.probe(step), func(f steps.Finding) bool { return wanted(f.Kind) })...)
		}
	}
	return found
}

func (o others) Replacement(env steps.Env, port *probe.Port) (steps.Replacement, bool) {
	for _, step := range o.checklist {
		if replacer, replaces := step.(steps.Replacer); replaces {
			if replacement, coming := replacer.Replaces(env, port); coming {
				return replacement, true
			}
		}
	}
	return steps.Replacement{}, false
}

var andMoreLikeIt = text.Plural("%[2]s (and %[1]d more like it)", "%[2]s (and %[1]d more like it)")

// settle orders the findings, lets the worst one set the status, and makes all text safe to print.
func settle(r *steps.Result, step string, doctor bool) {
	for i := range r.Findings {
		finding := &r.Findings[i]
		finding.Step = step
		if doctor && finding.Kind.Aside {
			finding.Severity, finding.Status = steps.Info, steps.OK
		}
		finding.Summary, finding.Fix, finding.Expected = text.Clean(finding.Summary), text.Clean(finding.Fix), text.Clean(finding.Expected)
		finding.Evidence = cleanAll(finding.Evidence)
	}
	steps.SortFindings(r.Findings)
	for _, finding := range r.Findings {
		if !finding.Status.Worse(steps.Unknown) || !finding.Status.Worse(r.Status) {
			continue
		}
		r.Status, r.Summary = finding.Status, finding.Summary
		if alike := steps.Where(r.Findings, func(f steps.Finding) bool { return f.Kind == finding.Kind }); len(alike) > 1 {
			r.Summary = andMoreLikeIt.F(len(alike)-1, r.Summary)
		}
	}
	r.Summary, r.Details, r.ToPaste = text.Clean(r.Summary), cleanAll(r.Details), cleanAll(r.ToPaste)
}

func cleanAll(lines []string) []string {
	clean := make([]string, len(lines))
	for i, line := range lines {
		clean[i] = text.Clean(line)
	}
	return clean
}
