package cli_test

import (
	"encoding/json"
	"fmt"
	"os"
	osexec "os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	bundles "ibwizard/exec/bundle"
	"ibwizard/exec/exectest/check"
	"ibwizard/fixtures"
	"ibwizard/fixtures/switched"
)

// inFatTree is a host on leaf1, with a master on node001. Its peer is on leaf2.
func inFatTree() (*fixtures.Host, *switched.Fabric) {
	here, peer := fixtures.Pair("ib", "ib")
	fabric, port := switched.FatTree(2, 3, 10), here.Equip().Cards[0].Ports[0]
	peer.Equip()
	hostPort(fabric, 1).Manager = &switched.Manager{Priority: 5}
	port.PlugInto(fabric, fabric.Node("leaf1").Free())
	port.Far.PlugInto(fabric, fabric.Node("leaf2").Free())
	return here, fabric
}

func hostPort(f *switched.Fabric, number int) *switched.Port {
	return f.Node(fmt.Sprintf("node%03d HCA-1", number)).Ports[1]
}

// findsOnly holds the findings to a list, each given as "severity code: part, part".
func (r result) findsOnly(wanted ...string) result {
	r.t.Helper()
	found := r.document().Findings
	if len(found) != len(wanted) {
		r.t.Fatalf("found %q, want %q", found, wanted)
	}
	for i, f := range found {
		kind, parts, _ := strings.Cut(wanted[i], ": ")
		lacks := func(part string) bool { return !strings.Contains(f.Summary, part) }
		if f.Severity+" "+strings.TrimPrefix(f.Code, "fabric-") != kind || slices.ContainsFunc(strings.Split(parts, ", "), lacks) {
			r.t.Errorf("found %q, want %q", f, wanted[i])
		}
	}
	return r
}

func toHDR(f *switched.Fabric, ports int) {
	for _, node := range f.Nodes {
		if node.DeviceID = 0x101b; node.Switch {
			node.DeviceID = 0xd2f0
			for len(node.Ports) <= ports {
				node.Ports = append(node.Ports, &switched.Port{Node: node, Number: len(node.Ports)})
			}
		}
		for _, port := range node.Ports {
			port.Fastest, port.Speed = "HDR", "HDR"
		}
	}
}

type fabricCase struct {
	change func(*switched.Fabric)
	// walked is what a walk finds, and saved what its file shows.
	walked, saved []string
}

func both(change func(*switched.Fabric), findings ...string) fabricCase {
	return fabricCase{change, findings, findings}
}

func onlyWalked(change func(*switched.Fabric), findings ...string) fabricCase {
	return fabricCase{change, findings, nil}
}

