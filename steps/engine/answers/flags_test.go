package answers

import (
	"reflect"
	"strings"
	"testing"

	"ibwizard/probe"
	"ibwizard/steps"
)

func expectAnswers(t *testing.T, what string, got steps.Answers, err error, want steps.Answers) {
	t.Helper()
	if err != nil || !reflect.DeepEqual(got, want) {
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

func TestAnswerBelongsToOnePortOnOneHost(t *testing.T) {
	answers := steps.Answers{"link-type": {"0000:11:00.0/1=eth", "ib", "far:0000:11:00.0/2=ib"}}
	for port, want := range map[probe.PortID]string{
		{PCI: "0000:11:00.0", Number: 1}: "eth", {PCI: "0000:11:00.0", Number: 2}: "",
		{Host: "far", PCI: "0000:11:00.0", Number: 1}: "", {Host: "far", PCI: "0000:11:00.0", Number: 2}: "ib",
	} {
		if got, _ := answers.Own(port, "link-type"); got != want {
			t.Errorf("%s: got %q, want %q", port.Qualified(), got, want)
		}
	}
	if got := answers.Bare("link-type"); got != "ib" {
		t.Errorf("for the other ports: got %q, want ib", got)
	}
}

func TestFlagsWinOverTheFile(t *testing.T) {
	merged := steps.Answers{"mtu": {"2044"}}.Over(steps.Answers{"mtu": {"1500"}, "port": {"ib0"}})
	expectAnswers(t, "merged", merged, nil, steps.Answers{"mtu": {"2044"}, "port": {"ib0"}})
}

func TestImagesConsentsAndOpenQuestionsAreNeverStored(t *testing.T) {
	answers := steps.Answers{"image": {"/fw.bin"}, "reboot": {"true"}, "mtu": {""}, "address": {"ib0=", "ib1=10.0.0.1/24"}}
	expectAnswers(t, "stored", answers.Lasting(typedOptions), nil, steps.Answers{"address": {"ib1=10.0.0.1/24"}})
}
