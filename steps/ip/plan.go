package ip

import (
	"context"
	"net/netip"
	"slices"
	"strconv"
	"strings"
	"time"

	"ibwizard/exec"
	"ibwizard/exec/text"
	"ibwizard/probe"
	"ibwizard/steps"
	"ibwizard/steps/system"
	"ibwizard/steps/system/configfile"
	"ibwizard/steps/system/links"
	"ibwizard/steps/system/networks"
	"ibwizard/steps/system/services"
)

// The journal's keys.
const (
	keyAddress = "address"
	keyChild   = "child"
	keyManager = "manager"
)

// Plan implements steps.Step.
func (Step) Plan(_ context.Context, env steps.Env, result steps.Result) (exec.Plan, error) {
	var plan exec.Plan
	for _, port := range env.Ports {
		for _, finding := range steps.Where(result.Findings, func(f steps.Finding) bool { return f.Fixable() && f.Concerns(port) }) {
			switch {
			case finding.Kind == notPersistent && optionAddress.Open(env, port):
				env = optionAddress.With(env, port, wish{prefix: port.Link().Prefixes()[0]})
			case finding.Kind == leftBehind && optionAddress.Open(env, port):
				former, _ := formerAddress(port)
				env = optionAddress.With(env, port, wish{prefix: former.Address})
			case finding.Kind == fileNotRead && optionAddress.Open(env, port):
				unread, _ := networks.FindUnread(port)
				own, err := networks.PlanReading(port.Host())
				if err != nil {
					return nil, steps.Refuse("cannot-configure", "%v", err)
				}
				return append(giveAddress(port, unread.Address), own...), nil
			case finding.Kind == ipoibDown && !addressFor(env, port).given():
				plan = append(plan, bringUp(port)...)
			}
		}
	}
	// Otherwise an address would be made to last, only to be replaced in the next round.
	if len(plan) == 0 && env.Doctor {
		if agreement, err := planAgreement(env); len(agreement) > 0 || err != nil {
			return agreement, err
		}
	}
	configs, err := wantedConfigs(env)
	if err != nil {
		return nil, err
	}
	partitions, err := planPartitions(env, configs)
	if err != nil {
		return nil, err
	}
	plan = append(plan, partitions...)
	for _, c := range configs {
		own, err := c.plan()
		if steps.Refused(err) {
			return nil, err
		}
		if err != nil {
			return nil, steps.Refuse("cannot-configure", "%v", err)
		}
		// What does not fit into this plan waits for the next.
		plan, _ = configfile.Join(plan, own)
		if former, found := formerAddress(c.Port); found && len(own) > 0 {
			plan, _ = configfile.Join(plan, former.PlanRemoval(c.Port.Host()))
		}
	}
	if len(plan) > 0 {
		return plan, nil
	}
	if plan, err = planAgreement(env); len(plan) > 0 || err != nil {
		return plan, err
	}
	return planRoutes(env), nil
}

// giveAddress is for one that a boot has left out.
func giveAddress(port *probe.Port, address netip.Prefix) exec.Plan {
	if slices.Contains(port.Link().Prefixes(), address) {
		return nil
	}
	add := links.Set(port.Netdev, exec.AddAddress, address.String())
	add.Saves = []exec.Value{links.Capture(port).Save(port), {Subject: port.ID.String(), Key: keyAddress, New: address.String()}}
	return exec.Plan{add, links.Set(port.Netdev, exec.LinkUp, "")}.On(port.ID.Host)
}

func bringUp(port *probe.Port) exec.Plan {
	var plan exec.Plan
	if !port.Link().Up {
		plan = append(plan, links.BringUp(port))
	}
	for _, child := range steps.Where(port.Children(), func(link exec.Link) bool { return !link.Up && len(link.Prefixes()) > 0 }) {
		plan = append(plan, links.Set(child.Name, exec.LinkUp, ""))
	}
	return plan.On(port.ID.Host)
}

func (c config) link() *exec.Link {
	network, _ := c.Port.Host().Network()
	return network.Link(c.Name())
}

// capped reports a datagram MTU that the subnet manager holds down. The kernel accepts more without a word.
func (c config) capped() bool {
	return c.Mode == system.Datagram && c.MTU > links.UsualDatagramMTU && c.link() != nil && c.link().MTU == links.UsualDatagramMTU
}

