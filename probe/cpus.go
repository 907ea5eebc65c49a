package probe

import (
	"regexp"
	"slices"
	"strconv"
	"strings"

	"ibwizard/exec/text"
)

// CPUs are the numbers of some processors, in order and each once.
type CPUs []int

var (
	cpuRange = regexp.MustCompile(`^(\d{1,4})(?:-(\d{1,4})(?::([1-9]\d{0,3}))?)?$`)
	cpuDash  = regexp.MustCompile(`\s*[-–~]\s*`)
)

// ParseCPUs reads a list as the kernel writes it, or as people type it: "0-3,8", "0-3 8", or "0-14:2" for every second one.
func ParseCPUs(list string) (CPUs, error) {
	bad := text.Errorf("%q is not a list of CPUs; write it as 0-3,8", list)
	var cpus CPUs
	for part := range strings.FieldsSeq(strings.ReplaceAll(cpuDash.ReplaceAllString(list, "-"), ",", " ")) {
		match := cpuRange.FindStringSubmatch(part)
		if match == nil {
			return nil, bad
		}
		first, _ := strconv.Atoi(match[1])
		stride, _ := strconv.Atoi(match[3])
		last, err := strconv.Atoi(match[2])
		if err != nil {
			last = first
		}
		if last < first {
			return nil, bad
		}
		for cpu := first; cpu <= last; cpu += max(1, stride) {
			cpus = append(cpus, cpu)
		}
		slices.Sort(cpus)
		cpus = slices.Compact(cpus)
	}
	if len(cpus) == 0 {
		return nil, bad
	}
	return cpus, nil
}

// String writes the list as the kernel does, and as taskset takes it.
func (c CPUs) String() string {
	var parts []string
	for i := 0; i < len(c); i++ {
		first, part := i, strconv.Itoa(c[i])
		for i+1 < len(c) && c[i+1] == c[i]+1 {
			i++
		}
		if i > first {
			part += "-" + strconv.Itoa(c[i])
		}
		parts = append(parts, part)
	}
	return strings.Join(parts, ",")
}

// Without leaves some out.
func (c CPUs) Without(others CPUs) CPUs {
	return slices.DeleteFunc(slices.Clone(c), func(cpu int) bool {
		_, found := slices.BinarySearch(others, cpu)
		return found
	})
}

// OnlineCPUs is empty if unknown.
func (h *Host) OnlineCPUs() CPUs { return h.cpusIn("/sys/devices/system/cpu/online") }

func (h *Host) cpusIn(elements ...string) CPUs {
	cpus, _ := ParseCPUs(h.Value(elements...)) // what cannot be read is empty
	return cpus
}
