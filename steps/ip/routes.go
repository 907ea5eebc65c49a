package ip

import (
	"cmp"
	"encoding/json"
	"slices"

	"ibwizard/exec"
	"ibwizard/exec/text"
	"ibwizard/probe"
	"ibwizard/steps"
	"ibwizard/steps/system/links"
	"ibwizard/steps/system/reach"
)

// keyRoute is the journal's key for a route that was removed. Its value is the route, in JSON.
const keyRoute = "route"

type detour struct {
	reach.Detour
	// ports are the ends of the link. With one alone, nothing shows that anybody has the address.
	ports []*probe.Port
}

// detours asks the routing tables of both hosts, and sends nothing.
func detours(env steps.Env) []detour {
	var found []detour
	var paired []*probe.Port
	for _, pair := range reach.Pairs(env) {
		if pair[0].Host() == pair[1].Host() {
			continue
		}
		paired = append(paired, pair[:]...)
		for _, path := range reach.Between(pair[0], pair[1]) {
			for _, way := range []reach.Path{path, path.Back()} {
				if d, astray := reach.FindDetour(way); astray {
					found = append(found, detour{d, pair[:]})
				}
			}
		}
	}
	for _, port := range steps.Where(env.Ports, func(port *probe.Port) bool { return !slices.Contains(paired, port) }) {
		for _, d := range reach.DetoursWithin(port) {
			found = append(found, detour{d, []*probe.Port{port}})
		}
	}
	return found
}

// mendable leaves a person's route to the doctor, and to one who has seen that the address is the far end's.
func (d detour) mendable(env steps.Env) bool { return env.Doctor && d.Removable() && len(d.ports) > 1 }

func (d detour) finding(env steps.Env) steps.Finding {
	finding := d.Finding().Also(d.ports...)
	switch {
	case d.mendable(env):
		return finding.As(steps.Error, steps.Todo).Do("`%s` removes that route.", env.Command("doctor", "--fix"))
	case len(d.ports) == 1 || !env.Doctor:
		return finding.As(steps.Warning, steps.Warn)
	}
	return finding
}

func planRoutes(env steps.Env) exec.Plan {
	d := steps.First(detours(env), func(d detour) bool { return d.mendable(env) })
	if d.ports == nil {
		return nil
	}
	host := d.From.Port.Host()
	saved, _ := json.Marshal(d.Route) // plain data always encodes
	change := routeChange(text.F("remove the route to %s over %s", d.Route.To, d.Route.Link), "del", d.Route)
	change.Note = text.T("If a configuration file sets this route, it is back after a reboot; remove it there too.")
	change.Saves = []exec.Value{{Subject: d.Route.To.String(), Key: keyRoute, Old: string(saved)}}
	change.Cuts = cutByRoute(env, d.Route)
	return exec.Plan{change}.On(host.Name())
}

func routeChange(title, verb string, route exec.Route) exec.Change {
	return exec.Change{Title: title, Op: exec.Run(append([]string{"ip", "route", verb}, links.RouteWords(route, route.Link)...)...)}
}

// cutByRoute names the route's interface only if an SSH connection takes that route, since all else on the interface stays.
func cutByRoute(env steps.Env, route exec.Route) []string {
	for _, host := range env.Hosts {
		for _, connection := range host.Connections() {
			if route.To.Contains(connection.Client.Addr()) || route.To.Contains(connection.Server.Addr()) {
				return []string{route.Link}
			}
		}
	}
	return nil
}

// undoRoutes puts a removed route back, or for a timed revert takes away one that an undo has put back.
func undoRoutes(env steps.Env, undoing steps.Undoing) exec.Plan {
	network, _ := undoing.Host.Network()
	var plan exec.Plan
	for _, saved := range steps.Where(undoing.Entry.Values, func(value exec.Value) bool { return value.Key == keyRoute }) {
		var route exec.Route
		if json.Unmarshal([]byte(cmp.Or(saved.Old, saved.New)), &route) != nil || network.Link(route.Link) == nil {
			continue
		}
		wanted := saved.Old != ""
		if slices.Contains(network.AllRoutes(), route) == wanted {
			continue
		}
		change := routeChange(text.F("remove the route to %s over %s", route.To, route.Link), "del", route)
		if wanted {
			change = routeChange(text.F("restore the route to %s", route.To), "append", route)
			if over, _ := undoing.Host.RouteTo(route.To.Addr().String()); cutByRoute(env, route) != nil {
				change.Cuts = []string{over}
			}
		}
		change.Saves = []exec.Value{{Subject: saved.Subject, Key: keyRoute, Old: saved.New, New: saved.Old}}
		plan = append(plan, change)
	}
	return plan
}
