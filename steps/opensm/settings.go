package opensm

import (
	"fmt"
	"slices"
	"strconv"

	"ibwizard/exec/text"
	"ibwizard/probe"
	"ibwizard/steps"
	"ibwizard/steps/system/services"
)

// startFlaws lists what would keep a new opensm from serving a port.
func startFlaws(port *probe.Port, setup services.SMSetup) []flaw {
	flaws := slices.Concat(unitFlaws(setup), optionFlaws(port.Host(), setup), portFlaws(port, setup))
	if inactive := setup.Setting("sm_inactive"); inactive.Value == "TRUE" {
		flaws = append(flaws, against(inactive, "`%s` tells opensm to do nothing", spelled(inactive)))
	}
	return flaws
}

func unitFlaws(setup services.SMSetup) []flaw {
	var flaws []flaw
	unit := setup.Unit
	if len(unit.Commands) > 1 && unit.Type != "oneshot" {
		flaws = append(flaws, flaw{
			kind: misconfigured, line: unit.Commands[len(unit.Commands)-1][0],
			summary: text.T("systemd refuses opensm's unit, which has a second ExecStart= with no empty one before it"),
			edit:    func(line string) string { return "ExecStart=\n" + line },
		})
	}
	followsChild := unit.Type == "forking" || unit.Remains
	if daemon := setup.Setting("daemon"); daemon.Value == "TRUE" && setup.Direct && !followsChild {
		flaws = append(flaws, against(daemon, "`%s` sends opensm to the background, where systemd ends it", spelled(daemon)))
	}
	return flaws
}

func optionFlaws(host *probe.Host, setup services.SMSetup) []flaw {
	var flaws []flaw
	for _, setting := range setup.Settings {
		switch {
		case setting.Fatal:
			flaws = append(flaws, against(setting, "`%s` makes opensm exit", spelled(setting)))
		case setting.Unknown && !host.OFED().Installed: // NVIDIA's opensm has more options
			flaws = append(flaws, against(setting, "opensm does not know `%s`, and exits", spelled(setting)))
		}
	}
	return flaws
}

// portFlaws leaves alone the line that names the service's ports, and what a launcher overrides with that line.
func portFlaws(port *probe.Port, setup services.SMSetup) []flaw {
	service, guid := services.SubnetManager(port.Host()), setup.Setting("guid")
	named := probe.ParseGUID(guid.Value)
	overridden := guid.InConfig && !setup.Direct && len(service.Ports().GUIDs) > 0
	if named == 0 || named == port.GUID || guid.Line.Number == 0 || guid.Line == service.Ports().Line || overridden {
		return nil
	}
	f := flaw{
		kind: wrongPort, line: guid.Line, summary: text.F("`%s` sets opensm to another port", spelled(guid)),
		advice: text.F("Put %s in its place, and start opensm again.", port.GUID),
	}
	wanted := port.GUID.String()
	if service.Instances && slices.Contains(setup.Unit.Files, guid.Line.File) {
		wanted = "%I" // the line may serve every instance
	}
	if guid.InConfig {
		f.edit = replacing([]string{guid.Value}, wanted)
	} else if len(guid.Words) > 0 {
		f.edit = replacing(guid.Words, fmt.Sprintf("--guid %s", wanted))
	}
	return []flaw{f}
}

// obstacles is all that stands in the way of starting opensm on a port.
func obstacles(port *probe.Port) []flaw {
	host := port.Host()
	if !host.Has("opensm") {
		return nil
	}
	service := services.SubnetManager(host)
	setup := service.AtNextStart(port)
	flaws := steps.Where(startFlaws(port, setup), func(f flaw) bool { return f.line.Number != 0 || setup.Direct })
	if service.ProcessOn(port).PID == 0 {
		flaws = append(flaws, folderFlaws(host, setup)...)
	}
	return flaws
}

// latentFlaws are those that were written after a working opensm had started.
func (s subnet) latentFlaws() []flaw {
	host := s.owner.Host()
	service := services.SubnetManager(host)
	process := service.ProcessOn(s.owner)
	if process.Unit == "" {
		return nil
	}
	inForce := startFlaws(s.owner, service.Running(process))
	return steps.Where(startFlaws(s.owner, service.AtNextStart(s.owner)), func(f flaw) bool {
		if f.line.Number == 0 {
			return false
		}
		// An option that the process has, and works with, is one that a later opensm knows.
		proven := slices.ContainsFunc(inForce, func(other flaw) bool { return other.line.Number == 0 && other.summary == f.summary })
		_, changed := services.ChangedSince(host, process, f.line.File)
		return changed && !proven
	})
}

// fabricFlaws are settings with which a working opensm breaks or slows its links.
func (s subnet) fabricFlaws() []flaw {
	service := services.SubnetManager(s.owner.Host())
	if service.ProcessOn(s.owner).Unit == "" {
		return nil
	}
	var flaws []flaw
	setup, switched := service.AtNextStart(s.owner), s.owner.FarEnd().Switch
	if off := setup.Setting("disable_multicast"); off.Value == "TRUE" && switched {
		flaws = append(flaws, against(off, "`%s` keeps the switch from passing on IPoIB's broadcasts", spelled(off)))
	}
	slow := steps.First(s.ports, func(port *probe.Port) bool { return port.Rate.DataGbps() < port.FarEnd().Best.DataGbps() })
	limits := []struct {
		name      string
		unlimited uint64
		applies   bool
	}{{"force_link_speed_ext", 31, true}, {"force_link_speed", 15, switched}, {"force_link_width", 255, switched}}
	for _, limit := range limits {
		setting := setup.Setting(limit.name)
		if value, _ := strconv.ParseUint(setting.Value, 0, 8); slow != nil && limit.applies && value != 0 && value != limit.unlimited {
			f := against(setting, "`%s` limits the links, and %s runs at %s", spelled(setting), slow.Label(), slow.Rate)
			f.kind = flawed
			flaws = append(flaws, f)
		}
	}
	return flaws
}
