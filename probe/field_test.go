package probe

import (
	"os"
	"path"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"ibwizard/exec"
	"ibwizard/exec/bundle"
	"ibwizard/exec/exectest/check"
	"ibwizard/exec/local"
)

// fieldDir holds other people's captures, which are not part of the repository.
const fieldDir = "../../shared/field"

// capture is one tool's output, with the facts that the index says a parser must get from it.
type capture struct {
	*testing.T
	name, text string
	facts      map[string]string
	checked    bool
}

// fact is the first word of a fact; what follows it is a remark.
func (c *capture) fact(key string) string {
	word, _, _ := strings.Cut(c.facts[key], " ")
	return word
}

func (c *capture) expect(what string, got, want any) {
	c.Helper()
	c.checked = true
	check.Equal(c, what, got, want)
}

// is compares with a fact, where the index gives it.
func (c *capture) is(key, got string) {
	c.Helper()
	if c.facts[key] != "" {
		c.expect(key, got, c.fact(key))
	}
}

func (c *capture) about(key string, got float64) {
	c.Helper()
	if want, err := strconv.ParseFloat(c.fact(key), 64); err == nil {
		c.checked = true
		near(c.T, key, got, want)
	}
}

func (c *capture) output() exec.Output { return exec.Output{Text: c.text} }

// outOfScope maps patterns of file names to the reason why nothing parses them.
var outOfScope = map[string]string{
	"ibdev2netdev/*": "read from sysfs", "ibstat/*": "read from sysfs", "ibstatus/*": "read from sysfs",
	"ibv_devinfo/*": "read from sysfs", "lspci/*": "read from sysfs", "rdma/*": "read from sysfs",
	"ibdiags/*": "asked through umad", "iblinkinfo/*": "asked through umad", "sminfo/*": "asked through umad",
	"mlxfwmanager/*":    "the tool is never run",
	"mlxfwreset/level*": "the next probe judges a reset",
	"mst/start-*":       "the nodes under /dev/mst tell whether it worked",
	"mst/status-v-*":    "only the plain status is asked for",
}

func TestFieldOutputs(t *testing.T) {
	index, err := os.ReadFile(fieldDir + "/outputs/INDEX.tsv")
	if err != nil {
		t.Skip("no field captures:", err)
	}
	facts := map[string]map[string]string{}
	for line := range strings.Lines(string(index)) {
		columns := strings.Split(strings.TrimSpace(line), "\t")
		facts[columns[0]] = map[string]string{}
		for fact := range strings.SplitSeq(columns[len(columns)-1], "; ") {
			key, value, _ := strings.Cut(fact, "=")
			facts[columns[0]][key] = value
		}
	}
	files, err := filepath.Glob(fieldDir + "/outputs/*/*")
	check.Must(t, err)
	for _, file := range files {
		name := strings.TrimPrefix(file, fieldDir+"/outputs/")
		t.Run(name, func(t *testing.T) {
			for pattern, reason := range outOfScope {
				if match, _ := path.Match(pattern, name); match {
					t.Skip(reason)
				}
			}
			text, err := os.ReadFile(file)
			check.Must(t, err)
			c := &capture{T: t, name: strings.TrimSuffix(path.Base(name), ".txt"), text: string(text), facts: facts[name]}
			if check := fieldChecks[path.Dir(name)]; check != nil {
				check(c)
			}
			if !c.checked {
				t.Error("it is neither checked nor listed as out of scope")
			}
		})
	}
}

func openFieldTree(t *testing.T, name string) *Host {
	archive := fieldDir + "/sysfs/" + name + ".tar.gz"
	if _, err := os.Stat(archive); err != nil {
		t.Skip("no field captures:", err)
	}
	dir := filepath.Join(t.TempDir(), "tree")
	check.Must(t, new(local.Machine).Apply(t.Context(), exec.Unpack{Archive: archive, To: dir}, exec.Discard).Failed())
	folder, err := bundle.OpenFolder(filepath.Join(dir, name))
	check.Must(t, err)
	return NewHost(exec.NewView(t.Context(), folder))
}

func TestFieldTreeOfARealCard(t *testing.T) {
	host := openFieldTree(t, "hwloc-cx3-fdr")
	check.Equal(t, "cards", summary(host), []string{"0000:82:00.0 ConnectX-3: 82:00.0/1#1=ib0"})
	card, port := host.Cards()[0], host.Ports()[0]
	check.Equal(t, "firmware", []any{card.PSID, card.Firmware}, []any{"DEL0A30000019", Version("2.11.500")})
	check.Equal(t, "port", []any{port.State, port.Rate, port.IPoIBMode(), port.CanConnect()},
		[]any{Active, RateOf("FDR", 4), "connected", true})
	check.Equal(t, "faults in what was not captured",
		[]bool{card.Functions[0].Unbound, host.UmadMissing(), host.ModuleMissing("mlx4_ib"), card.PCIe().Limited()}, make([]bool, 4))
}

func TestFieldTreesWithoutPCI(t *testing.T) {
	const connectX3 = "mlx4_0 ConnectX-3: mlx4_0/1#1 mlx4_0/2#2"
	for name, want := range map[string]struct{ cards, foreign []string }{
		"node_exporter": {[]string{connectX3}, []string{"i40iw0"}},
		"procfs":        {[]string{connectX3, "mlx5_0 ConnectX virtual function: mlx5_0/1#1"}, []string{"hfi1_0"}},
	} {
		host := openFieldTree(t, name)
		check.Equal(t, name, summary(host), want.cards)
		check.Equal(t, name+" foreign", host.Inventory().Foreign, want.foreign)
		check.Equal(t, name+" complete", host.Inventory().Complete, false)
		for _, port := range host.Ports() {
			check.Equal(t, port.Label()+" linked, flashable", []bool{port.Linked(), port.Card.Flashable()}, []bool{true, false})
		}
	}
}
