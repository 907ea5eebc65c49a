package services

import (
	"regexp"
	"slices"
	"strings"

	"ibwizard/exec"
	"ibwizard/probe"
	"ibwizard/steps"
	"ibwizard/steps/system/configfile"
)

// SMService is how one family of systems runs opensm.
type SMService struct {
	Host *probe.Host
	Unit string
	// Config names the ports in a line that starts with Key.
	Config, Key string
	// Options and Partitions are the files that opensm reads unless it is told of others.
	Options, Partitions string
	// Instances services have a unit for each port. Single ones can serve only one.
	Instances, Single bool
	// Undecided is true where only the package, once it is installed, shows which of the ways it has.
	Undecided bool
}

// SubnetManager finds the host's way, whether or not opensm is installed yet.
func SubnetManager(host *probe.Host) SMService {
	if !host.OFED().Installed {
		return SystemsSubnetManager(host)
	}
	service := plainService(host)
	if UnitExists(host, "opensmd.service") {
		service.Unit = "opensmd.service"
	}
	return service
}

// SystemsSubnetManager is the way of the system's own package, even beside NVIDIA's stack.
func SystemsSubnetManager(host *probe.Host) SMService {
	service := plainService(host)
	switch os := host.OS(); {
	case os.Is("debian"):
		service.Config, service.Key, service.Single = "/etc/default/opensm", "PORTS=", false
		service.Instances = UnitExists(host, "opensm@.service") || !host.Has("opensm") || host.OFED().Installed
	case os.Is("rhel", "fedora"):
		service.Config, service.Key, service.Single = probe.OpenSMSysconfig, "GUIDS=", false
		service.Options, service.Partitions = "/etc/rdma/opensm.conf", "/etc/rdma/partitions.conf"
	case host.OpenSMLauncherTakesGUIDs():
		service.Config, service.Key, service.Single = probe.OpenSMSysconfig, "GUIDS=", false
	case os.Is("suse", "opensuse", "sles"):
		service.Undecided = !host.Has("opensm")
	}
	return service
}

func plainService(host *probe.Host) SMService {
	return SMService{
		Host: host, Unit: "opensm.service", Config: "/etc/opensm/opensm.conf", Key: "guid ",
		Options: "/etc/opensm/opensm.conf", Partitions: "/etc/opensm/partitions.conf", Single: true,
	}
}

// UnitFor names the unit that runs opensm for a port.
func (s SMService) UnitFor(guid probe.GUID) string {
	if s.Instances {
		return "opensm@" + guid.String() + ".service"
	}
	return s.Unit
}

// SMPorts is what the service is told to run on.
type SMPorts struct {
	GUIDs []probe.GUID
	// Any is true where it picks ports by itself: all of them on Debian, the first elsewhere.
	Any bool
	// Line is the setting as written; its Text is empty where there is none.
	Line probe.Line
}

// Covers reports whether the service would run on a port.
func (p SMPorts) Covers(port *probe.Port) bool { return p.Any || slices.Contains(p.GUIDs, port.GUID) }

func (s SMService) setting() *regexp.Regexp {
	return regexp.MustCompile(`^\s*` + strings.ReplaceAll(s.Key, " ", `\s`))
}

// Ports reads the configuration.
func (s SMService) Ports() SMPorts {
	lines := s.Host.Grep(s.setting(), s.Config)
	if len(lines) == 0 {
		return SMPorts{Any: s.Key != "PORTS="}
	}
	ports := SMPorts{Line: lines[len(lines)-1]}
	value, _, _ := strings.Cut(s.setting().ReplaceAllString(ports.Line.Text+" ", ""), "#")
	words := strings.Fields(strings.Trim(value, `"' `))
	for _, word := range words {
		if guid := probe.ParseGUID(word); guid != 0 {
			ports.GUIDs = append(ports.GUIDs, guid)
		}
	}
	ports.Any = slices.Contains(words, "ALL") || (s.Key != "PORTS=" && len(ports.GUIDs) == 0)
	return ports
}

// PlanPorts changes the one line, and keeps the rest of the file.
func (s SMService) PlanPorts(guids []probe.GUID) (exec.Plan, error) {
	now := s.Ports()
	if !now.Any && now.Line.Text != "" && slices.Equal(slices.Sorted(slices.Values(now.GUIDs)), slices.Sorted(slices.Values(guids))) {
		return nil, nil
	}
	var words []string
	for _, guid := range guids {
		words = append(words, guid.String())
	}
	value := strings.Join(words, " ")
	switch {
	case len(guids) == 0:
		value = "NONE"
	case len(guids) > 1:
		value = `"` + value + `"`
	}
	text, err := s.Host.Text(s.Config)
	if exec.Missing(err) {
		text = "# The ports on which opensm runs, by GUID.\n"
	}
	return s.Host.PlanFile(s.Config, configfile.ReplaceLine(text, now.Line.Number, s.Key+value), 0o644)
}

// PortOf finds the port that a process serves; nil if this host has no such port.
func (s SMService) PortOf(process probe.OpenSM) *probe.Port {
	named := s.Ports().GUIDs
	if process.GUID != 0 {
		named = []probe.GUID{process.GUID}
	}
	for _, port := range s.Host.Ports() {
		if slices.Contains(named, port.GUID) && (process.GUID != 0 || process.Unit != "") {
			return port
		}
	}
	// One that chose its own port shows by the mark that it leaves there.
	all, _ := s.Host.OpenSMs()
	for _, port := range s.Host.Ports() {
		if process.GUID == 0 && port.IsSM && !slices.ContainsFunc(all, func(p probe.OpenSM) bool { return p.GUID == port.GUID }) {
			return port
		}
	}
	return nil
}

// RestartStopped plans the start of the opensm units that an entry stopped, except beside another host's live subnet manager.
func RestartStopped(undoing steps.Undoing) exec.Plan {
	return SubnetManager(undoing.Host).RestartStopped(undoing.Entry)
}

// RestartStopped is the function of that name, for this service.
func (s SMService) RestartStopped(entry exec.Entry) exec.Plan {
	host := s.Host
	var plan exec.Plan
	for _, saved := range entry.Values {
		if saved.Key != KeyActive || saved.Old != "true" || UnitActive(host, saved.Subject) {
			continue
		}
		served := steps.Where(host.Ports(), func(port *probe.Port) bool {
			return port.Layer == probe.InfiniBand && s.UnitFor(port.GUID) == saved.Subject && (s.Instances || s.Ports().Covers(port))
		})
		foreign := func(port *probe.Port) bool {
			manager := port.Fabric().Manager
			return manager != nil && !slices.ContainsFunc(host.Ports(), func(p *probe.Port) bool { return p.GUID == manager.GUID })
		}
		if len(served) > 0 && !slices.ContainsFunc(served, foreign) {
			plan = append(plan, Start(saved.Subject)...)
		}
	}
	return plan
}