func (c config) inPlace(result *steps.Result) bool {
	plan, err := c.plan()
	if len(plan) == 0 && c.capped() {
		result.Find(mtuCapped.OnPort(c.Port, "%s has MTU %d, not %d", c.Name(), links.UsualDatagramMTU, c.MTU))
	}
	if len(plan) == 0 && !slices.Contains(c.link().Prefixes(), c.Address) {
		result.Detail("%s gives %s its address once the link is Active.", c.manager.Name(), c.Name())
	}
	return err == nil && len(plan) == 0
}

func (c config) planFiles() (exec.Plan, error) {
	if err := networks.CheckOwner(c.manager, c.Config); err != nil {
		return nil, err
	}
	wanted, err := c.manager.Files(c.Config)
	if err != nil {
		return nil, err
	}
	for i := range wanted {
		if wanted[i].Needs = []string{c.Address.Addr().String()}; c.askedMTU {
			wanted[i].Needs = append(wanted[i].Needs, strconv.Itoa(c.MTU))
		}
	}
	return system.PlanFiles(c.Port.Host(), wanted...)
}

func (c config) plan() (exec.Plan, error) {
	host := c.Port.Host()
	files, err := c.planFiles()
	stale := c.staleAddresses(files)
	now := c.byNetlink(stale, len(files) > 0)
	if back := c.giveBack(nil, stale); len(back) > 0 && len(files)+len(now) == 0 {
		c.noteReplacing(back, stale)
		return back.On(host.Name()), nil
	}
	kept, known := networks.Lasts(host, c.link(), c.Address)
	keptByPerson := kept && !slices.ContainsFunc(files, rewritesOurs)
	if keptByPerson && c.mendsOnly && len(stale) == 0 && (len(files) == 0 || !known) {
		return c.untilReboot(now, len(files) > 0 || err != nil), nil
	}
	if keptByPerson && !c.tuned && len(now) == 0 && !c.failsAtBoot() && (err == nil || steps.Refused(err)) {
		return nil, nil // the user's own lines do it already
	}
	if err != nil || len(files)+len(now) == 0 {
		return nil, err
	}
	plan := slices.Clone(files)
	if displaced := c.displaced(files); displaced != "" {
		plan[0].Cuts, plan[0].Note = []string{c.Name()}, displaced
	}
	activate := c.manager.Activate(c.Config)
	if activate != nil {
		now = c.byManager(activate, stale)
	}
	// A run that was cut off may have written the files, and not yet told the manager.
	if len(files)+len(now) > 0 {
		plan = append(plan, c.reload(activate)...)
	}
	if plan = append(plan, now...); len(plan) == 0 {
		return nil, nil
	}
	if link := c.link(); link == nil || !link.Up {
		for i := range plan {
			plan[i].Cuts = slices.DeleteFunc(plan[i].Cuts, func(name string) bool { return name == c.Name() }) // nothing runs over it yet
		}
	}
	id := c.Port.ID.String()
	plan[0].Saves = append(plan[0].Saves, links.Capture(c.Port).Save(c.Port),
		exec.Value{Subject: id, Key: keyManager, New: c.manager.Name()}, exec.Value{Subject: id, Key: links.KeyMTU, New: strconv.Itoa(c.MTU)})
	c.noteReplacing(plan, stale)
	if !slices.Contains(c.link().Prefixes(), c.Address) {
		plan[0].Saves = append(plan[0].Saves, exec.Value{Subject: id, Key: keyAddress, New: c.Address.String()})
	}
	if c.link() == nil {
		plan[0].Saves = append(plan[0].Saves, exec.Value{Subject: id, Key: keyChild, New: c.Child})
	}
	return plan.On(host.Name()), nil
}

func (c config) failsAtBoot() bool {
	forecast, _ := networks.AtBoot(c.Port.Host(), c.link())
	return forecast.Obstacle != ""
}

// untilReboot changes the interface alone, where the files are right already or a person's own lines configure it.
func (c config) untilReboot(now exec.Plan, filesDiffer bool) exec.Plan {
	if len(now) > 0 {
		now[0].Saves = []exec.Value{links.Capture(c.Port).Save(c.Port)}
		if !slices.Contains(c.link().Prefixes(), c.Address) {
			now[0].Saves = append(now[0].Saves, exec.Value{Subject: c.Port.ID.String(), Key: keyAddress, New: c.Address.String()})
		}
	}
	if len(now) > 0 && filesDiffer {
		now[0].Note = text.F("Your own configuration sets up %s on %s. Make the same change there, or it lasts only until a reboot.",
			c.Name(), c.Port.Host().Label())
	}
	return now.On(c.Port.ID.Host)
}

