package cli_test

import (
	"context"
	"errors"
	"path"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"ibwizard/exec"
	"ibwizard/probe/replay"
)

// laterProbes stands for a release that learns the same facts by other requests.
type laterProbes struct{ exec.Machine }

var inFunction = regexp.MustCompile(`^/sys/bus/pci/devices/[^/]+/(infiniband|infiniband_mad|net)/([^/]+)`)

func (m laterProbes) Read(ctx context.Context, request exec.Request) exec.Response {
	request.Subject = m.otherPath(ctx, request.Subject)
	switch request.Kind {
	case exec.ReadFile:
		info := m.Machine.Read(ctx, exec.Request{Kind: exec.ReadInfo, Subject: request.Subject})
		if info.Err != nil && exec.Missing(info.Err) {
			return info
		}
		request.Kind = exec.ReadTail
	case exec.ReadTail:
		request.Limit *= 2
	case exec.ReadMatches:
		request.Pattern = "(?i)" + request.Pattern
	case exec.ReadKernelLog:
		request.Subject += "|ib_core"
	case exec.ReadCommand:
		request.Command = otherCommand(*request.Command)
	case exec.ReadDevice:
		request.Exchange = otherExchange(*request.Exchange)
	}
	return m.Machine.Read(ctx, request)
}

func (m laterProbes) otherPath(ctx context.Context, file string) string {
	if inFunction.MatchString(file) {
		return inFunction.ReplaceAllString(file, "/sys/class/$1/$2")
	}
	if function := path.Dir(file); path.Dir(function) == "/sys/bus/pci/devices" {
		if real := m.Machine.Read(ctx, exec.Request{Kind: exec.ReadRealPath, Subject: function}); real.Err == nil {
			return path.Join(string(real.Data), path.Base(file))
		}
	}
	return file
}

func otherCommand(command exec.Command) *exec.Command {
	argv := []string{"/opt/bin/" + path.Base(command.Argv[0])}
	for _, word := range command.Argv[1:] {
		if property, found := strings.CutPrefix(word, "--property="); found {
			argv = append(argv, "--no-pager", "-p", property)
		} else {
			argv = append(argv, strings.NewReplacer("query", "q", "0000:", "", "P1", "P2", "P2", "P1").Replace(word))
		}
	}
	return &exec.Command{Argv: argv, Env: []string{"TZ=UTC"}, Timeout: time.Second}
}

func otherExchange(exchange exec.Exchange) *exec.Exchange {
	const timeout, retries, transaction = 8, 12, 64 + 15
	message := slices.Clone(exchange.Message)
	message[timeout]++
	message[retries]++
	message[transaction]++
	return &exec.Exchange{Ioctl: exchange.Ioctl, Argument: append(slices.Clone(exchange.Argument), 0), Message: message}
}

func TestReleasedBundlesGiveTheSameHoweverTheProbesAsk(t *testing.T) {
	eachReleasedBundle(t, func(t *testing.T, report, command string, want verdict) {
		machines, _, err := replay.Open(report)
		if err != nil {
			t.Fatal(err)
		}
		if len(machines) == 1 {
			run(t, laterProbes{machines[0]}, command, "--json").agreesWith(want)
			return
		}
		// The command line takes one machine, so two are each compared with themselves.
		same, _, _ := replay.Open(report)
		for i, machine := range machines {
			if got, want := run(t, laterProbes{machine}, command, "--json"), run(t, same[i], command, "--json"); got.out != want.out {
				t.Errorf("got %s\nwant %s", got.out, want.out)
			}
		}
	})
}

func TestAReleasedBundleAnswersWhatItHoldsAndNoMore(t *testing.T) {
	machines, _, err := replay.Open(released + "/bundles/lab-peer.tar.gz")
	if err != nil {
		t.Fatal(err)
	}
	view := exec.NewView(t.Context(), machines[0])
	const device = "/sys/class/infiniband/ibp17s0"
	real, _ := view.RealPath(device + "/device")
	if vendor := view.Value(device, "device/vendor"); vendor != "0x15b3" || path.Base(real) != "0000:11:00.0" {
		t.Errorf("the device has the vendor %q, at %q", vendor, real)
	}
	query := func(names ...string) exec.Output {
		return view.Query(exec.Run(append([]string{"mstconfig", "-d", "0000:11:00.0", "query"}, names...)...))
	}
	if one := query("LINK_TYPE_P2"); one.Failed() != nil || !strings.Contains(one.Text, "ETH(2)") || strings.Contains(one.Text, "IB(1)") {
		t.Errorf("fewer names: %+v", one)
	}
	more := query("LINK_TYPE_P1", "SRIOV_EN")
	if !strings.Contains(more.Text, "IB(1)") {
		t.Errorf("more names: %+v", more)
	}
	_, unread := view.Text(device + "/ports/1/counters/port_xmit_wait")
	_, unlisted := view.List(device + "/ports/1")
	for i, err := range []error{more.Failed(), query("SRIOV_EN").Failed(), unread, unlisted} {
		if !errors.Is(err, exec.ErrUnknown) {
			t.Errorf("question %d: got %v, want unknown", i, err)
		}
	}
}
