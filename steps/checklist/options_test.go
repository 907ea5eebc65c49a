package checklist_test

import (
	"strings"
	"testing"
	"unicode"

	"ibwizard/exec"
	"ibwizard/steps"
	"ibwizard/steps/checklist"
	"ibwizard/steps/engine/answers"
)

var aHash = strings.Repeat("ab", 32)

// typed maps what people type to the clean value; an empty one means a refusal.
var typed = map[string]map[string]string{
	"link-type": {"IB": "ib", "InfiniBand": "ib", "1": "ib", " ETH ": "eth", "Ethernet": "eth", "２": "eth", "ETH(2)": "eth",
		"VPI": "auto", "4": ""},
	"speed": {
		"56G": "56000", "40 GbE": "40000", "40Gb/s": "40000", "100gbps": "100000", "25": "25000", "40000": "40000",
		"10000M": "10000", "AUTO": "auto",
		"57G": "", "100M": "", "40000G": "", "0": "", "-40": "", "fast": "", "10T": "",
	},
	"fec":  {"RS": "rs", "Base-R": "baser", "none": "off", "on": ""},
	"roce": {"v2": "2", "RoCE v1": "1", "3": ""},
	"size": {"4096": "4096", "64K": "65536", "64 KiB": "65536", "1MB": "1048576", "１ｍ": "1048576", "1G": "1073741824",
		"2G": "", "0": "", "1.5M": "", "1MM": ""},
	"duration":    {"10s": "10", "0": "", "5m": ""},
	"test":        {"ib_write_bw": "write_bw", "Read-Lat": "read_lat", "iperf3": "tcp", "write": ""},
	"connect":     {"node-2.lan": "node-2.lan", "fd00::2": "fd00::2", "-oProxyCommand=x": "", "root@node": "", "a b": ""},
	"sha256":      {strings.ToUpper(aHash) + "  fw.bin": aHash, "sha256:" + aHash: aHash, aHash[1:]: "", aHash + "0": ""},
	"image":       {"~/my fw.bin": "/root/my fw.bin", "固件.zip": "/tmp/固件.zip", "-rf": "/tmp/-rf"},
	"mft-archive": {"https://example.org/mft.tgz": "https://example.org/mft.tgz", "http://example.org/mft.tgz": "", "mft.tgz": "/tmp/mft.tgz"},
}

var place = exec.Self{Home: "/root", Dir: "/tmp"}

func TestWhatPeopleType(t *testing.T) {
	checked := 0
	for _, option := range answers.Options(checklist.Steps()) {
		checked += min(1, len(typed[option.Name]))
		for text, want := range typed[option.Name] {
			if got, err := option.Clean(text, place); (err != nil) != (want == "") || (err == nil && got != want) {
				t.Errorf("--%s %q: %q, %v; want %q", option.Name, text, got, err, want)
			}
		}
	}
	if checked != len(typed) {
		t.Errorf("only %d of %d options exist", checked, len(typed))
	}
}

// FuzzEveryOption reaches each step's parsers. Clean values are saved and read again, so a second cleaning must keep them.
func FuzzEveryOption(f *testing.F) {
	for _, texts := range typed {
		for text := range texts {
			f.Add(text)
		}
	}
	options := answers.Options(checklist.Steps())
	f.Fuzz(func(t *testing.T, text string) {
		for _, option := range steps.Where(options, func(o steps.Option) bool { return o.Parse != nil && !o.Path }) {
			clean, err := option.Clean(text, place)
			if err != nil {
				continue
			}
			if again, err := option.Clean(clean, place); err != nil || again != clean || strings.HasPrefix(clean, "-") ||
				strings.ContainsFunc(clean, unicode.IsControl) {
				t.Errorf("--%s %q gave %q, then %q, %v", option.Name, text, clean, again, err)
			}
		}
	})
}
