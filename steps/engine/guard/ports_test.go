package guard_test

import (
	"fmt"
	"strings"
	"testing"

	"ibwizard/exec"
	"ibwizard/fixtures"
	"ibwizard/probe"
	"ibwizard/steps/engine/guard"
	"ibwizard/steps/steptest"
)

// withVirtualFunctions gives two to VMs, and keeps the third for the host's own login.
func withVirtualFunctions(h *fixtures.Host) *fixtures.Host {
	const slot = "/sys/devices/pci0000:10/0000:10:00.0/"
	for i := range 3 {
		h.Files[fmt.Sprintf("%s0000:11:00.0/virtfn%d", slot, i)] = fixtures.File{Target: fmt.Sprintf("../0000:11:00.%d", i+1)}
	}
	for i, line := range []string{
		"kvm -id 100 -name web,debug-threads=on -device vfio-pci,host=0000:11:00.1,id=hostpci0",
		"kvm -id 102 -name games -device vfio-pci,host=0000:03:00.0,id=hostpci0",
		`qemu-kvm -name guest=mail,debug-threads=on -device {"driver":"vfio-pci","host":"0000:11:00.2","id":"hostdev0"}`,
	} {
		argv := strings.Fields(line)
		h.Launch(argv[0], 900+i)
		h.Write(fmt.Sprintf("/proc/%d/cmdline", 900+i), strings.Join(argv, "\x00"))
	}
	h.Write("/sys/bus/pci/devices/0000:11:00.3/net/ibp17s0v2/dev_port", "0\n")
	h.Other = append(h.Other, addressed("ibp17s0v2", "ipoib", "10.3.0.1/24"))
	h.Write("/proc/100/environ", "SSH_CONNECTION=10.3.0.2 50000 10.3.0.1 22\x00")
	return h
}

func TestOnlyAChangeBeneathTheInterfaceCutsRDMAAndVirtualFunctions(t *testing.T) {
	for program, cuts := range map[string]bool{"nmcli": false, "networkctl": false, "ibportstate": true} {
		host := probe.NewHost(exec.NewView(t.Context(), withVirtualFunctions(withRDMAUsers(steptest.Addressed(t)))))
		plan := exec.Plan{{Op: exec.Run(program), Cuts: []string{"ibp17s0"}}}
		said := guard.Interrupts(host, plan) + guard.Endangered([]*probe.Host{host}, host, plan)
		for _, user := range []string{"mpi_job", "VM 100 (web)", "VM mail", "SSH connection runs over ibp17s0v2"} {
			if strings.Contains(said, user) != cuts || strings.Contains(said, "games") {
				t.Errorf("want %q named (%t) for a change by %s, in %q", user, cuts, program, said)
			}
		}
	}
}
