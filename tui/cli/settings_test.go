package cli_test

import (
	"strings"
	"testing"

	"ibwizard/fixtures"
)

func TestStoredSettingsAreListedOnlyByTheFirmwareStep(t *testing.T) {
	compact := func(words ...string) result {
		r := run(t, fixtures.Fresh().Equip(), words...)
		r.out = strings.Join(strings.Fields(r.out), " ")
		return r
	}
	compact("run", "firmware", "--yes", "--plain").exits(0).says("from what it runs: LINK_TYPE_P1: ETH(2), default IB(1)", "NUM_OF_VFS: 8")
	compact("run", "firmware", "--yes", "--json").exits(0).says(
		`"settings": [ { "name": "LINK_TYPE_P1", "default": "IB(1)", "current": null, "next_boot": "ETH(2)", "changed": true }`)
	compact("status", "--json").says(`"settings": null`)
}
