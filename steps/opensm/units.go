package opensm

import (
	"context"
	"slices"
	"strconv"
	"time"

	"ibwizard/exec"
	"ibwizard/exec/text"
	"ibwizard/probe"
	"ibwizard/steps"
	"ibwizard/steps/system/services"
)

// stopOthers ends each opensm that is on no wanted port, or that has to start afresh.
func (w work) stopOthers(wanted []*probe.Port) exec.Plan {
	var plan exec.Plan
	var units []string
	processes, _ := w.Host.OpenSMs()
	for _, process := range processes {
		port := w.PortOf(process)
		switch hung := slices.Contains(w.start, port); {
		case hung: // one that has lost its card ignores SIGTERM
			kill := exec.Change{Title: text.T("kill the opensm that is stuck"), Op: exec.Run("kill", "-KILL", strconv.Itoa(process.PID)), Stops: true}
			if process.Unit != "" {
				kill.Saves = []exec.Value{{Subject: process.Unit, Key: services.KeyActive, Old: "true", New: "false"}}
			}
			plan = append(plan, kill)
		case w.Instances && process.Unit != "" && !slices.Contains(wanted, port):
			units = append(units, process.Unit)
		}
	}
	for _, guid := range staleGUIDs(w.Host) {
		if w.Instances && w.Host.Has("opensm") && !slices.Contains(units, w.UnitFor(guid)) {
			units = append(units, w.UnitFor(guid))
		}
	}
	if len(units) > 0 {
		stop := services.Systemctl("stop", units...)
		for _, unit := range units {
			stop[0].Saves = append(stop[0].Saves, exec.Value{Subject: unit, Key: services.KeyActive, Old: "true", New: "false"})
		}
		plan = append(plan, stop...)
	}
	return plan
}

func (w work) startedUnits() []exec.Value {
	units := []string{w.Unit}
	for _, port := range w.start {
		units = append(units, w.UnitFor(port.GUID))
	}
	var saves []exec.Value
	for _, unit := range slices.Compact(units) {
		saves = append(saves, exec.Value{Subject: unit, Key: services.KeyActive, Old: strconv.FormatBool(services.UnitActive(w.Host, unit)), New: "true"})
	}
	return saves
}

// restartNote names the other ports whose opensm goes down with some units. It is empty where there are none.
func restartNote(service services.SMService, units []string, meant []*probe.Port) string {
	others := steps.Where(service.Host.Ports(), func(port *probe.Port) bool {
		return !slices.Contains(meant, port) && slices.Contains(units, service.ProcessOn(port).Unit)
	})
	if len(others) == 0 {
		return ""
	}
	return text.F("One service runs them all, so the opensm on %s restarts too. Connections there go on, and new ones wait until it is back.",
		steps.Labels(others))
}

// starting leaves the instances on other ports running, where each has a unit of its own.
func (w work) starting(installing bool) exec.Plan {
	if len(w.start) == 0 {
		return nil
	}
	plan := services.Systemctl("restart", w.Unit)
	plan[0].Note = restartNote(w.SMService, []string{w.Unit}, w.start)
	if w.Instances {
		var units []string
		for _, port := range w.start {
			units = append(units, w.UnitFor(port.GUID))
		}
		// The main unit would also start an instance beside an opensm that was started by hand.
		processes, _ := w.Host.OpenSMs()
		if !slices.ContainsFunc(processes, func(p probe.OpenSM) bool { return p.Unit == "" && !slices.Contains(w.start, w.PortOf(p)) }) {
			units = append(units, w.Unit)
		}
		plan = services.Systemctl("start", units...)
		if !installing && slices.ContainsFunc(w.start, func(port *probe.Port) bool { return services.UnitActive(w.Host, w.UnitFor(port.GUID)) }) {
			plan = append(services.Systemctl("stop", units[:len(w.start)]...), plan...)
		}
	}
	last := &plan[len(plan)-1]
	last.Title, last.Saves = text.F("start opensm on %s", steps.Labels(w.start)), w.startedUnits()
	last.Until = &exec.Wait{For: text.T("the port to become Active"), Limit: 45 * time.Second, Done: func(context.Context) bool {
		return !slices.ContainsFunc(probe.Each(w.start, (*probe.Port).Again), func(port *probe.Port) bool {
			return port.State != probe.Active || !port.IsSM || port.Fabric().Manager == nil
		})
	}}
	return plan
}
