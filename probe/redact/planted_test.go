package redact

import (
	"encoding/json"
	"strings"
	"testing"

	"ibwizard/exec"
	"ibwizard/exec/bundle"
	"ibwizard/exec/exectest/check"
	"ibwizard/exec/state"
	"ibwizard/probe"
)

func fileReading(name, content string) bundle.Reading {
	return bundle.Reading{Request: exec.Request{Kind: exec.ReadFile, Subject: name}, Response: exec.Response{Data: exec.Blob(content)}}
}

func redactReads(reads ...bundle.Reading) []bundle.Reading {
	return Bundle(bundle.Bundle{Hosts: []bundle.Recording{{Reads: reads}}}).Hosts[0].Reads
}

// mentions has a name in every kind of reading that cannot tell that it is a host's.
func mentions(name string) []bundle.Reading {
	return []bundle.Reading{
		fileReading("/var/log/opensm.log", "ERR 1: lost "+name+".\n"),
		fileReading(state.Dir+"/jobs/a.log", "waiting for "+name+"\n"),
		fileReading(state.Dir+"/journal/000001.json", `{"titles": ["ask `+name+`"], "old": "# a\n# for `+name+`\n"}`),
		{Request: exec.Request{Kind: exec.ReadMatches, Subject: "/etc/a"},
			Response: exec.Response{Names: []string{"3:post-up ping " + name}}},
		{Request: exec.Request{Kind: exec.ReadKernelLog}, Response: exec.Response{Data: exec.Blob("mlx: " + name + " is gone\n")}},
		{Response: exec.Response{Processes: []exec.Process{{Argv: []string{"ping", name}}}}},
		{Response: exec.Response{Output: &exec.Output{Text: name + ": down"}}},
		{Response: exec.Response{Err: &exec.Failure{Message: "cannot reach " + name}}},
	}
}

func TestANameFromAnyStoredFileOrMountIsReplacedEverywhere(t *testing.T) {
	for _, source := range [][2]string{
		{"measurements.json", `[{"to": {"host": "NAME"}}]`},
		{"measurements.json", `[{"verdict": "limited by the PCIe 3.0 x4 slot of 11:00.0 on NAME"}]`},
		{"answers.json", `{"answers": {"peer": ["alice@NAME"]}}`},
		{"answers.json", `{"answers": {"connect": ["NAME"]}}`},
		{"answers.json", `{"answers": {"address": ["NAME:0000:62:00.0/1=auto"]}}`},
		{"reboot.json", `[{"summary": "firmware 2.42.5700 on NAME:62:00.0 waits for a reboot"}]`},
		{"revert.json", `{"peer": "alice@NAME", "title": "log in as alice@NAME"}`},
		{"unfinished.json", `{"peers": ["fd00::1", "alice@NAME"]}`},
		{"reverted.json", `{"host": "alice@NAME", "cut sho`},
		{"jobs/revert.json", `{"argv": ["ibwizard", "--peer", "alice@NAME"]}`},
		{"/proc/9/cmdline", "ibwizard\x00--connect\x00NAME\x00"},
		{"/etc/fstab", "NAME:/data /mnt nfs rdma 0 0\n"},
		{"/proc/mounts", "alice@NAME:data /mnt fuse.sshfs rw 0 0\n"},
		{"/proc/mounts", "//NAME/x /mnt cifs rw,username=alice 0 0\n"},
		{"/proc/mounts", "mon1:6789,NAME:6789:/ /mnt ceph rw 0 0\n"},
		{"/proc/mounts", "NAME@o2ib:/fs /mnt lustre rw 0 0\n"},
	} {
		for _, name := range []string{"storage7.corp.test", "Storage7", "zebrafish"} {
			file := source[0]
			if !strings.HasPrefix(file, "/") {
				file = state.Dir + "/" + file
			}
			content := strings.ReplaceAll(source[1], "NAME", name)
			reads := redactReads(append(mentions(name), fileReading(file, content))...)
			all, _ := json.Marshal(reads)
			last := reads[len(reads)-1].Response.Data
			for _, secret := range []string{"storage7", "corp", "zebrafish", "alice"} {
				if strings.Contains(strings.ToLower(string(all)+string(last)), secret) {
					t.Errorf("%q leaves %s in %s", content, secret, all)
				}
			}
			check.Equal(t, "still JSON", json.Valid(last), json.Valid([]byte(content)))
		}
	}
}

func TestADistinctNameIsReplacedInPathsToo(t *testing.T) {
	reads := redactReads(fileReading(probe.HostnameFile, "storage7\n"),
		fileReading("/etc/network/interfaces.d/storage7.cfg", "# /mnt/storage7-data\n"))
	check.Equal(t, "path", reads[1].Request.Subject, "/etc/network/interfaces.d/host-1.cfg")
	check.Equal(t, "content", string(reads[1].Response.Data), "# /mnt/host-1-data\n")
}

func TestAHostNamedAsAKeywordIsReplacedOnlyWhereAHostStands(t *testing.T) {
	for _, c := range []struct{ name, file, text, want string }{
		{"source", "/etc/network/interfaces", "source /x/*\npost-up ssh source\n", "source /x/*\npost-up ssh host-1\n"},
		{"hwaddress", "/etc/network/interfaces", "\thwaddress random # hwaddress\n", "\thwaddress random # host-1\n"},
		{"ALL", "/etc/default/opensm", "PORTS=ALL\n", "PORTS=ALL\n"},
		{"opensm", "/var/log/a", "-> OpenSM 3.3 opensm.a.log (opensm HCA-1)\n", "-> OpenSM 3.3 opensm.a.log (host-1 HCA-1)\n"},
		{"link", state.Dir + "/a.json", `{"host": "link", "limited_by": "link"}`, `{"host": "host-1", "limited_by": "link"}`},
		{"far", state.Dir + "/a.json", `{"summary": "it is installed on far, so far"}`, `{"summary": "it is installed on host-1, so far"}`},
		{"host", state.Dir + "/a.json", `{"host": "host"}`, `{"host": "host-1"}`},
	} {
		reads := redactReads(fileReading(probe.HostnameFile, c.name+"\n"), fileReading(c.file, c.text))
		check.Equal(t, c.name, string(reads[0].Response.Data)+string(reads[1].Response.Data), "host-1\n"+c.want)
	}
}
