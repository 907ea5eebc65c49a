package links

import (
	"fmt"
	"maps"
	"math/bits"
	"net/netip"
	"path"
	"slices"
	"strconv"
	"strings"

	"ibwizard/exec"
	"ibwizard/exec/text"
	"ibwizard/probe"
	"ibwizard/steps"
)

const usualEthernetMTU = 1500

// Rebuild plans the state on an interface that has just been made anew.
func (s State) Rebuild(netdev string) exec.Plan {
	r := restorer{anew: true}
	r.rebuild(netdev, s)
	return r.plan()
}

// Restore plans the way back to the state, from wherever the interface is now. What was added since is left alone.
// It is empty for a port whose mode is not the saved one. A route whose source is an address that another interface
// lacks waits for the next call.
func (s State) Restore(port *probe.Port) exec.Plan {
	network, _ := port.Host().Network()
	s = s.withoutRoutes(port.Netdev, func(route exec.Route) bool {
		return route.Source.IsValid() && !s.holds(route.Source) && network.Owner(route.Source) == ""
	})
	plan := func(raisesCapped bool) exec.Plan {
		r := restorer{network: network, raisesCapped: raisesCapped}
		r.restorePort(port, s)
		return r.plan().On(port.ID.Host)
	}
	// A capped MTU alone is no reason for a plan, or there would always be one.
	if len(plan(false)) == 0 {
		return nil
	}
	return plan(true)
}

// restoredOnce is noted for each journal entry on its way back.
type restoredOnce bool

// Restore plans every interface state in an entry, and journals the states that it replaces.
func Restore(env steps.Env, undoing steps.Undoing) exec.Plan {
	return RestoreSparing(env, undoing, nil)
}

// RestoreSparing is Restore for a step that takes some addresses away in the same plan.
// An interface that has been given others since is in use, so it stays up, and keeps an MTU that the step did not set.
func RestoreSparing(env steps.Env, undoing steps.Undoing, leaving []netip.Prefix) exec.Plan {
	network, _ := undoing.Host.Network()
	restored := steps.Noted[restoredOnce](env)
	r := restorer{network: network, raisesCapped: !bool(*restored)}
	var replaced []exec.Value
	entry := undoing.Entry
	// A resumed run may have saved a port that only the undo of the first run gives its old mode.
	if last := len(undoing.Action) - 1; last > 0 && undoing.Action[last].ID == entry.ID {
		entry = exec.Merged(undoing.Action)
	}
	for _, port := range undoing.Host.Ports() {
		if state, saved := Saved(entry, port); saved && r.restorePort(port, state.sparing(port, entry, leaving)) {
			replaced = append(replaced, Capture(port).Save(port))
		}
	}
	plan := r.plan().On(undoing.Host.Name())
	if len(plan) > 0 {
		plan[0].Saves = replaced
		plan.Then(func() { *restored = true })
	}
	return plan
}

// KeyMTU is the journal's key for the MTU that a step gave a port's interface.
const KeyMTU = "mtu"

func (s State) sparing(port *probe.Port, entry exec.Entry, leaving []netip.Prefix) State {
	link := port.Link()
	givenSince := slices.ContainsFunc(port.Addresses(), func(address netip.Prefix) bool {
		return !s.holds(address.Addr()) && !slices.Contains(leaving, address)
	})
	if link == nil || !link.Up || !givenSince {
		return s
	}
	s.Up = true
	set, noted := entry.Value(port.ID.String(), KeyMTU)
	if noted && set.New != strconv.Itoa(link.MTU) && s.Mode == port.IPoIBMode() {
		s.MTU = link.MTU
	}
	return s
}

// restorer plans the interfaces of one host.
type restorer struct {
	// network is what is there now. It is empty where the interfaces are made anew.
	network exec.Network
	anew    bool
	// raisesCapped also sets a datagram MTU that the subnet manager may hold down, so that it never reads back.
	raisesCapped bool
	// downed names the interfaces that the plan takes down, which costs them their routes and IPv6 addresses.
	downed []string
	// Routes come after all addresses, since any of those may be a source. What is bound to fail comes last of all.
	links, routes, doomed exec.Plan
}

func (r *restorer) plan() exec.Plan { return slices.Concat(r.links, r.routes, r.doomed) }

func (r *restorer) restorePort(port *probe.Port, want State) (changes bool) {
	otherLayer := (want.Mode != "" && port.Layer == probe.Ethernet) || (want.Mode == "" && port.IPoIBMode() != "")
	if port.Link() == nil || want.MTU == 0 || otherLayer {
		return false
	}
	before := len(r.plan())
	r.restore(ChildState{State: want, Name: port.Netdev, BySysfs: true}, Capture(port))
	return len(r.plan()) > before
}

