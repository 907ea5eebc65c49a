package text

import (
	"encoding/json"
	"errors"
	"io/fs"
	"testing"
)

var (
	darkPorts = Plural("%[2]s has a port without link", "%[2]s has %[1]d ports without link")
	installed = Define("test-installed", "the installation of %s")
)

func TestSentencesReadAsFmtWouldWriteThem(t *testing.T) {
	for want, got := range map[string]string{
		"MTU 65520 on  a, 50.1 Gb/s":      F("MTU %d on %2s, %.1f Gb/s", 65520, "a", 50.06),
		`0x8002 [0x7fff] "固件 %d" b b 9%`:  F("0x%04x %#04x %q %s %[4]s 9%%", 0x8002, []uint16{0x7fff}, "固件 %d", "b"),
		"under 90% of it":                 T("under 90% of it"),
		"pve has a port without link":     darkPorts.F(1, "pve"),
		"pve has 0 ports without link":    darkPorts.F(0, "pve"),
		"pve has 1024 ports without link": darkPorts.F(1024, "pve"),
		"a":                               List([]string{"a"}),
		"a, b and c":                      List([]string{"a", "b", "c"}),
		"on pve: a":                       OnHost("pve", OnHost("", "a")),
	} {
		if got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}

func TestAnErrorWrapsOnlyWhatItsFormatSays(t *testing.T) {
	err := Errorf("cannot read %s (%v): %w", "a", fs.ErrPermission, fs.ErrNotExist)
	wrapsTheLast := errors.Is(err, fs.ErrNotExist) && !errors.Is(err, fs.ErrPermission)
	if err.Error() != "cannot read a (permission denied): file does not exist" || !wrapsTheLast {
		t.Errorf("got %v", err)
	}
}

func TestAStoredPhraseNeedsNoStoredSentence(t *testing.T) {
	stored, _ := json.Marshal(installed.With("opensm"))
	var read Phrase
	if err := json.Unmarshal(stored, &read); err != nil || read.Or("old") != "the installation of opensm" {
		t.Errorf("%s reads as %q, %v", stored, read, err)
	}
	if got := (Phrase{Code: "of a later release"}).Or("old"); got != "old" {
		t.Errorf("an unknown code reads as %q", got)
	}
}
