package linktype

import (
	"cmp"
	"strconv"

	"ibwizard/exec"
	"ibwizard/exec/text"
	"ibwizard/probe"
	"ibwizard/steps"
	"ibwizard/steps/system/links"
)

func planPorts(env steps.Env, result steps.Result) (exec.Plan, error) {
	var plan exec.Plan
	for _, port := range env.AllPorts() {
		if result.HasFor(port, interfaceDown) {
			up := links.BringUp(port)
			if len(plan) == 0 {
				up.Note = text.T("An interface with no configuration is down again after a reboot; " +
					"an address from the ip step keeps it up.")
			}
			plan = append(plan, up)
		}
		if !result.HasFor(port, portDisabled) {
			continue
		}
		if !port.Host().Has("ibportstate") || port.Host().UmadMissing() {
			return nil, steps.Refuse("needs-packages",
				"enabling %s needs ibportstate and ib_umad; run `ibwizard run packages` first", port.Label())
		}
		// Newer releases cannot open a port that is down, so go in through one that has a link.
		via := cmp.Or(steps.First(port.Card.Ports, func(p *probe.Port) bool { return p.Device == port.Device && p.Linked() }), port)
		plan = append(plan, exec.Change{
			Title: text.F("enable %s", port.Label()), Host: port.ID.Host, Stays: staysEnabled.With(port.Label()),
			Cuts: netdevsOnCable(port),
			Op: exec.Run("ibportstate", "-C", port.Device, "-P", strconv.Itoa(via.ID.Number),
				"-D", "0", strconv.Itoa(port.ID.Number), "enable"),
			Check: func(output exec.Output) error {
				if err := output.Failed(); err != nil {
					return text.Errorf("%w; a newer ibportstate cannot open a port that is down, but a reboot enables it", err)
				}
				return nil
			},
		})
	}
	if len(plan) == 0 {
		return planMembers(env, result), nil
	}
	return plan, nil
}
