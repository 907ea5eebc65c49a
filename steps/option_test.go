package steps

import (
	"strings"
	"testing"
	"unicode"

	"ibwizard/exec"
)

var (
	typedPlace = exec.Self{Home: "/home/alice", Dir: "/srv"}

	typedMode = Option{Name: "link-type", Argument: "MODE", PerPort: true,
		Parse: OneOf(map[string][]string{"ib": {"infiniband", "1"}, "eth": {"ethernet", "2"}})}
	typedAddress = Option{Name: "address", Argument: "ADDRESS", PerPort: true}
	typedMTU     = Declare(Option{Name: "mtu", Argument: "BYTES"}, Number(68, 65520)).Option
	typedImage   = Option{Name: "image", Argument: "FILE", Path: true, Transient: true}
	typedPorts   = Option{Name: "port", Argument: "PORT", Repeats: true}
	typedReboot  = Consent("reboot", "")

	typedOptions = []Option{typedMode, typedAddress, typedMTU, typedImage, typedPorts, typedReboot}
)

func TestWhatPeopleTypeIsCleaned(t *testing.T) {
	for _, test := range []struct {
		option Option
		want   string
		typed  []string
	}{
		{typedMode, "ib", []string{"IB", "InfiniBand", "1", " ib\t", "ＩＢ", "１", "\ufeffib\u200b"}},
		{typedMode, "eth", []string{"ETH", "Ethernet", "2", "\u3000eth\u00a0"}},
		{typedMode, "11:00.0/1=ib", []string{"11:00.0/1 = IB", "１１：００。０、１＝ｉｂ"}},
		{typedAddress, "10.0.0.1/24", []string{"１０。０。０。１／２４", "10．0．0．1、24", " 10.0.0.1/24\r\n"}},
		{typedAddress, "10.0.0.1 255.255.255.0", []string{"10.0.0.1\u3000255.255.255.0"}},
		{typedMTU, "2044", []string{"２０４４", "02044"}},
		{typedImage, "/home/alice/fw.bin", []string{"~/fw.bin", "～/fw.bin", " '~/fw.bin' ", "../home/alice/fw.bin"}},
		{typedImage, "/srv/固件 （１）.bin", []string{"固件 （１）.bin", `"./固件 （１）.bin"`}},
		{typedImage, "/srv/--yes", []string{"--yes"}},
		{typedImage, "/srv/a=b $(c).bin", []string{"a=b $(c).bin"}},
		{typedImage, "https://example.com//fw.zip", []string{"https://example.com//fw.zip"}},
		{typedReboot, "true", []string{"Yes", "y", "TRUE", "on"}},
		{typedReboot, "false", []string{"No", "0", "off"}},
	} {
		for _, typed := range test.typed {
			if got, err := test.option.Clean(typed, typedPlace); err != nil || got != test.want {
				t.Errorf("%s %q: got %q, %v; want %q", test.option.Name, typed, got, err, test.want)
			}
		}
	}
}

func TestWhatCannotBeMeantIsRefusedWithItsCause(t *testing.T) {
	for _, test := range []struct {
		option       Option
		typed, cause string
	}{
		{typedMode, "eht", "is not one of eth, ib"},
		{typedMode, "ethh", "did you mean eth?"},
		{typedMode, "11:00.0/1=", "empty"},
		{typedMode, "  ", "empty"},
		{typedMTU, "65521", "from 68 to 65520"},
		{typedMTU, "2044.5", "whole number"},
		{typedAddress, "10.0.0.1/24\npost-up reboot", "control character"},
		{typedAddress, "\x1b[2J=10.0.0.1/24", "control character"},
		{typedImage, "''", "empty"},
		{typedImage, "fw\x00.bin", "control character"},
		{typedReboot, "maybe", "is not one of false, true"},
	} {
		if _, err := test.option.Clean(test.typed, typedPlace); err == nil || !strings.Contains(err.Error(), test.cause) {
			t.Errorf("%s %q: got %v, want an error that says %q", test.option.Name, test.typed, err, test.cause)
		}
	}
}

func TestNearestWordIsSuggested(t *testing.T) {
	words := []string{"firmware", "linktype", "opensm", "ip", "--yes"}
	for typed, want := range map[string]string{
		"Firmwre": "firmware", "link": "linktype", "open-sm": "opensm", "bandwidth": "", "": "", "--y": "--yes", "--yse": "--yes", "--demo": "",
	} {
		if got := nearest(typed, words); got != want {
			t.Errorf("%q: got %q, want %q", typed, got, want)
		}
	}
}

func FuzzOptionClean(f *testing.F) {
	for _, seed := range []string{"１１：００。０、１＝ＩＢ", "'~/fw.bin'", "2044", "a\nb"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, typed string) {
		for _, option := range typedOptions {
			clean, err := option.Clean(typed, typedPlace)
			if err == nil && (clean == "" || strings.ContainsFunc(clean, unicode.IsControl)) {
				t.Errorf("%s %q gave %q", option.Name, typed, clean)
			}
		}
	})
}
