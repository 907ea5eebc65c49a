package ip

import (
	"cmp"
	"net/netip"
	"slices"

	"ibwizard/exec"
	"ibwizard/exec/text"
	"ibwizard/probe"
	"ibwizard/steps"
	"ibwizard/steps/system"
	"ibwizard/steps/system/links"
	"ibwizard/steps/system/networks"
	"ibwizard/steps/system/reach"
)

// disagreement is a difference between the two ends of a link, and the settings that would end it.
type disagreement struct {
	finding steps.Finding
	// port is the end that has to change. With no address, nothing can be planned.
	port    *probe.Port
	address netip.Prefix
	mode    string
	mtu     int
	// leader is the other end, whose mode and MTU have to last as well.
	leader *probe.Port
}

func disagreements(env steps.Env) []disagreement {
	var found []disagreement
	for _, cable := range env.Map.Links(env.Ports) {
		near, far := cable.Near, cable.Far.Port
		if near.Host() == far.Host() || near.Link() == nil || far.Link() == nil {
			continue
		}
		for _, compare := range []func(steps.Env, *probe.Port, *probe.Port) (disagreement, bool){compareSubnets, compareMTUs} {
			if d, differs := compare(env, near, far); differs {
				found = append(found, d.advised(env, near, far))
			}
		}
	}
	return found
}

// advised makes the finding one to mend where the doctor or the user asks, and the cable is no guess.
func (d disagreement) advised(env steps.Env, near, far *probe.Port) disagreement {
	d.finding = d.finding.Also(near, far)
	sure := env.Map.Sure(near) == far
	bothAddressed := len(addressesOver(near)) > 0 && len(addressesOver(far)) > 0
	if sure && env.Doctor && d.finding.Kind == subnetMismatch && bothAddressed {
		d.finding.Severity = steps.Error
	}
	switch {
	case !d.address.IsValid():
	case !sure:
		d.finding = d.finding.Saw("that the two share a cable is a guess").Do("If they do, `%s` mends it.",
			env.Command("doctor", "--fix", "--port", near.Label(), "--port", far.Label()))
	default:
		if _, err := d.plan(env); steps.Refused(err) {
			d.finding = d.finding.Do("ibwizard will not mend this: %v.", err)
			break
		}
		d.finding = d.finding.Do("%s", d.advice(env.Command("doctor", "--fix")))
		if env.Doctor || env.Requested {
			d.finding.Status = steps.Todo
		}
	}
	return d
}

func (d disagreement) advice(command string) string {
	switch {
	case d.mode != "":
		return text.F("`%s` puts %s in %s mode, with MTU %d.", command, d.port.Label(), d.mode, d.mtu)
	case d.mtu != 0:
		return text.F("`%s` gives %s MTU %d.", command, d.port.Label(), d.mtu)
	}
	return text.F("`%s` gives %s the address %s.", command, d.port.Label(), d.address)
}

// addressesOver counts those of a bridge or bond above the port too.
func addressesOver(port *probe.Port) []netip.Prefix {
	network, _ := port.Host().Network()
	var all []netip.Prefix
	for _, name := range network.Above(port.Netdev) {
		all = append(all, network.Link(name).Prefixes()...)
	}
	return all
}

func compareSubnets(env steps.Env, near, far *probe.Port) (disagreement, bool) {
	// The end that has an address leads, and this host's if both do.
	if len(addressesOver(near)) == 0 {
		near, far = far, near
	}
	here, there := addressesOver(near), addressesOver(far)
	twice := steps.First(here, func(a netip.Prefix) bool {
		return slices.ContainsFunc(there, func(b netip.Prefix) bool { return a.Addr() == b.Addr() })
	})
	meet := slices.ContainsFunc(here, func(a netip.Prefix) bool {
		return slices.ContainsFunc(there, func(b netip.Prefix) bool { return reach.Meet(a, b) })
	})
	d := disagreement{port: far}
	switch {
	case len(here) == 0 || (meet && !twice.IsValid()):
		return d, false
	// An end with no address is how every set-up passes through, so only the doctor minds it.
	case len(there) == 0 && (!env.Doctor || env.Map.Sure(near) != far || !goesUnanswered(near, here[0])):
		return d, false
	case len(there) == 0:
		d.finding = subnetMismatch.OnPort(near, "%s has %s, and %s has no address", near.Label(), here[0], far.Label())
	case twice.IsValid():
		d.finding = subnetMismatch.OnPort(near, "%s and %s both have %s", near.Label(), far.Label(), twice.Addr())
	default:
		d.finding = subnetMismatch.OnPort(near, "%s has %s, and %s has %s", near.Label(), here[0], far.Label(), there[0])
	}
	d.finding = d.finding.Wanted("two addresses of one subnet")
	if own := near.Link().Prefixes(); len(own) > 0 && far.Link().Master == "" {
		d.address = partnerOf(cmp.Or(twice, own[0]), there)
	}
	return d, true
}

