package cli_test

import (
	"encoding/json"
	"path/filepath"
	"testing"

	"ibwizard/fixtures"
	"ibwizard/steps/steptest"
)

func TestUseListsPrintsAndRefuses(t *testing.T) {
	here, _ := steptest.AddressedPair(t, "ib")
	here.UID = 1000
	run(t, here, "use").exits(0).says("It can work here.", "Proxmox VE does not run on this host.", "`ibwizard use nfs`")
	t.Log(run(t, here, "use", "nvme").exits(0).says("nvme connect -t rdma -a 10.9.0.1").out)
	run(t, here, "use", "nccl").exits(1).says("# There is no NVIDIA GPU")
	run(t, here, "use", "nfs", "--port", "11:00.0/2").exits(1).says("has no link", "doctor --port 0000:11:00.0/2")
	run(t, here, "use", "nvem").exits(2).says("did you mean nvme?")
	run(t, here, "use", "nfs", "nvme").exits(2)
	run(t, fixtures.NewHost(), "use", "nfs").exits(1).says("No ConnectX port")
}

func TestUsePrintsOneDocument(t *testing.T) {
	here, _ := steptest.AddressedPair(t, "eth")
	var document struct {
		Recipes []struct {
			Topic     string
			Works     bool
			Obstacles []struct{ Reason, Fix string }
			Parts     []struct {
				Far   bool
				Lines []string
			}
		}
	}
	r := run(t, here, "use", "--json").exits(0)
	if err := json.Unmarshal([]byte(r.out), &document); err != nil || len(document.Recipes) != 6 {
		t.Fatalf("%v:\n%s", err, r.out)
	}
	nfs, nccl := document.Recipes[0], document.Recipes[5]
	if !nfs.Works || nfs.Parts[0].Far || !nfs.Parts[1].Far || len(nfs.Parts[1].Lines) == 0 || nccl.Works || nccl.Obstacles[0].Fix == "" {
		t.Errorf("got:\n%s", r.out)
	}
}

func TestABundleGivesTheRecipesOfItsHost(t *testing.T) {
	here, _ := steptest.AddressedPair(t, "ib")
	here.Reply("^modinfo -n ib_isert", 1, "not found")
	file := filepath.Join(t.TempDir(), "bundle.tar.gz")
	run(t, here, "report", file).exits(0)
	for _, topic := range []string{"nfs", "nvme", "iser", "proxmox", "mpi", "nccl"} {
		live := run(t, here, "use", topic)
		if replayed := run(t, fixtures.NewHost(), "use", topic, "--from", file).exits(live.exit); replayed.out != live.out {
			t.Errorf("the host gives\n%s\nand its bundle\n%s", live.out, replayed.out)
		}
	}
}
