//go:build netns

package firewalls_test

import (
	"bytes"
	"compress/gzip"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net"
	"os"
	"strconv"
	"strings"
	"testing"
	"time"

	"ibwizard/exec"
	"ibwizard/exec/exectest/check"
	"ibwizard/exec/local"
	"ibwizard/probe"
	"ibwizard/steps/system/firewalls"
)

// recorder keeps what commands print, and the lines of files that were asked for.
type recorder struct {
	exec.Machine
	recording
}

func (r recorder) Read(ctx context.Context, request exec.Request) exec.Response {
	response := r.Machine.Read(ctx, request)
	switch {
	case request.Kind == exec.ReadCommand:
		r.Commands[request.Command.Shell()] = response.Outcome().Text
	case request.Kind == exec.ReadRealPath && strings.Contains(string(response.Data), "legacy"):
		r.Files[legacyTool] = string(response.Data)
	case request.Kind == exec.ReadFile && len(response.Data) > 0:
		r.Files[request.Subject] = string(response.Data)
	case request.Kind == exec.ReadMatches:
		var lines []string
		for _, match := range response.Names {
			digits, line, _ := strings.Cut(match, ":")
			number, _ := strconv.Atoi(digits)
			lines = append(append(lines, make([]string, number-1-len(lines))...), line)
		}
		r.Files[request.Subject] = strings.Join(lines, "\n") + "\n"
	}
	return response
}

func shell(t *testing.T, script string) exec.Output {
	return exec.NewView(t.Context(), &local.Machine{}).Query(exec.Run("sh", "-ec", script).Within(2 * time.Minute))
}

func (a attempt) works(t *testing.T) bool {
	from, to := "ip netns exec far ", a.near()
	if a.outward {
		from, to = "", a.far
	}
	command := fmt.Sprintf("ping -q -c1 -W0.4 %s", to)
	if header := map[bool]int{false: 28, true: 48}[strings.Contains(to, ":")]; a.size > 0 {
		command += " -s " + strconv.Itoa(a.size-header)
	}
	if a.port > 0 {
		command = fmt.Sprintf("timeout 0.5 bash -c ': </dev/tcp/%s/%d'", to, a.port)
	}
	return shell(t, "ip neigh flush dev ib0; ip -n far neigh flush dev ib0; "+from+command).Failed() == nil
}

// TestRecord holds Find and its Allow lines to the kernel, and writes testdata. It needs root, ping, nftables,
// iptables, ufw and firewalld: go test -tags netns -run TestRecord
func TestRecord(t *testing.T) {
	for name, script := range scenes {
		t.Run(name, func(t *testing.T) {
			if os.Getenv("FIREWALLS_SANDBOX") != "" && os.Getppid() == 1 {
				record(t, name, script)
				return
			}
			t.Parallel()
			only := "-test.run=^TestRecord$/^" + name + "$"
			output := shell(t, exec.Quote("env", "FIREWALLS_SANDBOX=1", "sh", "testdata/sandbox", os.Args[0], only))
			if output.Failed() != nil {
				t.Error(output.Text)
			}
		})
	}
}

func record(t *testing.T, name, script string) {
	check.Must(t, shell(t, script).Failed())
	listener, err := net.Listen("tcp", ":18515")
	check.Must(t, err)
	defer listener.Close()
	kept := recording{map[string]string{}, map[string]string{}, map[string]firewalls.Block{}}
	host := probe.NewHost(exec.NewView(t.Context(), recorder{&local.Machine{}, kept}).Live())
	for label, attempt := range attempts {
		block, blocked, err := attempt.find(host)
		check.Must(t, err)
		if attempt.works(t) == blocked {
			t.Errorf("%s: the kernel disagrees with %v %+v", label, blocked, block)
		}
		if blocked {
			kept.Stopped[label] = block
		}
	}
	for label := range kept.Stopped {
		// The request and its reply may each meet a rule.
		for range 2 {
			if block, blocked, _ := attempts[label].find(probe.NewHost(exec.NewView(t.Context(), &local.Machine{}))); blocked {
				check.Must(t, shell(t, block.Allow).Failed())
			}
		}
		if !attempts[label].works(t) {
			t.Errorf("%s still fails after %s", label, kept.Stopped[label].Allow)
		}
	}
	data, err := json.MarshalIndent(kept, "", " ")
	check.Must(t, err)
	var packed bytes.Buffer
	packer := gzip.NewWriter(&packed)
	_, err = packer.Write(data)
	check.Must(t, errors.Join(err, packer.Close()))
	check.Must(t, os.WriteFile("testdata/"+name+".json.gz", packed.Bytes(), 0o644))
}
