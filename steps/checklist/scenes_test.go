package checklist_test

import (
	"fmt"
	"net/netip"
	"path"
	"reflect"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/huandu/go-clone"

	"ibwizard/exec"
	"ibwizard/fixtures"
	"ibwizard/steps"
	"ibwizard/steps/checklist"
	"ibwizard/steps/steptest"
)

// scene is one or two hosts in some state.
type scene struct {
	name string
	make func(steptest.Tester) []*fixtures.Host
	// varied scenes are tried with every value that an option offers.
	varied bool
	// requests are answers that no option offers by itself.
	requests [][]string
}

func alone(make func(steptest.Tester) *fixtures.Host) func(steptest.Tester) []*fixtures.Host {
	return func(t steptest.Tester) []*fixtures.Host { return []*fixtures.Host{make(t)} }
}

func addressedPair(mode string) func(steptest.Tester) []*fixtures.Host {
	return func(t steptest.Tester) []*fixtures.Host {
		here, peer := steptest.AddressedPair(t, mode)
		return []*fixtures.Host{here, peer}
	}
}

func withFolders(installed bool) func(steptest.Tester) []*fixtures.Host {
	return func(t steptest.Tester) []*fixtures.Host {
		hosts := addressedPair("ib")(t)
		for _, h := range hosts {
			h.Write("/srv/a b/file", "data")
			if h.MakeFolder("/srv/other"); installed {
				h.Install("nfs-kernel-server")
			}
		}
		return hosts
	}
}

func addressedEthernet(t steptest.Tester) *fixtures.Host {
	h := steptest.Ethernet()
	steptest.On(t, h).Apply("address=" + steptest.FirstPort + "=10.9.0.1/24").Exits(0)
	return h
}

// misled has an opensm that was restarted with one file of an administrator's.
func misled(file, content string) func(steptest.Tester) *fixtures.Host {
	return func(steptest.Tester) *fixtures.Host {
		h := fixtures.Healthy()
		h.Write(file, content)
		h.RestartSM()
		return h
	}
}

func scenes() []scene {
	all := []scene{
		{"lived in", alone(steptest.LivedIn), true, [][]string{
			{"link-type=eth", "port=11:00.0/2"}, {"link-type=eth", "speed=56G"}, {"image=upgrade.bin", "port=11:00.0"},
			{"address=" + steptest.FirstPort + "=10.8.0.1/24"}, {"address=" + steptest.FirstPort + "=10.9.0.1/24", "ipoib-mode=connected"},
			{"address=" + steptest.FirstPort + "=10.7.0.1/24", "pkey=0x8002"},
		}},
		{"Ethernet", alone(addressedEthernet), true, [][]string{{"address=" + steptest.FirstPort + "=10.9.0.1/24", "mtu=9000"}}},
		{"Ethernet at 100G", alone(func(steptest.Tester) *fixtures.Host { return steptest.Modern(steptest.Ethernet()) }), false,
			[][]string{{"fec=baser"}}},
		{"a pair", addressedPair("ib"), true, [][]string{{"address=10.8.0.1/24", "ipoib-mode=connected"}}},
		{"an Ethernet pair", addressedPair("eth"), false, [][]string{{"link-type=ib"}, {"speed=56G"}}},
		{"a pair with a folder each", withFolders(false), false, [][]string{{"export=/srv/a b"}, {"export=peer:/srv/a b", "mount=/srv/new/deep"}}},
		{"a pair with NFS at rest", withFolders(true), false, [][]string{{"export=/srv/a b"}}},
		{"a pair with a share", func(t steptest.Tester) []*fixtures.Host {
			hosts := withFolders(false)(t)
			steptest.On(t, hosts...).Run("share", "export=/srv/a b").Exits(0)
			return hosts
		}, false, [][]string{{"export=/srv/a b", "read-only=true"}, {"export=/srv/other", "mount=/mnt/a b"}}},
		{"a bare pair", func(steptest.Tester) []*fixtures.Host {
			here, peer := fixtures.Pair("ib", "eth")
			return []*fixtures.Host{here, peer}
		}, false, [][]string{{"link-type=ib"}}},
		{"no firmware tool that fits", alone(func(t steptest.Tester) *fixtures.Host { return steptest.WithMstflint(steptest.Addressed(t), "4.31.0") }), false, [][]string{{"link-type=eth"}}},
		{"ConnectX-5", alone(func(t steptest.Tester) *fixtures.Host {
			h := steptest.Modern(steptest.Ethernet())
			h.Provide("mstfwreset")
			steptest.On(t, h).Apply("address=" + steptest.FirstPort + "=10.9.0.1/24").Exits(0)
			return h
		}), false, [][]string{{"link-type=ib"}, {"link-type=ib", "restart-driver"}}},
		{"opensm with one unit", alone(func(steptest.Tester) *fixtures.Host {
			return steptest.Runs(fixtures.Stuck(), "rocky", "rhel", "9", "dnf")
		}), false, nil},
		{"a group that is too fast", alone(misled("/etc/opensm/partitions.conf", "Default=0x7fff,ipoib,rate=16 : ALL=full;\n")), false, nil},
		{"no group", alone(misled("/etc/opensm/partitions.conf", "Default=0x7fff : ALL=full;\n")), false, nil},
		{"limited members", alone(misled("/etc/opensm/partitions.conf", "Default=0x7fff,ipoib : ALL=limited;\n")), false, nil},
		{"an inactive opensm", alone(misled("/etc/opensm/opensm.conf", "sm_inactive TRUE\n")), false, nil},
		{"a bad option", alone(misled("/etc/systemd/system/opensm@.service.d/own.conf",
			"[Service]\nExecStart=\nExecStart=/usr/sbin/opensm --guid %I --bogus\n")), false, nil},
	}
	for _, demo := range fixtures.Demos {
		all = append(all, scene{name: demo.Name, make: alone(func(steptest.Tester) *fixtures.Host { return demo.New() })})
	}
	return all
}

