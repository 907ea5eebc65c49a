package cli_test

import (
	"os"
	"path/filepath"
	"testing"

	"ibwizard/exec"
	"ibwizard/exec/local"
	"ibwizard/fixtures"
)

func TestHostsFromPublicReportsGetTheirAnswers(t *testing.T) {
	for name, want := range map[string]struct {
		cards, ports int
		fault, says  string
	}{
		"ipoib-join-fails":       {1, 1, "no-carrier", "partition 0x7fff"},
		"bond-member-down":       {1, 1, "bond-member-down", "ens1f1np1"},
		"roce-packet-loss":       {1, 1, "", "flow control"},
		"nvlink-bridge":          {2, 1, "", "fabric manager"},
		"one-port-two-pci-paths": {1, 4, "", "0002:01:00.0/1"},
		"xdr-smi-device":         {1, 1, "", "800 Gb/s"},
		"bluefield-late-arm":     {1, 2, "driver-failed", "binds the driver again"},
		"fec-mismatch":           {1, 1, "no-link", "FEC"},
	} {
		t.Run(name, func(t *testing.T) {
			archive, _ := filepath.Abs("../../../shared/field/hosts/" + name + ".tar.gz")
			if _, err := os.Stat(archive); err != nil {
				t.Skip("the tree is not here")
			}
			dir := filepath.Join(t.TempDir(), "tree")
			if err := new(local.Machine).Apply(t.Context(), exec.Unpack{Archive: archive, To: dir}, exec.Discard).Failed(); err != nil {
				t.Fatal(err)
			}
			run(t, fixtures.NewHost(), "doctor", "--from", filepath.Join(dir, name)).says(want.says)
			got := run(t, fixtures.NewHost(), "doctor", "--json", "--from", filepath.Join(dir, name)).document()
			ports, faults := 0, ""
			for _, card := range got.Cards {
				ports += len(card.Ports)
			}
			for _, fault := range got.faults() {
				faults += fault.Code
			}
			if len(got.Cards) != want.cards || ports != want.ports || faults != want.fault {
				t.Errorf("%d cards, %d ports and the faults %q; want %+v", len(got.Cards), ports, faults, want)
			}
		})
	}
}
