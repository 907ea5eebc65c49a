package tune_test

import (
	"fmt"
	"strconv"
	"testing"

	"ibwizard/fixtures"
	"ibwizard/steps/steptest"
)

func TestInterruptsAreJudgedAgainstTheDriversOwnSpread(t *testing.T) {
	const effective, allowed, remote = "effective_affinity_list=", "smp_affinity_list=", "interrupts-remote"
	vectors := func(count int, files func(i int) []string) func(server) {
		return func(s server) {
			for i := range count {
				s.Set(cardDir+"/msi_irqs", fmt.Sprint(40+i, "=msix"))
				s.Set(fmt.Sprint("/proc/irq/", 40+i), files(i)...)
			}
		}
	}
	all := func(count int, files ...string) func(server) {
		return vectors(count, func(int) []string { return files })
	}
	play(t, map[string]scene{
		"one for each CPU": {vectors(16, func(i int) []string { return []string{effective + strconv.Itoa(i)} }),
			[]string{"8 of 16", "on purpose", "!" + remote}},
		"all near":       {all(8, effective+"2", allowed+"0-15"), []string{"all on its own NUMA node", "!" + remote}},
		"all far":        {all(8, effective+"9", allowed+"0-15"), []string{remote, "node 0: 0 of 8"}},
		"nearly all far": {vectors(16, func(i int) []string { return []string{effective + strconv.Itoa(min(7+i, 15))} }), []string{remote}},
		"an old kernel":  {all(8, allowed+"8-15"), []string{remote}},
		"free to move":   {all(8, effective, allowed+"0-15"), []string{"any node: 8", "!" + remote}},
		"only events":    {all(1, effective+"9"), []string{"0 of 1", "!" + remote}},
		"not listed":     {func(server) {}, []string{"could not read which CPUs", "!" + remote}},
		"unreadable":     {all(8, "node=0"), []string{"could not read which CPUs", "!" + remote}},
		"a single node":  {func(s server) { s.Set("/sys/devices/system/cpu", "online=0-7") }, []string{"every CPU is on its NUMA node"}},
		"no node":        {func(s server) { s.Set(cardDir, "numa_node=-1") }, []string{"!interrupts"}},
		"unused vectors": {func(s server) { all(12)(s); all(4, effective+"1")(s) }, []string{"all on its own NUMA node"}},
	})
}

func TestWhatIsOnlyReportedNeitherFailsNorPlans(t *testing.T) {
	const card, gpu = "/sys/devices/pci0000:10/0000:10:00.0/0000:11:00.0", "/sys/devices/pci0000:20/0000:20:00.0/0000:21:00.0"
	h := fixtures.Healthy()
	h.Write("/etc/security/limits.conf", "* soft memlock unlimited\n")
	h.Write("/sys/devices/system/cpu/online", "0-3\n")
	h.Write(card+"/numa_node", "0\n")
	for _, irq := range []string{"40", "41", "42", "43"} {
		h.Write(card+"/msi_irqs/"+irq, "msix\n")
		h.Write("/proc/irq/"+irq+"/effective_affinity_list", "3\n")
	}
	h.Files["/sys/bus/pci/devices/0000:21:00.0"] = fixtures.File{Target: gpu}
	h.Files[gpu+"/iommu_group"] = fixtures.File{Target: "/sys/kernel/iommu_groups/7"}
	h.Write("/sys/kernel/iommu_groups/7/type", "DMA\n")
	h.Write(gpu+"/vendor", "0x10de\n")
	h.Write(gpu+"/class", "0x030000\n")
	steptest.On(t, h).Run("tune").Exits(0).ChangesNothing().Blames("interrupts-remote").
		Says("gpudirect-iommu", "gpudirect-no-peer-memory", "neither peer memory nor DMA-BUF")
	steptest.On(t, h).Doctor().Blames().NeverSays("gpudirect")
}