func (r *restorer) rebuild(netdev string, want State) {
	if want.MTU == 0 { // the port had no interface
		return
	}
	blank := want.blank(0)
	if want.Mode == "" && !want.Up {
		blank.MTU = usualEthernetMTU
	}
	r.restore(ChildState{State: want, Name: netdev, BySysfs: true}, blank)
}

// blank is a new interface that is to get the state.
func (s State) blank(ethernetMTU int) State {
	switch {
	case s.Mode == "":
		return State{MTU: ethernetMTU}
	case s.MTU >= UsualDatagramMTU:
		return State{Mode: Datagram, MTU: s.MTU} // the subnet manager decides this MTU
	}
	return State{Mode: Datagram}
}

func (r *restorer) restore(want ChildState, now State) {
	name := want.Name
	joins := want.Master != "" && now.Master != want.Master
	master := r.network.Link(want.Master)
	joinsBond := joins && ((r.anew && want.Bonded) || (master != nil && master.Kind == "bond"))
	// A bond takes only a member that is down, and a network manager may have brought a new interface up.
	if joinsBond && (now.Up || r.anew) {
		want.State = want.with(now)
		r.setUp(name, &now, false)
	}
	if now.Up && !want.Up {
		r.setUp(name, &now, false)
	}
	r.restoreModeAndMTU(want, now)
	r.links = append(r.links, want.restoreSettings(now)...)
	if joins {
		join := exec.Do(text.F("put %s back into %s", name, want.Master), "ip", "link", "set", "dev", name, "master", want.Master)
		if master == nil && !r.anew {
			r.doomed = append(r.doomed, join...)
		} else {
			r.links = append(r.links, join...)
		}
	}
	if joinsBond && !want.Up { // the bond has brought it up
		r.setUp(name, &now, false)
	}
	for _, address := range want.ownAddresses() {
		if !r.hasAddress(name, address) {
			r.links = append(r.links, want.addAddress(address))
		}
	}
	if want.Up && !now.Up {
		r.setUp(name, &now, true)
	}
	r.restoreRoutes(name, want.State)
	for _, child := range want.Children {
		r.restoreChild(child, want, now)
	}
}

// setUp takes the children along, as the kernel does.
func (r *restorer) setUp(name string, now *State, up bool) {
	action := exec.LinkDown
	if up {
		action = exec.LinkUp
	}
	r.links = append(r.links, Set(name, action, ""))
	r.follow(name, now, up)
}

func (r *restorer) follow(name string, now *State, up bool) {
	if now.Up = up; !up {
		r.downed = append(r.downed, name)
	}
	for i := range now.Children {
		r.follow(now.Children[i].Name, &now.Children[i].State, up)
	}
}

func (r *restorer) restoreModeAndMTU(want ChildState, now State) {
	if want.Mode != "" && now.Mode != want.Mode {
		change := SetIPoIBMode(want.Name, want.Mode)
		if !want.BySysfs {
			change.Op = exec.Run("ip", "link", "set", "dev", want.Name, "type", "ipoib", "mode", want.Mode)
		}
		r.links, now.MTU = append(r.links, change), 0 // the driver moves the MTU with the mode
	}
	// A partition's MTU is a power of two, of which IPoIB's header takes four bytes.
	capped := want.Mode == Datagram && now.MTU != 0 && now.MTU < want.MTU && bits.OnesCount(uint(now.MTU+4)) == 1
	if now.MTU != want.MTU && (!capped || r.raisesCapped) {
		r.links = append(r.links, Set(want.Name, exec.SetMTU, strconv.Itoa(want.MTU)))
	}
}

// hasAddress counts a leased one too, which must stay leased.
func (r *restorer) hasAddress(name string, prefix netip.Prefix) bool {
	link := r.network.Link(name)
	if link == nil || (prefix.Addr().Is6() && slices.Contains(r.downed, name)) {
		return false
	}
	return slices.ContainsFunc(link.Addresses, func(address exec.Address) bool { return address.Prefix == prefix })
}

func (c ChildState) addAddress(address netip.Prefix) exec.Change {
	change := Set(c.Name, exec.AddAddress, address.String())
	if own := c.AddressWords[address]; own != nil {
		change.Op = exec.Run(words([]string{"ip", "address", "replace"}, own, []string{"dev", c.Name})...)
	}
	return change
}

