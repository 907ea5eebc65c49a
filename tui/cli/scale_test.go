package cli_test

import (
	"bytes"
	"context"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"sync/atomic"
	"syscall"
	"testing"
	"time"

	"ibwizard/exec"
	"ibwizard/exec/bundle"
	"ibwizard/exec/local"
	"ibwizard/fixtures"
	"ibwizard/probe"
	"ibwizard/steps/checklist"
	"ibwizard/tui/cli"
)

const manyCards = 16

// largeTree writes the sysfs of 16 ConnectX-6 cards, which share some virtual functions.
func largeTree(t testing.TB, virtualFunctions int) string {
	root := t.TempDir()
	place := func(name string, create func(file string) error) {
		file := filepath.Join(root, name)
		if err := os.MkdirAll(filepath.Dir(file), 0o755); err != nil {
			t.Fatal(err)
		}
		if err := create(file); err != nil {
			t.Fatal(err)
		}
	}
	link := func(name, target string) { place(name, func(file string) error { return os.Symlink(target, file) }) }
	write := func(name, value string) {
		place(name, func(file string) error { return os.WriteFile(file, []byte(value+"\n"), 0o644) })
	}
	// All devices show one port folder, since making files is most of this test's time.
	for name, value := range map[string]string{
		"state": "4: ACTIVE", "phys_state": "5: LinkUp", "link_layer": "InfiniBand", "rate": "200 Gb/sec (4X HDR)",
	} {
		write("sys/devices/ports/1/"+name, value)
	}
	traffic := []string{"port_xmit_data", "port_rcv_data", "port_xmit_packets", "port_rcv_packets"}
	for _, name := range slices.Concat(traffic, probe.ErrorCounters, probe.DropCounters) {
		write("sys/devices/ports/1/counters/"+name, "0")
	}
	function := func(card, number int, id string) (address, dir string) {
		address = fmt.Sprintf("0000:%02x:%02x.%d", 0x10+card, number/8, number%8)
		device := fmt.Sprintf("mlx5_%d", card+manyCards*number)
		dir = "sys/devices/pci0000:00/" + address
		write(dir+"/vendor", "0x15b3")
		write(dir+"/device", id)
		link(dir+"/infiniband/"+device+"/ports", "../../../../ports")
		link(dir+"/driver", "../../../bus/pci/drivers/mlx5_core")
		link(dir+"/infiniband/"+device+"/device", "../../../"+address)
		link("sys/bus/pci/devices/"+address, "../../../../"+dir)
		link("sys/class/infiniband/"+device, "../../../"+dir+"/infiniband/"+device)
		return address, dir
	}
	for card := range manyCards {
		parent, parentDir := function(card, 0, "0x101b")
		for n := range virtualFunctions / manyCards {
			address, dir := function(card, n+2, "0x101c")
			link(dir+"/physfn", "../"+parent)
			link(fmt.Sprintf("%s/virtfn%d", parentDir, n), "../"+address)
		}
	}
	return root
}

type counting struct {
	exec.Machine
	reads atomic.Int64
}

func (c *counting) Read(ctx context.Context, request exec.Request) exec.Response {
	c.reads.Add(1)
	return c.Machine.Read(ctx, request)
}

func TestVirtualFunctionsAreFoldedAndCostAFewReadsEach(t *testing.T) {
	t.Parallel()
	reads := func(virtualFunctions int) int {
		folder, err := bundle.OpenFolder(largeTree(t, virtualFunctions))
		if err != nil {
			t.Fatal(err)
		}
		machine := &counting{Machine: folder}
		got := run(t, machine, "status", "--json").exits(0).document()
		if len(got.Cards) != manyCards || got.Cards[0].VirtualFunctions != virtualFunctions/manyCards ||
			got.Cards[0].Ports[0].State != "Active" {
			t.Fatalf("%+v", got.Cards)
		}
		return int(machine.reads.Load())
	}
	const readsEach = 3
	if none, many := reads(0), reads(1024); many-none > readsEach*1024 {
		t.Errorf("%d reads without virtual functions, and %d with 1,024", none, many)
	}
}

// MiB-from-OS is the most that the process has held so far, so it counts the smaller trees' runs too.
func BenchmarkStatusFromALargeTree(b *testing.B) {
	for _, virtualFunctions := range []int{96, 1024} {
		b.Run(fmt.Sprint(virtualFunctions, "-functions"), func(b *testing.B) {
			root, host := largeTree(b, virtualFunctions), fixtures.NewHost()
			b.ReportAllocs()
			for b.Loop() {
				run(b, host, "status", "--from", root).exits(0)
			}
			var memory runtime.MemStats
			runtime.ReadMemStats(&memory)
			b.ReportMetric(float64(memory.Sys)/(1<<20), "MiB-from-OS")
		})
	}
}

// rooted is this machine's own way of reading, with /sys in a folder.
type rooted struct {
	local.Machine
	root string
}

func (r *rooted) Read(ctx context.Context, request exec.Request) exec.Response {
	if strings.HasPrefix(request.Subject, "/sys") {
		request.Subject = r.root + request.Subject
	}
	response := r.Machine.Read(ctx, request)
	if request.Kind == exec.ReadRealPath {
		response.Data = bytes.TrimPrefix(response.Data, []byte(r.root))
	}
	return response
}

// BenchmarkWatchOfSixteenPorts gives the share of one core that the screen of `watch` takes. A driver's own time is not in it.
func BenchmarkWatchOfSixteenPorts(b *testing.B) {
	used := func() time.Duration {
		var usage syscall.Rusage
		_ = syscall.Getrusage(syscall.RUSAGE_SELF, &usage)
		return time.Duration(usage.Utime.Nano() + usage.Stime.Nano())
	}
	keyboard, typist, _ := os.Pipe()
	defer typist.Close()
	var screen strings.Builder
	app := &cli.App{
		Steps: checklist.Steps(), Machine: &rooted{root: largeTree(b, 0)}, Terminal: true,
		In: keyboard, Out: &screen, Err: os.Stderr, Getenv: func(string) string { return "" },
	}
	before := used()
	for b.Loop() {
		if exit := app.Run(b.Context(), []string{"watch", "--duration", "20"}); exit != 0 || !strings.Contains(screen.String(), "0.00 Gb/s") {
			b.Fatalf("exit %d, after %q", exit, screen.String())
		}
	}
	b.ReportMetric(100*(used()-before).Seconds()/b.Elapsed().Seconds(), "%-of-a-core")
}
