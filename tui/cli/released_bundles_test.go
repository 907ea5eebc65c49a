package cli_test

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"ibwizard/fixtures"
)

const released = "../../fixtures/testdata/released/2f9e5c0"

func decodeFile(t *testing.T, file string, into any) {
	t.Helper()
	data, err := os.ReadFile(file)
	if err == nil {
		err = json.Unmarshal(data, into)
	}
	if err != nil {
		t.Fatal(err)
	}
}

// firstDifference compares decoded JSON. Fields that only got has are additions, which every release may make.
func firstDifference(at string, got, want any) string {
	switch want := want.(type) {
	case map[string]any:
		fields, _ := got.(map[string]any)
		for name, value := range want {
			if difference := firstDifference(at+"."+name, fields[name], value); difference != "" {
				return difference
			}
		}
		return ""
	case []any:
		if items, _ := got.([]any); len(items) == len(want) {
			for i := range want {
				if difference := firstDifference(fmt.Sprintf("%s[%d]", at, i), items[i], want[i]); difference != "" {
					return difference
				}
			}
			return ""
		}
	default:
		if got == want {
			return ""
		}
	}
	return fmt.Sprintf("%s is %v, want %v", at, got, want)
}

// verdict is what a release said about a bundle.
type verdict struct {
	Exit                                 int
	Cards, Steps, Findings, Measurements []any
}

func (r result) agreesWith(want verdict) {
	r.t.Helper()
	var got verdict
	if err := json.Unmarshal([]byte(r.exits(want.Exit).out), &got); err != nil {
		r.t.Fatal(err)
	}
	// A later release may have more steps and more to remark, but no more faults.
	withoutAdded := func(items, old []any, mayBeAdded func(map[string]any) bool) []any {
		return slices.DeleteFunc(items, func(item any) bool {
			isOld := slices.ContainsFunc(old, func(o any) bool { return firstDifference("", item, o) == "" })
			return !isOld && mayBeAdded(item.(map[string]any))
		})
	}
	got.Steps = withoutAdded(got.Steps, want.Steps, func(map[string]any) bool { return true })
	got.Findings = withoutAdded(got.Findings, want.Findings, func(f map[string]any) bool { return f["severity"] == "info" })
	for _, difference := range []string{
		firstDifference("cards", got.Cards, want.Cards),
		firstDifference("steps", got.Steps, want.Steps),
		firstDifference("findings", got.Findings, want.Findings),
		firstDifference("measurements", got.Measurements, want.Measurements),
	} {
		if difference != "" {
			r.t.Error(difference)
		}
	}
}

func eachReleasedBundle(t *testing.T, test func(t *testing.T, bundle, command string, want verdict)) {
	t.Parallel()
	folder, _ := filepath.Abs(released)
	bundles, _ := filepath.Glob(folder + "/bundles/*.tar.gz")
	if len(bundles) == 0 {
		t.Fatal("the released bundles are gone")
	}
	for _, bundle := range bundles {
		var verdicts map[string]verdict
		decodeFile(t, strings.TrimSuffix(bundle, ".tar.gz")+".json", &verdicts)
		for command, want := range verdicts {
			t.Run(filepath.Base(bundle)+"/"+command, func(t *testing.T) { test(t, bundle, command, want) })
		}
	}
}

func TestReleasedBundlesGiveTheSameCardsAndFaults(t *testing.T) {
	eachReleasedBundle(t, func(t *testing.T, bundle, command string, want verdict) {
		run(t, fixtures.NewHost(), command, "--json", "--from", bundle).agreesWith(want)
	})
}