// goesUnanswered pings the address that the other end would usually have. A guest on that host may well have it.
func goesUnanswered(port *probe.Port, own netip.Prefix) bool {
	echo := port.Host().Ping(own.Addr(), partner(own).Addr(), 0)
	return echo.Err == nil && !echo.Answered
}

// partnerOf keeps an address whose only fault is its prefix length.
func partnerOf(leading netip.Prefix, present []netip.Prefix) netip.Prefix {
	for _, address := range present {
		if relengthened := netip.PrefixFrom(address.Addr(), leading.Bits()); reach.Meet(leading, relengthened) {
			return relengthened
		}
	}
	return partner(leading)
}

func compareMTUs(_ steps.Env, near, far *probe.Port) (disagreement, bool) {
	inUse := func(port *probe.Port) bool { return port.Link().Up && len(addressesOver(port)) > 0 }
	if !inUse(near) || !inUse(far) || near.Link().MTU == far.Link().MTU {
		return disagreement{}, false
	}
	// The larger MTU is the one that somebody chose, so it leads wherever the other end can follow.
	large, small := near, far
	if far.Link().MTU > near.Link().MTU {
		large, small = far, near
	}
	d := disagreement{port: small, leader: large, mtu: large.Link().MTU}
	d.finding = mtuMismatch.OnPort(near, "%s has MTU %d, and %s has %d", near.Label(), near.Link().MTU, far.Label(), far.Link().MTU)
	if near.IPoIBMode() != far.IPoIBMode() {
		d.mode = large.IPoIBMode()
		d.finding = mtuMismatch.OnPort(near, "%s is in %s mode, and %s is in %s mode", near.Label(), near.IPoIBMode(), far.Label(), far.IPoIBMode()).
			Saw("%s has MTU %d, and %s has %d", near.Label(), near.Link().MTU, far.Label(), far.Link().MTU)
	}
	cannotConnect := d.mode == system.Connected && !small.CanConnect()
	if limit := small.MaxMTU(); cannotConnect || (d.mode == "" && limit > 0 && limit < d.mtu) {
		if d.port, d.leader, d.mtu = large, small, small.Link().MTU; d.mode != "" {
			d.mode = small.IPoIBMode()
		}
	}
	d.finding = d.finding.Wanted("the same at both ends")
	if own := d.port.Link().Prefixes(); len(own) > 0 {
		d.address = own[0]
	}
	return d, true
}

// planAgreement mends one finding at a time, since each changes what the next one sees. What the user asked for goes first.
func planAgreement(env steps.Env) (exec.Plan, error) {
	d := steps.First(disagreements(env), func(d disagreement) bool { return d.finding.Fixable() })
	if d.port == nil {
		return nil, nil
	}
	return d.plan(env)
}

func (d disagreement) plan(env steps.Env) (exec.Plan, error) {
	c, plan, err := d.planEnd(env, d.port, d.address)
	if err != nil {
		return nil, err
	}
	return slices.Concat(d.planLeader(env), plan, c.dropDuplicate(env, plan)), nil
}

// planLeader writes down a mode or an MTU that was set by hand, or a reboot would bring the difference back.
func (d disagreement) planLeader(env steps.Env) exec.Plan {
	if d.leader == nil || len(d.leader.Link().Prefixes()) == 0 {
		return nil
	}
	own := d.leader.Link().Prefixes()[0]
	if kept, _ := networks.Lasts(d.leader.Host(), d.leader.Link(), own); !kept {
		return nil
	}
	_, plan, _ := d.planEnd(env, d.leader, own) // a file that a person has edited stays as it is
	return plan
}

func (d disagreement) planEnd(env steps.Env, port *probe.Port, address netip.Prefix) (config, exec.Plan, error) {
	if d.mode != "" {
		env = optionMode.With(env, port, d.mode)
	}
	if d.mtu != 0 {
		env = optionMTU.With(env, port, d.mtu)
	}
	c, err := newConfig(env, port, address, nil)
	if err != nil {
		return c, nil, err
	}
	c.mendsOnly = true
	plan, err := c.plan()
	return c, plan, err
}

// dropDuplicate takes from this end an address that the other has too, unless the plan does so already.
func (c config) dropDuplicate(env steps.Env, plan exec.Plan) exec.Plan {
	var drops exec.Plan
	for _, address := range c.Port.Link().Prefixes() {
		drop := links.Set(c.Port.Netdev, exec.RemoveAddress, address.String())
		duplicate := slices.ContainsFunc(addressesOver(env.Map.Across(c.Port)), func(p netip.Prefix) bool { return p.Addr() == address.Addr() })
		planned := slices.ContainsFunc(plan, func(change exec.Change) bool { return change.Op.Shell() == drop.Op.Shell() })
		if duplicate && !planned {
			drop.Saves = []exec.Value{links.Capture(c.Port).Save(c.Port)}
			// Without promotion, the kernel drops the new address along with the first of its subnet.
			drops = append(drops, drop, links.Set(c.Port.Netdev, exec.AddAddress, c.Address.String()))
		}
	}
	return drops.On(c.Port.ID.Host)
}
