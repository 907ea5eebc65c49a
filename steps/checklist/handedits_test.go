package checklist_test

import (
	"context"
	"fmt"
	"maps"
	"net/netip"
	"strings"
	"testing"

	"ibwizard/exec"
	"ibwizard/exec/state"
	"ibwizard/fixtures"
	"ibwizard/steps"
	"ibwizard/steps/checklist"
	"ibwizard/steps/engine"
	"ibwizard/steps/engine/answers"
	"ibwizard/tui/plain"
)

const (
	ourStanza  = "/etc/network/interfaces.d/ibwizard-ibp17s0"
	oldAddress = "address=" + firstPort + "=10.9.0.1/24"
	newAddress = "address=" + firstPort + "=10.8.0.1/24"
	handLine   = "\tup ip address add 10.50.0.1/24 dev ibp17s0\n"
)

func editByHand(h *fixtures.Host, file, old, edited string) {
	h.Write(file, strings.Replace(h.Files[file].Content, old, edited, 1))
}

func addByHand(h *fixtures.Host, address string) {
	near(h).Addresses = append(near(h).Addresses, netip.MustParsePrefix(address))
}

func (o outcome) leaves(h *fixtures.Host, addresses string) outcome {
	o.t.Helper()
	return o.want(fmt.Sprint(near(h).Addresses) == addresses, "the addresses %s, not %v", addresses, near(h).Addresses)
}

func (o outcome) keeps(h *fixtures.Host, file string, parts ...string) outcome {
	o.t.Helper()
	for _, part := range parts {
		o.want(strings.Count(h.Files[file].Content, part) == 1, "%q once in:\n%s", part, h.Files[file].Content)
	}
	return o
}

func handEdited(t *testing.T) *fixtures.Host {
	h := fixtures.Healthy()
	on(t, h).run("ip", oldAddress).exits(0)
	h.Write(ourStanza, h.Files[ourStanza].Content+handLine)
	addByHand(h, "10.50.0.1/24")
	return h
}

func forgetJournal(h *fixtures.Host) {
	maps.DeleteFunc(h.Files, func(name string, _ fixtures.File) bool { return strings.HasPrefix(name, state.Dir+"/journal") })
}

func TestHandEditsOutliveEveryLaterRun(t *testing.T) {
	h := handEdited(t)
	edited := h.Files[ourStanza].Content
	on(t, h).run("ip", oldAddress).exits(0).changesNothing()
	on(t, h).run("ip", newAddress).exits(0).keeps(h, ourStanza, handLine, "10.8.0.1/24").leaves(h, "[10.50.0.1/24 10.8.0.1/24]")
	on(t, h).run("ip", newAddress).exits(0).changesNothing()
	on(t, h).run("ip", newAddress, "mtu=2000").exits(0).keeps(h, ourStanza, handLine, "mtu 2000")
	on(t, h).undo("ip")
	on(t, h).undo("ip").want(h.Files[ourStanza].Content == edited, "the file as it was edited").leaves(h, "[10.50.0.1/24 10.9.0.1/24]")
	on(t, h).run("ip", newAddress).exits(0).keeps(h, ourStanza, handLine, "10.8.0.1/24").leaves(h, "[10.50.0.1/24 10.8.0.1/24]")
}

func TestAHandEditInTheWayIsNamed(t *testing.T) {
	each(t, map[string][]string{
		"the same line":         {"10.9.0.1/24", "10.9.0.7/24", `line 4 ("address 10.9.0.7/24")`, newAddress},
		"the wanted address":    {"10.9.0.1/24", "10.9.0.7/24", `line 4 ("address 10.9.0.7/24")`, oldAddress},
		"the same setting anew": {handLine, handLine + "\tmtu 1500\n", `line 7 ("mtu 1500")`, oldAddress, "mtu=2000"},
	}, func(t *testing.T, c []string) {
		h := handEdited(t)
		editByHand(h, ourStanza, c[0], c[1])
		on(t, h).run("ip", c[3:]...).refuses("edited-by-hand").says(ourStanza, c[2])
	})
}

func TestASettingThatAPersonAddedFirstIsNotDoubled(t *testing.T) {
	h := handEdited(t)
	editByHand(h, ourStanza, handLine, handLine+"\tmtu 2000\n")
	on(t, h).run("ip", oldAddress, "mtu=2000").exits(0).keeps(h, ourStanza, handLine, "mtu 2000")
}

func TestWithoutTheJournalNoLineIsTakenForOurs(t *testing.T) {
	h := handEdited(t)
	forgetJournal(h)
	on(t, h).run("ip", oldAddress).exits(0).changesNothing()
	on(t, h).run("ip", newAddress).refuses("edited-by-hand").says("the journal does not show")
	h.UID = 1000
	on(t, h).run("ip", newAddress, "dry-run").says("only as root")
}

func TestAnAddressThatAPersonSetIsNeverTaken(t *testing.T) {
	h := fixtures.Healthy()
	near(h).Up = true
	addByHand(h, "10.50.0.1/24")
	on(t, h).run("ip", "address="+firstPort+"=10.50.0.1/24").exits(0)
	on(t, h).run("ip", oldAddress).leaves(h, "[10.50.0.1/24 10.9.0.1/24]")
	on(t, h).run("ip", newAddress).leaves(h, "[10.50.0.1/24 10.8.0.1/24]")
	addByHand(h, "10.9.0.1/24")
	on(t, h).run("ip", newAddress).changesNothing()
}

// dying lets some operations through, the journal's own included, and then no more.
type dying struct {
	*fixtures.Host
	left int
}

func (d *dying) Apply(ctx context.Context, op exec.Op, sink exec.Sink) exec.Output {
	if _, locks := op.(exec.Lock); !locks {
		if d.left--; d.left < 0 {
			return exec.Output{Err: exec.Fail(context.Canceled)}
		}
	}
	return d.Host.Apply(ctx, op, sink)
}

