// Package tune checks what else can hold a link back: the slot, NUMA, the CPU governor, locked memory and the MTU.
// It is the smallest step, and the one to read first.
package tune

import (
	"context"
	"maps"
	"regexp"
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
	memlockLimited = &steps.Kind{
		Code: "memlock-limited", Severity: steps.Warning, Status: steps.Todo, Rung: steps.RungTraffic,
		Symptom: "RDMA programs fail for users, and work for root.",
		Cause:   "They pin their buffers, and logins may lock only a little memory.",
		ByHand:  "Add `* - memlock unlimited` to a file under /etc/security/limits.d, and log in again.",
	}
	mtuSmall = &steps.Kind{
		Code: "mtu-small", Severity: steps.Info, Status: steps.OK, Rung: steps.RungTraffic,
		Symptom: "TCP, and RoCE too, stay below the link's rate.",
		Cause:   "Small packets cost more work for each byte.",
		ByHand:  "Raise it at both ends, and on any switch between, with `ibwizard run ip --mtu 9000` or `--ipoib-mode connected`.",
	}

	limitsFile = system.File{Path: "/etc/security/limits.d/90-ibwizard.conf", Content: system.Header + "* - memlock unlimited\n"}
	// tmpfiles writes these values at every boot.
	governorFile = system.File{Path: "/etc/tmpfiles.d/ibwizard-governor.conf",
		Content: system.Header + "w /sys/devices/system/cpu/cpufreq/policy*/scaling_governor - - - - " + performance + "\n"}
	unlimitedLine = regexp.MustCompile(`^\s*\*\s+(-|soft)\s+memlock\s+(unlimited|-1)`)
)

// Step looks only when it is asked for, since none of this decides whether a link works. The doctor asks about locked memory.
type Step struct{ steps.NoQuestions }

// Describe implements steps.Step.
func (Step) Describe() steps.Description {
	return steps.Description{
		Name: "tune", Title: "Tuning", Purpose: "Checks the slot, NUMA, the CPU governor, locked memory and the MTU. Optional.",
		Optional: true, Reports: true, OfferedAfter: []string{"bandwidth-low", "memlock-low"},
		Findings: []*steps.Kind{governorSlow, memlockLimited, mtuSmall},
	}
}

// Probe implements steps.Step.
func (Step) Probe(_ context.Context, env steps.Env) steps.Result {
	if !env.Requested {
		result := steps.Because(steps.Skipped, "not asked for")
		if env.Doctor || env.Notes != nil {
			for _, host := range env.Hosts {
				judgeCaller(env, host, &result)
			}
		}
		return result
	}
	result := steps.Because(steps.OK, "nothing on the host is left to tune")
	for _, card := range env.Cards() {
		describeCard(card, &result)
	}
	for _, host := range env.Hosts {
		if slow := slowGovernors(host); len(slow) > 0 {
			result.Find(governorSlow.OnHost(host, "the CPU governor of %s is %s", host.Label(), host.Governors()[slow[0]]).
				Wanted("%s", performance))
		} else if len(host.Governors()) == 0 {
			result.Detail("%s has no CPU governor; the firmware or a hypervisor sets the frequency.", host.Label())
		}
		if !judgeCaller(env, host, &result) && !unlimited(host) {
			finding := memlockLimited.OnHost(host, "logins on %s may lock only a little memory", host.Label()).Wanted("unlimited")
			if env.Doctor {
				finding = finding.As(steps.Info, steps.OK)
			}
			result.Find(finding)
		}
	}
	for _, port := range env.Ports {
		link := port.Link()
		smallFrames := link != nil && port.Layer == probe.Ethernet && link.MTU < 4200
		couldConnect := link != nil && link.Up && port.CanConnect() && port.IPoIBMode() == system.Datagram
		if smallFrames || couldConnect {
			result.Find(mtuSmall.OnPort(port, "%s has an MTU of %d", link.Name, link.MTU))
		}
	}
	return result
}

func judgeCaller(env steps.Env, host *probe.Host, result *steps.Result) (isShort bool) {
	short, isShort := shortageOn(host)
	if isShort {
		result.Find(short.finding(env))
	}
	return isShort
}

func describeCard(card *probe.Card, result *steps.Result) {
	if pcie := card.PCIe(); pcie.Limited() {
		result.Detail("%s: %s, where the card can do %s. Another slot would help.", card.Label(), pcie.Narrowest, pcie.Capable)
	} else if pcie.Narrowest.Known() {
		result.Detail("%s: %s, the best that the card can do.", card.Label(), pcie.Narrowest)
	}
	if node := card.NUMANode(); node >= 0 {
		result.Detail("%s: NUMA node %d; run RDMA programs on CPUs %s.", card.Label(), node, card.LocalCPUs())
	} else {
		result.Detail("%s: no NUMA node is nearer than another.", card.Label())
	}
}

func slowGovernors(host *probe.Host) []string {
	governors := host.Governors()
	return steps.Where(slices.Sorted(maps.Keys(governors)), func(file string) bool { return governors[file] != performance })
}

func unlimited(host *probe.Host) bool {
	return len(host.Grep(unlimitedLine, "/etc/security/limits.conf", "/etc/security/limits.d/*.conf")) > 0
}

// setGovernor is one change, however many processors there are.
func setGovernor(governor string, files []string) exec.Change {
	return exec.Change{
		Title: text.F("set the CPU governor to %s", governor),
		Op:    exec.Command{Argv: append([]string{"tee"}, files...), Stdin: exec.Blob(governor + "\n")},
	}
}

// Plan implements steps.Step.
func (Step) Plan(_ context.Context, env steps.Env, _ steps.Result) (exec.Plan, error) {
	var plan exec.Plan
	for _, host := range env.Hosts {
		var own exec.Plan
		var files []system.File
		if slow := slowGovernors(host); len(slow) > 0 && env.Requested {
			change := setGovernor(performance, slow)
			for _, file := range slow {
				change.Saves = append(change.Saves, exec.Value{Subject: file, Key: keyGovernor,
					Old: host.Governors()[file], New: performance})
			}
			own, files = exec.Plan{change}, append(files, governorFile)
		}
		short, _ := shortageOn(host)
		edits, err := short.planEdits()
		if err != nil {
			return nil, err
		}
		if short.needsLimitsFile(env.Requested && !unlimited(host)) {
			files = append(files, limitsFile)
		}
		writes, err := system.PlanFiles(host, files...)
		if err != nil {
			return nil, err
		}
		// The files come first: once the governor is set, nothing shows that its file is missing.
		plan = append(plan, slices.Concat(edits, writes, own).On(host.Name())...)
	}
	return plan, nil
}

// Undo implements steps.Undoer.
func (Step) Undo(_ context.Context, _ steps.Env, undoing steps.Undoing) (exec.Plan, error) {
	byGovernor := map[string][]string{}
	for _, saved := range undoing.Entry.Values {
		if saved.Key == keyGovernor && strings.EqualFold(undoing.Host.Governors()[saved.Subject], saved.New) {
			byGovernor[saved.Old] = append(byGovernor[saved.Old], saved.Subject)
		}
	}
	plan := undoing.Files
	for _, governor := range slices.Sorted(maps.Keys(byGovernor)) {
		plan = append(plan, setGovernor(governor, byGovernor[governor]))
	}
	return plan.On(undoing.Host.Name()), nil
}
