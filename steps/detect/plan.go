package detect

import (
	"context"
	"path"
	"slices"
	"time"

	"ibwizard/exec"
	"ibwizard/exec/text"
	"ibwizard/probe"
	"ibwizard/steps"
	"ibwizard/steps/system/packages"
	"ibwizard/steps/system/services"
)

var staysBound = text.Define("driver-bound", "the binding of the driver to %s")

// Plan implements steps.Step.
func (Step) Plan(_ context.Context, env steps.Env, result steps.Result) (exec.Plan, error) {
	var plan exec.Plan
	for _, host := range env.Hosts {
		var loaded []probe.Family
		var binds exec.Plan
		for _, card := range host.Cards() {
			family := card.Model.Family
			lacksDriver := func(f steps.Finding) bool {
				needsBinding := f.Kind == notBound || (f.Kind == driverFailed && f.Fixable())
				return needsBinding && f.Host == host.Name() && f.Card == card.PCI
			}
			switch {
			case !slices.ContainsFunc(result.Findings, lacksDriver):
			case !host.ModuleMissing(family.Core()):
				binds = append(binds, bind(card)...)
			case !slices.Contains(loaded, family):
				load, err := packages.LoadModules(host, family.Core())
				if err != nil {
					return nil, err
				}
				loaded, binds = append(loaded, family), append(binds, load...)
			}
		}
		if len(binds) > 0 {
			plan = append(plan, append(binds, services.Settle()).On(host.Name())...)
		}
	}
	return plan, nil
}

func bind(card *probe.Card) exec.Plan {
	var plan exec.Plan
	driver := card.Model.Family.Core()
	for _, function := range steps.Where(card.Functions, func(f probe.Function) bool { return f.Unbound }) {
		plan = append(plan, exec.Change{
			Title: text.F("bind %s to %s", driver, function.PCI), Stays: staysBound.With(function.PCI),
			Op: exec.SetAttribute{Path: path.Join("/sys/bus/pci/drivers", driver, "bind"), Value: function.PCI},
			Until: &exec.Wait{For: text.T("a link"), Limit: 10 * time.Second, Optional: true, Done: func(context.Context) bool {
				return slices.ContainsFunc(card.Ports, func(port *probe.Port) bool { return port.Again().Linked() })
			}},
		})
	}
	return plan
}