// dieAfter reports whether the step was cut off.
func dieAfter(t *testing.T, h *fixtures.Host, operations int, step string, given steps.Answers) bool {
	machine := &dying{h, operations}
	config := engine.Config{Steps: checklist.Steps(), Yes: true, UI: &plain.UI{In: strings.NewReader(""), Out: new(strings.Builder)}}
	sheet, err := answers.Read(answers.Options(config.Steps), given, exec.Self{Home: "/root", Dir: "/root"})
	if err != nil {
		t.Fatal(err)
	}
	e, err := engine.Open(t.Context(), config, []exec.Machine{machine}, sheet)
	if err != nil {
		t.Fatal(err)
	}
	_, _ = e.Run(t.Context(), stepNamed(t, step))
	return machine.left < 0
}

func TestAChangeOfAddressConvergesWhereverItWasCutOff(t *testing.T) {
	for _, next := range []string{"10.8.0.1/24", "10.7.0.1/24"} {
		for operations, cut := 0, true; cut; operations++ {
			h := handEdited(t)
			cut = dieAfter(t, h, operations, "ip", steps.Answers{"address": {firstPort + "=10.8.0.1/24"}})
			on(t, h).run("ip", "address="+firstPort+"="+next).exits(0).keeps(h, ourStanza, handLine, next).leaves(h, "[10.50.0.1/24 "+next+"]")
		}
	}
}

func TestAPersonsFileAtOurPathKeepsItsLines(t *testing.T) {
	const rules, limits, own = "/etc/udev/rules.d/95-opensm.rules", "/etc/security/limits.d/90-ibwizard.conf", "# mine\nmy line"
	h := fixtures.Stuck()
	h.Write(rules, own)
	h.Write(limits, own)
	on(t, h).run("opensm").exits(0).keeps(h, rules, own+"\n", "SYSTEMD_WANTS")
	on(t, h).run("tune").exits(0).keeps(h, limits, own+"\n", "memlock unlimited")
	editByHand(h, limits, "unlimited", "65536")
	on(t, h).run("tune").refuses("edited-by-hand").says("memlock 65536")
	on(t, h).undo("opensm").want(h.Files[rules].Content == own, "the person's rules alone")

	const profile = "/etc/NetworkManager/system-connections/ibwizard-ibp17s0.nmconnection"
	h = managed("nmcli", "NetworkManager.service", "")
	h.Write(profile, own)
	on(t, h).run("ip", oldAddress).refuses("edited-by-hand").says(profile)
}

func TestAPersonsIfcfgAddressStaysBesideOurs(t *testing.T) {
	const file = "/etc/sysconfig/network-scripts/ifcfg-ibp17s0"
	h := managed("", "", "/etc/sysconfig/network-scripts/ifup-ib")
	h.Write(file, "ONBOOT=no\nIPADDR=10.50.0.1\nPREFIX=16\n")
	addByHand(h, "10.50.0.1/16")
	on(t, h).run("ip", oldAddress).exits(0)
	on(t, h).run("ip", newAddress).exits(0).leaves(h, "[10.50.0.1/16 10.8.0.1/24]").
		keeps(h, file, "\nIPADDR=10.50.0.1\nPREFIX=16\n", "IPADDR1=10.8.0.1\nPREFIX1=24\n", "# Before ibwizard: ONBOOT=no", "Before")
}

func TestAnEditedBootTaskIsMergedAndNeverRemoved(t *testing.T) {
	const unit, line = "/etc/systemd/system/ibwizard-speed-0000-11-00.0-1.service", "TimeoutStartSec=90\n"
	h := ethernet()
	on(t, h).run("linktype", "speed=56G").exits(0)
	editByHand(h, unit, "Type=oneshot\n", "Type=oneshot\n"+line)
	on(t, h).run("linktype", "speed=56G").exits(0).changesNothing()
	on(t, h).run("linktype", "speed=40G").exits(0).keeps(h, unit, line, "speed 40000")
	on(t, h).run("linktype", "link-type=ib").exits(0).keeps(h, unit, line)
	for name := range h.Files {
		if strings.Contains(name, "multi-user.target.d/ibwizard-speed") {
			t.Errorf("%s still starts the task", name)
		}
	}
}

// underNetworkd applies a file only once it has been read, and clears the interface of all else, as the real one does.
func underNetworkd() *fixtures.Host {
	h := managed("", "systemd-networkd.service", "")
	var loaded string
	h.Commands["networkctl"] = func(argv []string) exec.Output {
		if argv[1] == "reload" {
			_, rest, _ := strings.Cut(h.Files["/etc/systemd/network/05-ibwizard-ibp17s0.network"].Content, "Address=")
			loaded = strings.TrimSpace(rest)
		} else if near(h).Up, near(h).Addresses = true, nil; loaded != "" {
			addByHand(h, loaded)
		}
		return exec.Output{}
	}
	return h
}

func TestAManagersActivationConvergesAndCostsNoAddress(t *testing.T) {
	for operations, cut := 0, true; cut; operations++ {
		h := underNetworkd()
		on(t, h).run("ip", oldAddress).exits(0)
		addByHand(h, "10.50.0.1/24")
		cut = dieAfter(t, h, operations, "ip", steps.Answers{"address": {firstPort + "=10.8.0.1/24"}})
		on(t, h).run("ip", newAddress).leaves(h, "[10.8.0.1/24 10.50.0.1/24]")
		if !cut { // once a run has finished, the person may take the address away
			near(h).Addresses = near(h).Addresses[:1]
		}
		on(t, h).run("ip", newAddress).exits(0).changesNothing()
	}
}