var fabricCases = map[string]fabricCase{
	"sound":      both(func(*switched.Fabric) {}),
	"congestion": both(func(f *switched.Fabric) { hostPort(f, 4).Far.Waits = 1 << 30 }),
	"one lane":   both(func(f *switched.Fabric) { hostPort(f, 14).Run("FDR", 1) }, "warning link-slow: leaf2 port 4, node014 HCA-1 port 1, 1X"),
	"FDR10":      both(func(f *switched.Fabric) { f.Node("leaf3").Ports[36].Run("FDR10", 4) }, "warning link-slow: spine2 port 3, leaf3 port 36, FDR10"),
	"an older card": both(func(f *switched.Fabric) {
		old := hostPort(f, 5)
		old.Node.DeviceID, old.Fastest = 0x673c, "QDR"
		old.Run("QDR", 4)
	}),
	"an odd card at SDR": both(func(f *switched.Fabric) {
		hostPort(f, 5).Node.DeviceID = 0x1013
		hostPort(f, 5).Run("SDR", 4)
	}, "warning link-slow: node005, SDR"),
	"a rack of old cables": {func(f *switched.Fabric) {
		for host := 21; host <= 30; host++ {
			hostPort(f, host).Run("QDR", 4)
		}
	}, []string{"warning link-slow: 10 cables, QDR"}, []string{"info link-slow: 10 cables, leaf3 port 1, QDR"}},
	"most of a rack at SDR": both(func(f *switched.Fabric) {
		for host := 21; host <= 29; host++ {
			hostPort(f, host).Run("SDR", 4)
		}
	}, "warning link-slow: 9 cables, should at 56 Gb/s FDR"),
	"split ports": both(func(f *switched.Fabric) {
		toHDR(f, 81)
		hostPort(f, 2).Run("HDR", 2)
		f.Node("leaf1").Ports[36].Run("HDR", 2)
	}),
	"two lanes without a split": both(func(f *switched.Fabric) {
		toHDR(f, 41)
		hostPort(f, 2).Run("HDR", 2)
		f.Node("leaf3").Ports[36].Run("HDR", 2)
	}, "warning link-slow: leaf3 port 36, 2X", "info link-slow: node002, half the rate"),
	"an aggregation node": both(func(f *switched.Fabric) {
		sharp := f.AddAdapter("Mellanox Technologies Aggregation Node")
		switched.Connect(f.Node("leaf1").Free(), sharp.Ports[1])
		sharp.Ports[1].Run("SDR", 1)
	}),
	"rising errors": onlyWalked(func(f *switched.Fabric) { hostPort(f, 9).Errors, hostPort(f, 9).ErrorsPerSecond = 3, 2 },
		"warning link-errors: leaf1 port 9, node009 HCA-1 port 1, rising"),
	"a full counter": onlyWalked(func(f *switched.Fabric) { hostPort(f, 9).Far.Errors = 1 << 16 }, "warning link-errors: node009, more errors than"),
	"old errors":     onlyWalked(func(f *switched.Fabric) { hostPort(f, 9).Errors, hostPort(f, 8).Errors = 77, 2 }, "info old-errors: node009, 77"),
	"a shunned port": {
		func(f *switched.Fabric) { hostPort(f, 22).Shunned = true },
		[]string{"error port-unconfigured: leaf3 port 2, node022"}, []string{"error port-unconfigured: leaf3 port 2, node022"},
	},
	"a silent host": both(func(f *switched.Fabric) { hostPort(f, 22).Node.Silent = true }, "warning node-silent: leaf3 port 2, protected"),
	"twin cards": both(func(f *switched.Fabric) {
		hostPort(f, 22).Node.GUID, hostPort(f, 22).GUID = hostPort(f, 3).Node.GUID, hostPort(f, 3).GUID
	}, "error duplicate-guid: node003, node022"),
	"twin switches": both(func(f *switched.Fabric) {
		f.Node("leaf3").GUID, f.Node("leaf3").Ports[0].GUID = f.Node("leaf2").GUID, f.Node("leaf2").GUID
	}, "error duplicate-guid: leaf2, leaf3"),
	"no manager": {
		func(f *switched.Fabric) { hostPort(f, 1).Manager = nil }, []string{"error no-master: has no master"}, []string{"warning no-master: no port had an address"},
	},
	"a master that has gone": onlyWalked(func(f *switched.Fabric) {
		f.Sweep()
		hostPort(f, 1).Manager = nil
	}, "error no-master: has no master"),
	"a master that hangs": onlyWalked(func(f *switched.Fabric) {
		f.Sweep()
		hostPort(f, 1).Manager.Silent = true
	}, "error no-master: has no master"),
	"a protected master": {func(f *switched.Fabric) {
		f.Sweep()
		hostPort(f, 1).Node.Silent = true
	}, []string{"warning no-master: among those that did not answer", "warning node-silent: leaf1 port 1"}, []string{"warning node-silent: leaf1 port 1"}},
	"two masters": onlyWalked(func(f *switched.Fabric) { f.Node("spine2").Ports[0].Manager = &switched.Manager{} },
		"error two-masters: node001 HCA-1 port 1, spine2"),
}

func TestFabricFindsEachFaultAndNothingElse(t *testing.T) {
	for name, c := range fabricCases {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			host, fabric := inFatTree()
			c.change(fabric)
			saved, bundle := filepath.Join(t.TempDir(), "saved"), filepath.Join(t.TempDir(), "bundle")
			exit := func(findings []string) int {
				return min(1, strings.Count(strings.Join(findings, "\n"), "error "))
			}
			run(t, host, "fabric", "--json", "--save", saved).findsOnly(c.walked...).exits(exit(c.walked))
			run(t, host, "fabric", "--json", "--from", saved).findsOnly(c.saved...).exits(exit(c.saved))
			run(t, host, "report", bundle).exits(0)
			run(t, fixtures.Demos[0].New(), "fabric", "--json", "--from", bundle).findsOnly(c.walked...)
		})
	}
}

func TestErrorsThatStartFromZeroTakeAnInterval(t *testing.T) {
	host, fabric := inFatTree()
	hostPort(fabric, 9).ErrorsPerSecond = 1
	run(t, host, "fabric", "--json", "--interval", "30").findsOnly("warning link-errors: node009").says("rose by 30 in 30s")
}