func rewritesOurs(change exec.Change) bool {
	write, ok := change.Op.(exec.WriteFile)
	return ok && write.Before != nil && strings.Contains(string(*write.Before), system.Header)
}

// reload cuts what the activation does: a daemon may apply changed files as soon as it has read them.
func (c config) reload(activate exec.Plan) exec.Plan {
	plan := c.manager.Reload(c.Port.Host())
	for i := range plan {
		for _, change := range activate {
			plan[i].Cuts = append(plan[i].Cuts, change.Cuts...)
		}
	}
	return plan
}

// displaced warns of what the interface has now and will lose. What a person's files give it stays, and giveBack
// sees to the addresses that were added by hand.
func (c config) displaced(files exec.Plan) string {
	if len(files) == 0 || c.PKey != 0 || strings.HasPrefix(c.manager.Name(), "ifupdown") {
		return ""
	}
	var lost []string
	for _, address := range c.link().Addresses {
		if address.Leased && address.Prefix.Addr().Is4() && !networks.KeepsLease(c.manager, c.Config) {
			lost = append(lost, text.F("the lease of %s", address.Prefix.String()))
		}
	}
	for _, route := range links.Capture(c.Port).Routes {
		if byHand := route.Protocol == exec.RouteAtBoot; byHand && c.manager.Activate(c.Config) != nil {
			lost = append(lost, text.F("the route to %s", route.To.String()))
		}
	}
	if len(lost) == 0 {
		return ""
	}
	return text.F("%s sets %s up anew, which may end %s.", c.manager.Name(), c.Name(), text.List(lost))
}

// byNetlink takes away only the addresses that an earlier run gave.
func (c config) byNetlink(stale []netip.Prefix, rewritten bool) exec.Plan {
	var plan exec.Plan
	name, link, mode := c.Name(), c.link(), c.Port.Host().Value(probe.IPoIBModeFile(c.Name()))
	if link == nil {
		if !c.Port.Link().Up {
			plan = append(plan, links.Set(c.Port.Netdev, exec.LinkUp, ""))
		}
		plan, link = append(plan, networks.CreateChild(c.Config), services.Settle()), &exec.Link{}
		if c.Child == c.Port.Netdev+"."+strconv.FormatUint(uint64(c.PKey), 16) {
			mode = system.Datagram
		}
	}
	switching := mode != "" && mode != c.Mode // which resets the MTU
	if switching {
		plan = append(plan, links.SetIPoIBMode(name, c.Mode))
	}
	if c.MTU != 0 && (link.MTU != c.MTU || switching) && (rewritten || !c.capped()) {
		plan = append(plan, links.Set(name, exec.SetMTU, strconv.Itoa(c.MTU)))
	}
	early := c.keepRoutes(stale)
	plan = slices.Concat(plan, c.spareSecondaries(stale, len(early) > 0), early)
	for _, old := range stale {
		plan = append(plan, links.Set(name, exec.RemoveAddress, old.String()))
	}
	if !slices.Contains(link.Prefixes(), c.Address) || len(stale) > 0 {
		plan = append(plan, links.Set(name, exec.AddAddress, c.Address.String()))
	}
	if !link.Up {
		plan = append(plan, links.Set(name, exec.LinkUp, ""))
	}
	return plan
}

// byManager does nothing without a link: these managers give no address until there is carrier.
func (c config) byManager(activate exec.Plan, stale []netip.Prefix) exec.Plan {
	port := c.Port
	if port.State != probe.Active {
		return nil
	}
	if mode := port.IPoIBMode(); c.PKey == 0 && mode != c.Mode {
		activate = append(exec.Plan{links.SetIPoIBMode(port.Netdev, c.Mode)}, activate...)
	}
	activate[len(activate)-1].Until = &exec.Wait{For: text.T("the address"), Limit: 45 * time.Second, Done: func(context.Context) bool {
		return slices.Contains(port.Again().Addresses(), c.Address)
	}}
	return append(activate, c.giveBack(activate, stale)...)
}