// deed is a request that makes a step change something in a scene.
type deed struct {
	scene
	step    string
	answers []string
	// start is the scene as made once. Each try gets a copy.
	start []*fixtures.Host
	// byDoctor deeds are done by "doctor --fix".
	byDoctor bool
}

// doctorsDeeds have the plans that only the doctor makes, since they change what a person has set.
func doctorsDeeds(t steptest.Tester) (all []deed) {
	add := func(step, name, mode string, spoil func(here, peer *fixtures.Host)) {
		hosts := addressedPair(mode)(t)
		spoil(hosts[0], hosts[1])
		all = append(all, deed{scene: scene{name: name}, step: step, start: hosts, byDoctor: true})
	}
	add("ip", "a stray route", "ib", func(here, _ *fixtures.Host) {
		here.IP("link set dev ibp17s0d1 up", "route add 10.9.0.2/32 dev ibp17s0d1")
	})
	add("ip", "two modes", "ib", func(_, peer *fixtures.Host) { peer.IP("link set dev ibp98s0 type ipoib mode connected") })
	add("ip", "two MTUs", "eth", func(_, peer *fixtures.Host) { peer.IP("link set dev enp98s0 mtu 9000") })
	add("ip", "two subnets", "ib", func(_, peer *fixtures.Host) {
		peer.IP("address del 10.9.0.2/24 dev ibp98s0", "address add 10.8.0.2/24 dev ibp98s0")
	})
	add("ip", "no source line", "ib", func(here, _ *fixtures.Host) {
		steptest.EditByHand(here, "/etc/network/interfaces", "source /etc/network/interfaces.d/*\n", "")
	})
	return all
}

// An address tells its version by a pointer, which a copy has to share.
func init() { clone.MarkAsScalar(reflect.TypeFor[netip.Addr]()) }

func copyOf(hosts []*fixtures.Host) []*fixtures.Host { return clone.Slowly(hosts).([]*fixtures.Host) }

func (d deed) String() string {
	return strings.NewReplacer("/", "-", " ", "_").Replace(fmt.Sprint(d.step, d.answers, " on ", d.name))
}

func (s scene) requestsFor(step steps.Description) [][]string {
	requests := [][]string{nil}
	owns := func(answer string) bool {
		return slices.ContainsFunc(step.Options, func(o steps.Option) bool { return strings.HasPrefix(answer, o.Name+"=") })
	}
	requests = append(requests, steps.Where(s.requests, func(answers []string) bool { return owns(answers[0]) })...)
	for _, option := range steps.Where(step.Options, func(steps.Option) bool { return s.varied }) {
		for _, value := range option.Values {
			requests = append(requests, []string{option.Name + "=" + value})
		}
	}
	return requests
}

// moments names what lies on each side of every gap between changes, by what is done and not by the values.
func moments(changes []exec.Op) []string {
	words := []string{"start"}
	for _, op := range changes {
		switch op := op.(type) {
		case exec.Command:
			words = append(words, op.Argv[0])
			if op.Argv[0] == "systemctl" {
				words[len(words)-1] += " " + op.Argv[1]
			}
		case exec.Netlink:
			words = append(words, string(op.Action))
		case exec.WriteFile:
			words = append(words, fmt.Sprint(path.Dir(op.Path), op.Before == nil))
		case exec.SetAttribute:
			words = append(words, path.Base(op.Path)+op.Value)
		default:
			words = append(words, fmt.Sprintf("%T", op))
		}
	}
	var gaps []string
	for i, word := range words[1:] {
		gaps = append(gaps, words[i]+", "+word)
	}
	return gaps
}

var foundDeeds = struct {
	sync.Mutex
	deeds map[string]deed
}{}

// deeds tries every step of the checklist in every scene, and keeps each request that has a moment of its own.
// So a new step is covered as soon as some demo host or scene gives it work.
func deeds(t *testing.T) map[string]deed {
	foundDeeds.Lock()
	defer foundDeeds.Unlock()
	if foundDeeds.deeds != nil {
		return foundDeeds.deeds
	}
	found, seen, working := map[string]deed{}, map[string]bool{}, map[string]bool{}
	for _, s := range scenes() {
		start := s.make(t)
		for _, step := range checklist.Steps() {
			for _, answers := range s.requestsFor(step.Describe()) {
				d, mishap := deed{scene: s, step: step.Describe().Name, answers: answers, start: start}, &fixtures.Mishap{}
				if d.set(t).act(mishap).Err != nil {
					continue
				}
				for _, moment := range moments(mishap.Changes()) {
					if key := fmt.Sprint(d.step, len(start), moment); !seen[key] {
						found[d.String()], seen[key], working[d.step] = d, true, true
					}
				}
			}
		}
	}
	for _, step := range checklist.Steps() {
		if name := step.Describe().Name; !working[name] {
			t.Fatalf("no scene gives the %s step any work; add a demo host or a scene that does", name)
		}
	}
	for _, d := range doctorsDeeds(t) {
		o := d.set(t).act(nil)
		o.Want(o.Changed, "the doctor to mend %s", d.name)
		found[d.String()] = d
	}
	foundDeeds.deeds = found
	return found
}

// loginAddress is where a user can log in over the first port; it is not valid where the port carries nothing.
func loginAddress(h *fixtures.Host) netip.Addr {
	if len(h.Cards) == 0 || !steptest.Near(h).Up || !steptest.Near(h).Active() || len(steptest.Near(h).Addresses) == 0 {
		return netip.Addr{}
	}
	return steptest.Near(h).Addresses[0].Addr()
}
