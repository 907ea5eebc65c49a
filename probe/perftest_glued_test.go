package probe

import (
	"testing"

	"ibwizard/exec/exectest/check"
)

func TestRowSurvivesAMessageGluedToIt(t *testing.T) {
	const row = " 2048       1000             0.00               42.50\t\t     2.744775received UMAD with an error: 0x200\n"
	check.Equal(t, "samples", ParsePerftest(row), []Sample{{Bytes: 2048, Gbps: 42.5}})
}
