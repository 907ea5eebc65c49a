package tune

import (
	"maps"
	"slices"
	"strings"

	"ibwizard/exec"
	"ibwizard/exec/text"
	"ibwizard/probe"
	"ibwizard/steps"
	"ibwizard/steps/system"
)

const (
	performance = "performance"
	keyGovernor = "governor"
)

var (
	governorSlow = &steps.Kind{
		Code: "cpu-governor", Severity: steps.Warning, Status: steps.Todo, Rung: steps.RungTraffic, Aside: true,
		Symptom: "Latency is high and uneven, and TCP is slow.",
		Cause:   "The processor slows down between packets. The performance governor costs some power at idle.",
		ByHand:  "Write `performance` to each scaling_governor under /sys/devices/system/cpu/cpufreq.",
	}
	// tmpfiles writes these values at every boot.
	governorFile = system.File{Path: "/etc/tmpfiles.d/ibwizard-governor.conf",
		Content: system.Header + "w /sys/devices/system/cpu/cpufreq/policy*/scaling_governor - - - - " + performance + "\n"}
)

func judgeGovernor(host *probe.Host, result *steps.Result) {
	if slow := slowGovernors(host); len(slow) > 0 {
		result.Find(governorSlow.OnHost(host, "the CPU governor of %s is %s", host.Label(), host.Governors()[slow[0]]).
			Wanted("%s", performance))
	} else if len(host.Governors()) == 0 {
		result.Detail("%s has no CPU governor; the firmware or a hypervisor sets the frequency.", host.Label())
	}
}

func slowGovernors(host *probe.Host) []string {
	governors := host.Governors()
	return steps.Where(slices.Sorted(maps.Keys(governors)), func(file string) bool { return governors[file] != performance })
}

// setGovernor is one change, however many processors there are.
func setGovernor(governor string, files []string) exec.Change {
	return exec.Change{
		Title: text.F("set the CPU governor to %s", governor),
		Op:    exec.Command{Argv: append([]string{"tee"}, files...), Stdin: exec.Blob(governor + "\n")},
	}
}

// speedUp saves each governor that it replaces, for the undo.
func speedUp(host *probe.Host, slow []string) exec.Change {
	change := setGovernor(performance, slow)
	for _, file := range slow {
		change.Saves = append(change.Saves, exec.Value{Subject: file, Key: keyGovernor, Old: host.Governors()[file], New: performance})
	}
	return change
}

// restoreGovernors leaves those alone that someone has set since.
func restoreGovernors(undoing steps.Undoing) exec.Plan {
	byGovernor := map[string][]string{}
	for _, saved := range undoing.Entry.Values {
		if saved.Key == keyGovernor && strings.EqualFold(undoing.Host.Governors()[saved.Subject], saved.New) {
			byGovernor[saved.Old] = append(byGovernor[saved.Old], saved.Subject)
		}
	}
	var plan exec.Plan
	for _, governor := range slices.Sorted(maps.Keys(byGovernor)) {
		plan = append(plan, setGovernor(governor, byGovernor[governor]))
	}
	return plan
}
