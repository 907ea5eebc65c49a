package answers

import (
	"reflect"
	"strings"
	"testing"

	"ibwizard/exec"
	"ibwizard/steps"
)

var (
	typedPlace   = exec.Self{Home: "/home/alice", Dir: "/srv"}
	typedOptions = []steps.Option{
		{Name: "link-type", Argument: "MODE", PerPort: true,
			Parse: steps.OneOf(map[string][]string{"ib": {"infiniband", "1"}, "eth": {"ethernet", "2"}})},
		{Name: "address", Argument: "ADDRESS", PerPort: true},
		steps.Declare(steps.Option{Name: "mtu", Argument: "BYTES"}, steps.Number(68, 65520)).Option,
		{Name: "image", Argument: "FILE", Path: true, Transient: true},
		steps.NamedPorts.Option,
		steps.MayReboot.Option,
	}
)

func expectAnswers(t *testing.T, what string, sheet steps.Sheet, err error, want steps.Answers) {
	t.Helper()
	if got := sheet.Spelled(); err != nil || !reflect.DeepEqual(got, want) {
		t.Errorf("%s:\n got %q, %v\nwant %q", what, got, err, want)
	}
}

func TestFlagsAreCleanedAndRepeatsMerged(t *testing.T) {
	answers, err := Read(typedOptions, steps.Answers{
		"port": {"11:00.0/1， mlx4_0:2", "11:00.0/1"}, "link-type": {"IB", "1", "ib0=eth", "ib1=2"},
	}, typedPlace)
	expectAnswers(t, "flags", answers, err, steps.Answers{"port": {"11:00.0/1", "mlx4_0:2"}, "link-type": {"ib", "ib0=eth", "ib1=eth"}})
}

func TestFlagsThatContradictEachOtherAreRefused(t *testing.T) {
	for cause, raw := range map[string]steps.Answers{
		"--link-type: both ib and eth":         {"link-type": {"ib", "eth"}},
		"--link-type: both ib0=ib and ib0=eth": {"link-type": {"ib0=ib", "ib0 = 2"}},
		"--mtu: both 1500 and 2044":            {"mtu": {"1500", "2044"}},
		"--port: the value is empty":           {"port": {"ib0,,ib1"}},
	} {
		if _, err := Read(typedOptions, raw, typedPlace); err == nil || !strings.Contains(err.Error(), cause) {
			t.Errorf("got %v, want an error that says %q", err, cause)
		}
	}
}
