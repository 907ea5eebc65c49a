package cli_test

import (
	"path/filepath"
	"strings"
	"testing"

	"ibwizard/fixtures"
	"ibwizard/steps/steptest"
)

func TestACableIsInTheJSONTheDoctorAndARedactedReport(t *testing.T) {
	const want = `"maker": "Demo", "part": "DAC-FDR", "kind": "passive-copper", "length_m": 2, "infiniband_rating": "FDR"`
	for _, h := range []*fixtures.Host{fixtures.Healthy(), steptest.Modern(steptest.Ethernet())} {
		run(t, h, "doctor").says("DAC-FDR")
		file := filepath.Join(t.TempDir(), "report.tar.gz")
		run(t, h, "report", "--redact", file).exits(0)
		for _, r := range []result{run(t, h, "status", "--json"), run(t, fixtures.NewHost(), "status", "--json", "--from", file)} {
			r.out = strings.Join(strings.Fields(r.out), " ")
			r.says(want)
		}
	}
}