func (r *restorer) restoreRoutes(name string, want State) {
	for _, route := range want.Routes {
		// Earlier releases did not store the direct route that such a gateway was reached by.
		if route.Protocol == "" && !slices.ContainsFunc(want.Addresses, func(p netip.Prefix) bool { return p.Contains(route.Via) }) {
			route.OnLink = route.Via.IsValid()
		}
		r.restoreRoute(name, route)
	}
	for _, route := range want.Sourced {
		// On an interface that has gone or is down, the route would not have lasted anyway.
		if link := r.network.Link(route.Link); r.anew || (link != nil && link.Up) {
			r.restoreRoute(route.Link, route)
		}
	}
}

func (r *restorer) restoreRoute(name string, route exec.Route) {
	there := slices.ContainsFunc(r.network.AllRoutes(), func(other exec.Route) bool { return other.Link == name && sameRoute(route, other) })
	if !there || slices.Contains(r.downed, name) {
		r.routes = append(r.routes, exec.Change{
			Title: text.F("restore the route to %s", route.To.String()), Op: exec.Run(routeCommand(route, name)...), Check: madeOrThere,
		})
	}
}

// sameRoute passes over the metric where an earlier release did not store it.
func sameRoute(saved, other exec.Route) bool {
	return saved.To == other.To && saved.Via == other.Via && saved.Table == other.Table && (saved.Metric == other.Metric || saved.Protocol == "")
}

// madeOrThere forgives one failure alone: a network manager may have been quicker.
func madeOrThere(output exec.Output) error {
	err := output.Failed()
	if err == nil {
		return nil
	}
	text := strings.ToLower(err.Error())
	for _, there := range []string{"file exists", "already exists", "name not unique"} {
		if strings.Contains(text, there) {
			return nil
		}
	}
	return err
}

func (r *restorer) restoreChild(want, parent ChildState, parentNow State) {
	if now, found := parentNow.counterpart(want, parent.Children); found {
		want.Name, want.BySysfs = now.Name, now.BySysfs
		r.restore(want, now.State)
		return
	}
	// The kernel chooses the name of a child that is made through sysfs.
	want.BySysfs = want.BySysfs && want.Name == KernelChildName(parent.Name, want.PKey)
	create := exec.Change{Title: text.F("make the interface %s", want.Name), Op: exec.Run(want.command(parent.Name)...)}
	if want.BySysfs {
		create.Op = exec.SetAttribute{Path: path.Join(netClass, parent.Name, "create_child"), Value: fmt.Sprintf("0x%04x", want.PKey)}
	}
	if r.network.Link(want.Name) != nil { // another interface has taken the name, and must not get this one's settings
		r.doomed = append(r.doomed, create)
		return
	}
	create.Check = madeOrThere
	r.links = append(r.links, create)
	r.restore(want, want.blank(parent.MTU))
}

// counterpart finds a saved child among the present ones, also if it has been renamed.
func (s State) counterpart(want ChildState, saved []ChildState) (ChildState, bool) {
	alike := steps.Where(s.Children, func(child ChildState) bool {
		return child.PKey == want.PKey && child.VLAN == want.VLAN && child.VLANProtocol == want.VLANProtocol
	})
	if i := childNamed(alike, want.Name); i >= 0 {
		return alike[i], true
	}
	for _, child := range alike {
		if childNamed(saved, child.Name) < 0 {
			return child, true
		}
	}
	return ChildState{}, false
}

func childNamed(children []ChildState, name string) int {
	return slices.IndexFunc(children, func(child ChildState) bool { return child.Name == name })
}

// with adds what an interface has got since, so that taking it down for a moment does not cost that.
func (s State) with(now State) State {
	s.Addresses, s.LinkLocal = union(s.Addresses, now.Addresses), union(s.LinkLocal, now.LinkLocal)
	if s.Up {
		s.Routes = union(s.Routes, now.Routes)
	}
	addressWords := map[netip.Prefix][]string{}
	maps.Copy(addressWords, s.AddressWords)
	maps.Copy(addressWords, now.AddressWords)
	s.AddressWords, s.Children = addressWords, slices.Clone(s.Children)
	for _, child := range now.Children {
		if i := childNamed(s.Children, child.Name); i >= 0 {
			s.Children[i].State = s.Children[i].with(child.State)
		} else if s.Up {
			s.Children = append(s.Children, child)
		}
	}
	return s
}

func union[T comparable](first, second []T) []T {
	return slices.Concat(first, steps.Where(second, func(item T) bool { return !slices.Contains(first, item) }))
}
