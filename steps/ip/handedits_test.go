package ip_test

import (
	"maps"
	"strings"
	"testing"

	"ibwizard/exec"
	"ibwizard/exec/state"
	"ibwizard/fixtures"
	"ibwizard/steps/steptest"
)

const (
	ourStanza  = "/etc/network/interfaces.d/ibwizard-ibp17s0"
	oldAddress = "address=" + steptest.FirstPort + "=10.9.0.1/24"
	newAddress = "address=" + steptest.FirstPort + "=10.8.0.1/24"
	handLine   = "\tup ip address add 10.50.0.1/24 dev ibp17s0\n"
)

func handEdited(t *testing.T) *fixtures.Host {
	h := fixtures.Healthy()
	steptest.On(t, h).Run("ip", oldAddress).Exits(0)
	h.Write(ourStanza, h.Files[ourStanza].Content+handLine)
	steptest.AddByHand(h, "10.50.0.1/24")
	return h
}

func forgetJournal(h *fixtures.Host) {
	maps.DeleteFunc(h.Files, func(name string, _ fixtures.File) bool { return strings.HasPrefix(name, state.Dir+"/journal") })
}

func TestHandEditsOutliveEveryLaterRun(t *testing.T) {
	h := handEdited(t)
	edited := h.Files[ourStanza].Content
	steptest.On(t, h).Run("ip", oldAddress).Exits(0).ChangesNothing()
	steptest.On(t, h).Run("ip", newAddress).Exits(0).Keeps(h, ourStanza, handLine, "10.8.0.1/24").Leaves(h, "[10.50.0.1/24 10.8.0.1/24]")
	steptest.On(t, h).Run("ip", newAddress).Exits(0).ChangesNothing()
	steptest.On(t, h).Run("ip", newAddress, "mtu=2000").Exits(0).Keeps(h, ourStanza, handLine, "mtu 2000")
	steptest.On(t, h).Undo("ip")
	steptest.On(t, h).Undo("ip").Want(h.Files[ourStanza].Content == edited, "the file as it was edited").
		Leaves(h, "[10.50.0.1/24 10.9.0.1/24]")
	steptest.On(t, h).Run("ip", newAddress).Exits(0).Keeps(h, ourStanza, handLine, "10.8.0.1/24").Leaves(h, "[10.50.0.1/24 10.8.0.1/24]")
}

func TestAHandEditInTheWayIsNamed(t *testing.T) {
	steptest.Each(t, map[string][]string{
		"the same line":         {"10.9.0.1/24", "10.9.0.7/24", `line 4 ("address 10.9.0.7/24")`, newAddress},
		"the wanted address":    {"10.9.0.1/24", "10.9.0.7/24", `line 4 ("address 10.9.0.7/24")`, oldAddress},
		"the same setting anew": {handLine, handLine + "\tmtu 1500\n", `line 7 ("mtu 1500")`, oldAddress, "mtu=2000"},
	}, func(t *testing.T, c []string) {
		h := handEdited(t)
		steptest.EditByHand(h, ourStanza, c[0], c[1])
		steptest.On(t, h).Run("ip", c[3:]...).Refuses("edited-by-hand").Says(ourStanza, c[2])
	})
}

func TestASettingThatAPersonAddedFirstIsNotDoubled(t *testing.T) {
	h := handEdited(t)
	steptest.EditByHand(h, ourStanza, handLine, handLine+"\tmtu 2000\n")
	steptest.On(t, h).Run("ip", oldAddress, "mtu=2000").Exits(0).Keeps(h, ourStanza, handLine, "mtu 2000")
}

func TestWithoutTheJournalNoLineIsTakenForOurs(t *testing.T) {
	h := handEdited(t)
	forgetJournal(h)
	steptest.On(t, h).Run("ip", oldAddress).Exits(0).ChangesNothing()
	steptest.On(t, h).Run("ip", newAddress).Refuses("edited-by-hand").Says("the journal does not show")
	h.UID = 1000
	steptest.On(t, h).Run("ip", newAddress, "dry-run").Says("only as root")
}

