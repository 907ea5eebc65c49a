package cli_test

import (
	"context"
	"encoding/json"
	"strings"
	"testing"

	"ibwizard/exec"
	"ibwizard/fixtures"
)

// contract has the fields that scripts may rely on. A name in brackets is a list, which is never null.
var contract = map[string]string{
	"":             "schema changed error [cards] [steps] [findings] [measurements]",
	"cards":        "host pci model psid firmware [ports]",
	"ports":        "id rdma_device netdev link_layer state physical_state rate_gbps",
	"steps":        "name status summary plan",
	"findings":     "code severity step host card port summary [evidence] fix",
	"measurements": "test time ok size_bytes from_host from to_host to gbps latency_us expected_gbps limited_by",
}

func checkFields(t testing.TB, kind string, object map[string]any) {
	t.Helper()
	for field := range strings.FieldsSeq(contract[kind]) {
		name := strings.Trim(field, "[]")
		value, present := object[name]
		items, isList := value.([]any)
		if !present || (name != field && !isList) {
			t.Errorf("%s: %s is %v, present: %t", kind, field, value, present)
		}
		for _, item := range items {
			if inner, ok := item.(map[string]any); ok {
				checkFields(t, name, inner)
			}
		}
	}
}

func (r result) keepsTheContract() result {
	r.t.Helper()
	var object map[string]any
	if err := json.Unmarshal([]byte(r.out), &object); err != nil || object["schema"] != 1.0 {
		r.t.Fatalf("not one document of schema 1: %v\n%s", err, r.out)
	}
	checkFields(r.t, "", object)
	return r
}

func TestEachCommandKeepsTheContractAndItsExitCode(t *testing.T) {
	t.Parallel()
	for line, exit := range map[string]int{
		"healthy status": 0, "healthy doctor": 0, "healthy run bandwidth --yes": 0, "healthy undo": 0,
		"stuck status": 1, "stuck doctor": 1, "stuck run detect --yes": 0, "stuck run 6 --dry-run": 0, "stuck doctor --fix --yes": 0,
		"stuck run bandwidth --yes": 1, "slow-cable status": 0, "slow-cable doctor": 0, "not-at-boot doctor": 0, "not-at-boot status": 1,
		"no-card status": 1, "no-card doctor": 1, "no-card apply --yes": 1, "no-card run opensm --yes": 1,
		"healthy apply --yes --image upgrade.bin": 3, "cable-out apply --yes --image upgrade.bin": 1,
		"healthy apply --yes --image upgrade.bin --reboot": 3,
	} {
		t.Run(line, func(t *testing.T) {
			t.Parallel()
			run(t, fixtures.NewHost(), strings.Fields("demo "+line+" --json")...).exits(exit).keepsTheContract()
		})
	}
}

func TestValuesAreSpelledAsTheContractSays(t *testing.T) {
	compact := func(r result) result {
		r.out = strings.Join(strings.Fields(r.out), " ")
		return r
	}
	compact(run(t, fixtures.Stuck(), "status", "--json")).says(
		`"changed": false, "error": null`, `"host": null, "pci": "0000:11:00.0", "model": "ConnectX-3 Pro", "psid": "HP_1380110017"`,
		`"link_layer": "InfiniBand", "state": "Initializing", "physical_state": "LinkUp", "rate_gbps": 56`,
		`"state": "Down", "physical_state": "Polling", "rate_gbps": null`, `"plan": null`,
		`"code": "sm-stopped", "severity": "error", "step": "opensm", "host": null, "card": "0000:11:00.0", "port": "0000:11:00.0/1"`)
	compact(run(t, fixtures.Healthy(), "run", "bandwidth", "--yes", "--json")).says(
		`"changed": false`, `"size_bytes": 1048576`, `"to": "0000:62:00.0/1"`,
		`"latency_us": null, "expected_gbps": 50.4, "limited_by": "pcie"`)
}

func TestErrorsAreJSONToo(t *testing.T) {
	for line, code := range map[string]string{
		"status --bogus --json": "bad-input", "--json stats": "bad-input", "run --json": "bad-input", "run nothing --json": "bad-input",
		"apply --json --link-type fc": "bad-input", "apply /no/such.yaml --json": "bad-input", "doctor --json --from /no/such": "bad-input",
		"run firmware --yes --json --image other-board.bin": "wrong-psid", "demo nowhere --json": "bad-input",
		"demo healthy -- status --peer far --json": "peer-unreachable",
	} {
		got := run(t, fixtures.Healthy(), strings.Fields(line)...).exits(2).keepsTheContract().document()
		if got.Error == nil || got.Error.Code != code || got.Changed {
			t.Errorf("%s: %+v, want %s and no change", line, got.Error, code)
		}
	}
}

// faulty panics on a change.
type faulty struct{ *fixtures.Host }

func (faulty) Apply(context.Context, exec.Op, exec.Sink) exec.Output { panic("oops") }

func TestPanicEndsWithADocumentAndExitOne(t *testing.T) {
	run(t, faulty{fixtures.Stuck()}, "run", "opensm", "--yes", "--json").exits(1).keepsTheContract().says("has a bug", "oops")
}