func TestCompareSaysWhatChanged(t *testing.T) {
	replug := func(port, socket *switched.Port) {
		port.Pull()
		switched.Connect(port, socket)
	}
	for name, c := range map[string]fabricCase{
		"a new name": both(func(f *switched.Fabric) { hostPort(f, 7).Node.Name = "renamed" }),
		"host gone":  both(func(f *switched.Fabric) { hostPort(f, 7).Pull() }, "warning gone: node007, leaf1 port 7"),
		"host new": both(func(f *switched.Fabric) { switched.Connect(f.AddAdapter("fresh").Ports[1], f.Node("leaf3").Ports[20]) },
			"info new: fresh, leaf3 port 20"),
		"host moved": both(func(f *switched.Fabric) { replug(hostPort(f, 7), f.Node("leaf3").Ports[20]) },
			"info moved: node007, from leaf1 port 7 to leaf3 port 20"),
		"hosts swapped": both(func(f *switched.Fabric) {
			a, b := hostPort(f, 7).Far, hostPort(f, 17).Far
			hostPort(f, 17).Pull()
			replug(hostPort(f, 7), b)
			switched.Connect(hostPort(f, 17), a)
		}, "info moved: node007, to leaf2 port 7", "info moved: node017, to leaf1 port 7"),
		"the card's other port": both(func(f *switched.Fabric) { replug(hostPort(f, 7).Far, hostPort(f, 7).Node.Ports[2]) },
			"info moved: leaf1 port 7, to node007 HCA-1 port 2"),
		"uplink gone":  both(func(f *switched.Fabric) { f.Node("leaf3").Ports[36].Pull() }, "warning gone: leaf3 port 36, spine2 port 3"),
		"uplink new":   both(func(f *switched.Fabric) { switched.Connect(f.Node("leaf3").Ports[30], f.Node("spine1").Ports[9]) }, "info new: leaf3 port 30"),
		"uplink moved": both(func(f *switched.Fabric) { replug(f.Node("leaf3").Ports[36], f.Node("spine2").Ports[9]) }, "info moved: to spine2 port 9"),
		"switch gone": both(func(f *switched.Fabric) {
			f.Node("leaf3").Ports[35].Pull()
			f.Node("leaf3").Ports[36].Pull()
		}, "warning gone: leaf3"),
		"slowed": both(func(f *switched.Fabric) { hostPort(f, 7).Run("DDR", 4) },
			"warning slowed: node007, from 56 Gb/s FDR to 20 Gb/s DDR"),
		"many gone": both(func(f *switched.Fabric) {
			for host := 11; host <= 20; host++ {
				hostPort(f, host).Pull()
			}
		}, "warning gone: 10 nodes"),
		"silent, not gone": both(func(f *switched.Fabric) { hostPort(f, 7).Node.Silent = true }, "warning node-silent: leaf1 port 7"),
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			host, fabric := inFatTree()
			saved := filepath.Join(t.TempDir(), "saved")
			run(t, host, "fabric", "--save", saved).exits(0)
			c.change(fabric)
			fabric.Sweep()
			run(t, host, "fabric", "--json", "--compare", saved, "--save", saved).exits(0).findsOnly(c.walked...)
			run(t, host, "fabric", "--compare", saved).says("No node or cable came, went, moved or slowed.")
		})
	}
}

