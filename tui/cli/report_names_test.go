package cli_test

import (
	"encoding/json"
	"fmt"
	"maps"
	osexec "os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"ibwizard/exec"
	"ibwizard/exec/bundle"
	"ibwizard/fixtures"
	"ibwizard/probe/redact"
	"ibwizard/probe/replay"
	"ibwizard/steps/steptest"
)

func TestRedactedReportNamesNoEarlierPeer(t *testing.T) {
	h, file := asTheReleaseLeftIt(t), filepath.Join(t.TempDir(), "report.tar.gz")
	const measurements = "/var/lib/ibwizard/measurements.json"
	h.Write(measurements, strings.ReplaceAll(h.Files[measurements].Content, `"peer"`, `"storage7.example.test"`))
	h.Write("/var/lib/ibwizard/answers.json", `{"format": 1, "data": {"answers": {"peer": ["alice@archive9"]}}}`)
	h.Write("/etc/network/interfaces", h.Files["/etc/network/interfaces"].Content+"\tbridge_ports none # to alice@archive9\n")

	run(t, h, "report", file).exits(0)
	whole := unpacked(t, file)
	run(t, h, "report", "--redact", file).exits(0)
	redacted := unpacked(t, file)
	for _, secret := range []string{"storage7", "example.test", "archive9", "alice"} {
		if !strings.Contains(whole, secret) || strings.Contains(redacted, secret) {
			t.Errorf("%s: %d times in the whole report, %d in the redacted one",
				secret, strings.Count(whole, secret), strings.Count(redacted, secret))
		}
	}
	run(t, h, "status", "--json", "--from", file).exits(3).says(`"gbps": 49.85`)
}

func TestRedactedReportNamesNoPeerOfAnEarlierRunOfThisRelease(t *testing.T) {
	here, peer := steptest.EquippedPair("ib", "ib")
	peer.Label = "storage7.example.test"
	rig := steptest.On(t, here).Dialling(peer)
	rig.Apply("peer=alice@storage7.example.test", "address=auto", "test=write_bw", "link-type=ib").Exits(0)
	file := filepath.Join(t.TempDir(), "report.tar.gz")

	run(t, here, "report", file).exits(0)
	whole := unpacked(t, file)
	run(t, here, "report", "--redact", file).exits(0)
	redacted := unpacked(t, file)
	for _, secret := range []string{"storage7", "example.test", "alice"} {
		if !strings.Contains(whole, secret) || strings.Contains(redacted, secret) {
			t.Errorf("%s: %d times in the whole report, %d in the redacted one",
				secret, strings.Count(whole, secret), strings.Count(redacted, secret))
		}
	}
}

// wordsIn lists every word of the files, lines, processes and output that were read.
func wordsIn(recording bundle.Recording) []string {
	words := map[string]bool{}
	for _, reading := range recording.Reads {
		response := reading.Response
		text := fmt.Sprint(string(response.Data), " ", response.Names, response.Processes, response.Output)
		if reading.Request.Kind != exec.ReadDevice && reading.Request.Kind != exec.ReadDir {
			for _, word := range regexp.MustCompile(`\b[a-z][a-z0-9-]*\b`).FindAllString(strings.ToLower(text), -1) {
				words[word] = true
			}
		}
	}
	return slices.Sorted(maps.Keys(words))
}

func conclusionsOf(t *testing.T, recording bundle.Recording) string {
	d := run(t, replay.New(recording), "status", "--json").document()
	text, _ := json.Marshal(d.Steps)
	return fmt.Sprint(string(text), d.Cards, withoutWords(d.Findings))
}

// culprits halves the words, since all are innocent as a rule.
func culprits(words []string, guilty func(...string) bool) []string {
	if !guilty(words...) {
		return nil
	}
	if half := len(words) / 2; half > 0 {
		return append(culprits(words[:half], guilty), culprits(words[half:], guilty)...)
	}
	return words
}

func TestNoNameOfAHostChangesTheFindingsOfItsRedactedReport(t *testing.T) {
	t.Parallel()
	hosts := map[string]*fixtures.Host{"set up": asTheReleaseLeftIt(t), "rebooted in vain": asTheReleaseLeftIt(t)}
	delete(hosts["rebooted in vain"].Files, bootIDFile)
	for _, demo := range fixtures.Demos {
		if slices.Contains([]string{"stuck", "blacklisted", "sm-hung"}, demo.Name) {
			hosts[demo.Name] = demo.New()
		}
	}
	for name, h := range hosts {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			recorder := &bundle.Recorder{Machine: h}
			run(t, recorder, "status", "--json")
			recording := recorder.Recording()
			want, words := conclusionsOf(t, recording), wordsIn(recording)
			changes := func(names ...string) bool {
				var others []bundle.Recording
				for _, word := range names {
					others = append(others, bundle.Recording{Host: word})
				}
				return conclusionsOf(t, redact.Bundle(bundle.Bundle{Hosts: []bundle.Recording{recording}}, others...).Hosts[0]) != want
			}
			if found := culprits(words, changes); len(found) > 0 {
				t.Errorf("hosts of these names change the findings: %q", found)
			}
		})
	}
}

func TestAHostNamedSourceGetsNoFalseFinding(t *testing.T) {
	h, file := asTheReleaseLeftIt(t), filepath.Join(t.TempDir(), "report.tar.gz")
	h.Write("/proc/sys/kernel/hostname", "source\n")
	run(t, h, "report", "--redact", file).exits(0)
	got, want := run(t, h, "status", "--json", "--from", file).document(), run(t, h, "status", "--json").document()
	if !slices.Equal(withoutWords(got.Findings), withoutWords(want.Findings)) {
		t.Errorf("got %v, want %v", got.Findings, want.Findings)
	}
}

func TestABundleHasNoPasswordOrServerOfAMount(t *testing.T) {
	host := fixtures.Healthy()
	host.Write("/etc/fstab", "//files/x /mnt/a cifs password=hunter2 0 0\nvault7.corp.example:/x\t/mnt/b\tnfs\trdma 0 0\n")
	host.Write("/etc/systemd/system/mnt-c.mount", "[Mount]\nWhat=//files/y\nWhere=/mnt/c\nType=cifs\nOptions=password=hunter2\n")
	host.Write("/etc/systemd/system/mnt-d.mount", "[Mount]\nWhat=attic9:/y\nWhere=/mnt/d\nType=nfs\n")
	file := filepath.Join(t.TempDir(), "bundle")
	run(t, host, "report", "--redact", file).exits(0)
	packed, err := osexec.Command("tar", "-xzOf", file).Output()
	if found := regexp.MustCompile(`hunter2|vault7|attic9|/mnt/[bd]`).FindAllString(string(packed), -1); err != nil || fmt.Sprint(slices.Compact(slices.Sorted(slices.Values(found)))) != "[/mnt/b /mnt/d]" {
		t.Errorf("the bundle has %q (%v)", found, err)
	}
}