func TestAnAddressThatAPersonSetIsNeverTaken(t *testing.T) {
	h := fixtures.Healthy()
	steptest.Near(h).Up = true
	steptest.AddByHand(h, "10.50.0.1/24")
	steptest.On(t, h).Run("ip", "address="+steptest.FirstPort+"=10.50.0.1/24").Exits(0)
	steptest.On(t, h).Run("ip", oldAddress).Leaves(h, "[10.50.0.1/24 10.9.0.1/24]")
	steptest.On(t, h).Run("ip", newAddress).Leaves(h, "[10.50.0.1/24 10.8.0.1/24]")
	steptest.AddByHand(h, "10.9.0.1/24")
	steptest.On(t, h).Run("ip", newAddress).ChangesNothing()
}

func TestAChangeOfAddressConvergesWhereverItWasCutOff(t *testing.T) {
	for _, next := range []string{"10.8.0.1/24", "10.7.0.1/24"} {
		for operations, cut := 0, true; cut; operations++ {
			h := handEdited(t)
			cut = steptest.On(t, h).DieAfter(operations, "ip", newAddress)
			steptest.On(t, h).Run("ip", "address="+steptest.FirstPort+"="+next).Exits(0).Keeps(h, ourStanza, handLine, next).
				Leaves(h, "[10.50.0.1/24 "+next+"]")
		}
	}
}

func TestAPersonsIfcfgAddressStaysBesideOurs(t *testing.T) {
	const file = "/etc/sysconfig/network-scripts/ifcfg-ibp17s0"
	h := steptest.Managed("", "", "/etc/sysconfig/network-scripts/ifup-ib")
	h.Write(file, "ONBOOT=no\nIPADDR=10.50.0.1\nPREFIX=16\n")
	steptest.AddByHand(h, "10.50.0.1/16")
	steptest.On(t, h).Run("ip", oldAddress).Exits(0)
	steptest.On(t, h).Run("ip", newAddress).Exits(0).Leaves(h, "[10.50.0.1/16 10.8.0.1/24]").
		Keeps(h, file, "\nIPADDR=10.50.0.1\nPREFIX=16\n", "IPADDR1=10.8.0.1\nPREFIX1=24\n", "# Before ibwizard: ONBOOT=no", "Before")
}

// underNetworkd applies a file only once it has been read, and clears the interface of all else, as the real one does.
func underNetworkd() *fixtures.Host {
	h := steptest.Managed("", "systemd-networkd.service", "")
	var loaded string
	h.Commands["networkctl"] = func(argv []string) exec.Output {
		if argv[1] == "reload" {
			_, rest, _ := strings.Cut(h.Files["/etc/systemd/network/05-ibwizard-ibp17s0.network"].Content, "Address=")
			loaded = strings.TrimSpace(rest)
		} else if steptest.Near(h).Up, steptest.Near(h).Addresses = true, nil; loaded != "" {
			steptest.AddByHand(h, loaded)
		}
		return exec.Output{}
	}
	return h
}

func TestAManagersActivationConvergesAndCostsNoAddress(t *testing.T) {
	for operations, cut := 0, true; cut; operations++ {
		h := underNetworkd()
		steptest.On(t, h).Run("ip", oldAddress).Exits(0)
		steptest.AddByHand(h, "10.50.0.1/24")
		cut = steptest.On(t, h).DieAfter(operations, "ip", newAddress)
		steptest.On(t, h).Run("ip", newAddress).Leaves(h, "[10.8.0.1/24 10.50.0.1/24]")
		if !cut { // once a run has finished, the person may take the address away
			steptest.Near(h).Addresses = steptest.Near(h).Addresses[:1]
		}
		steptest.On(t, h).Run("ip", newAddress).Exits(0).ChangesNothing()
	}
}