func TestFabricDocumentHasEachCableOnce(t *testing.T) {
	var d struct {
		Simulated bool
		Fabric    map[string][]map[string]any
	}
	check.Must(t, json.Unmarshal([]byte(run(t, nil, "demo", "switched", "--", "fabric", "--json").exits(0).out), &d))
	nodes, cables, managers := d.Fabric["nodes"], d.Fabric["cables"], d.Fabric["managers"]
	if !d.Simulated || len(nodes) != 56 || len(cables) != 58 || len(managers) != 2 {
		t.Fatalf("%d nodes, %d cables and %d managers", len(nodes), len(cables), len(managers))
	}
	for got, want := range map[string]string{
		fmt.Sprint(nodes[1]):    "map[guid:0x0002c90300c00200 kind:switch lid:5 name:leaf1]",
		fmt.Sprint(cables[0]):   "map[from:0x0002c90300c00200 from_port:1 rate_gbps:56 to:0x0002c90300c00300 to_port:1]",
		fmt.Sprint(managers[0]): "map[guid:0x0002c90300c00000 lid:1 name:spine1 port:0 priority:14 state:master]",
	} {
		if got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}

func TestFabricNamesComeFromTheMapAndStayText(t *testing.T) {
	host, fabric := inFatTree()
	hostPort(fabric, 2).Node.Name = "a\"];\\N <b>&lt;\x1b[31m"
	hostPort(fabric, 3).Node.Name, hostPort(fabric, 4).Node.Name = "MT4099", "MT4099"
	host.Write("/etc/rdma/ib-node-name-map", fmt.Sprintf("# Smith's rack\n%#x \"机房一\"\n", fabric.Node("leaf1").GUID))
	plain := run(t, host, "fabric").exits(0).says("机房一 port 35", "[this host]", "[master]", "MT4099 (0x0002c90300c00500) port 1")
	run(t, host, "run", "linktype", "--dry-run").says("机房一")
	run(t, nil, "demo", "switched", "--", "fabric", "--peer", "peer").says("[peer]")
	other := filepath.Join(t.TempDir(), "names")
	check.Must(t, os.WriteFile(other, fmt.Appendf(nil, "%#x \"top of rack\"\n", fabric.Node("leaf1").GUID), 0o644))
	run(t, host, "fabric", "--node-name-map", other).says("top of rack port 35")

	bundle := filepath.Join(t.TempDir(), "bundle")
	run(t, host, "report", "--redact", bundle).exits(0)
	redacted := run(t, host, "fabric", "--from", bundle).exits(0).says("5 switches, 32 adapters, 38 cables")
	packed, err := osexec.Command("tar", "-xzOf", bundle).Output()
	check.Must(t, err)
	for _, secret := range []string{"机房", "Smith", "node007", "leaf2", "c00200"} {
		if strings.Contains(redacted.out+string(packed), secret) {
			t.Errorf("the redacted bundle has %q", secret)
		}
	}
	if strings.Contains(plain.out, "\x1b") || !strings.Contains(string(packed), "switchguid=") {
		t.Error("an escape got through, or the bundle has no topology file")
	}

	if _, err := osexec.LookPath("dot"); err != nil {
		t.Skip(err)
	}
	dot := osexec.Command("dot", "-Tsvg")
	dot.Stdin = strings.NewReader(run(t, host, "fabric", "--dot").exits(0).out)
	drawn, err := dot.Output()
	if svg := string(drawn); err != nil || strings.Count(svg, `class="edge"`) != 38 || !strings.Contains(svg, `a&quot;];\N &lt;b&gt;&amp;lt;`) {
		t.Errorf("%v:\n%.2000s", err, svg)
	}
}

func TestARedactedVerdictNamesNoSwitch(t *testing.T) {
	host, fabric := inFatTree()
	fabric.Node("leaf2").Ports[35].Run("FDR", 1)
	run(t, host, "run", "bandwidth", "--yes", "--connect", "192.0.2.9").says(`of "leaf2"`)
	bundle := filepath.Join(t.TempDir(), "bundle")
	run(t, host, "report", "--redact", bundle).exits(0)
	file, err := os.Open(bundle)
	check.Must(t, err)
	defer file.Close()
	recorded, err := bundles.Read(file)
	check.Must(t, err)
	var verdicts string
	for _, reading := range recorded.Hosts[0].Reads {
		if strings.HasSuffix(reading.Request.Subject, "measurements.json") {
			verdicts += string(reading.Response.Data)
		}
	}
	if !strings.Contains(verdicts, "slowest cable") || strings.Contains(verdicts, "leaf2") || strings.Contains(verdicts, "c00000") {
		t.Errorf("the bundle has:\n%s", verdicts)
	}
}

func TestFabricRefusals(t *testing.T) {
	host, _ := inFatTree()
	dir := t.TempDir()
	notes, large := filepath.Join(dir, "notes"), filepath.Join(dir, "large")
	check.Must(t, os.WriteFile(notes, []byte("my notes\n"), 0o644))
	check.Must(t, os.WriteFile(large, nil, 0o644))
	check.Must(t, os.Truncate(large, 200<<20))
	for line, want := range map[string]string{
		"--save " + notes:            "is no saved fabric",
		"--save " + dir:              "is no saved fabric",
		"--from " + notes:            "holds no node",
		"--from " + large:            "limit of 128",
		"--from /dev/zero":           "limit of 128",
		"--from=":                    "give a file's name",
		"--compare " + dir + "/gone": "no such file",
		"--node-name-map " + notes:   "line 1 is not",
		"--dot --json":               "choose one",
		"--from - --peer peer":       "neither",
		"--from - --compare -":       "only one",
		"--port 99:00.0/1":           "99:00.0",
	} {
		run(t, host, append([]string{"fabric"}, strings.Fields(line)...)...).exits(2).says(want)
	}
	piped := run(t, host, "fabric", "--save", "-").exits(0).out
	typing(t, host, piped, "fabric", "--from", "-").exits(0).says("5 switches", "file made here")

	check.Must(t, os.WriteFile(notes, []byte(piped), 0o644))
	typing(t, host, piped[:strings.Index(piped, "caguid")], "fabric", "--from", "-", "--save", notes).exits(2).says("not seen whole")
	typing(t, host, strings.ReplaceAll(piped, " 4xFDR", ""), "fabric", "--from", "-").says("no rate for 38 cables", "not everything could be read")

	host.UID = 1000
	run(t, host, "fabric").exits(2).says("sudo")
	ethernet, _ := fixtures.Pair("eth", "eth")
	run(t, ethernet.Equip(), "fabric").exits(1).says("no InfiniBand port has a link")
}
