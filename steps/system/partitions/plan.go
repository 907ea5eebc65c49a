package partitions

import (
	"slices"
	"strconv"

	"ibwizard/exec"
	"ibwizard/exec/text"
	"ibwizard/probe"
	"ibwizard/steps"
	"ibwizard/steps/system/services"
)

// Write plans the file's content.
func (f File) Write() (exec.Plan, error) {
	if f.content == "" {
		return nil, nil
	}
	return f.Manager.Host().PlanFile(f.Path, f.content, 0o644)
}

// Readers lists the host's running subnet managers that use a file.
func Readers(host *probe.Host, file string) []probe.OpenSM {
	processes, _ := host.OpenSMs()
	service := services.SubnetManager(host)
	return steps.Where(processes, func(process probe.OpenSM) bool { return service.Running(process).Partitions == file })
}

// Reread makes them take up members and new groups. A group that exists keeps its rate and MTU.
func Reread(host *probe.Host, file string) exec.Plan {
	var plan exec.Plan
	for _, process := range Readers(host, file) {
		plan = append(plan, exec.Do(text.T("let opensm read its partitions again"), "kill", "-HUP", strconv.Itoa(process.PID))...)
	}
	return plan
}

// RereadAfter is Reread for the files of a journal entry. An earlier file may put ports out of their partitions.
func RereadAfter(host *probe.Host, entry exec.Entry) exec.Plan {
	var plan exec.Plan
	for _, file := range entry.Files {
		plan = append(plan, Reread(host, file.Path)...)
	}
	for i := range plan {
		for _, port := range steps.Where(host.Ports(), func(port *probe.Port) bool { return port.IsSM }) {
			for _, each := range port.IPoIBs() {
				plan[i].Cuts = append(plan[i].Cuts, each.Name)
			}
		}
	}
	return plan
}

// Units names those of the Readers, each once.
func Units(host *probe.Host, file string) []string {
	var units []string
	for _, process := range Readers(host, file) {
		if process.Unit != "" && !slices.Contains(units, process.Unit) {
			units = append(units, process.Unit)
		}
	}
	return units
}
