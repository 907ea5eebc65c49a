package ip

import (
	"flag"
	"net/netip"
	"os"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"ibwizard/exec"
	"ibwizard/steps"
)

// The properties run the same cases each time. -rapid.seed tries others.
func TestMain(m *testing.M) {
	_, _ = flag.Set("rapid.seed", "1"), flag.Set("rapid.nofailfile", "true")
	os.Exit(m.Run())
}

// typed maps what people type to the clean value, or to "!" and the cause of its refusal.
var typed = map[string]map[string]string{
	optionAddress.Name: {
		" 10.0.0.1 / 24 ": "10.0.0.1/24", "10.0.0.1 255.255.255.0": "10.0.0.1/24", "10.0.0.1/255.255.0.0": "10.0.0.1/16",
		"10.0.0.1 netmask 255.255.255.252": "10.0.0.1/30", "１０。０．０.１／２４": "10.0.0.1/24", "10.0.0.0/31": "10.0.0.0/31",
		"FD00::1/64": "fd00::1/64", "Auto": "auto",
		"10.0.0.1": "!no prefix length", "10.0.0.0/24": "!network address", "10.0.0.255/24": "!broadcast",
		"10.0.0.1/32": "!no address for the other end",
		"10.0.0.1/33": "!not a prefix length", "10.0.0.1 255.0.255.0": "!not a netmask", "010.0.0.1/24": "!not an address",
		"127.0.0.1/8": "!loopback", "169.254.0.1/16": "!link-local", "10.0.0.1/24; reboot": "!not an address", "fd00::1%x/64": "!not an address",
	},
	optionMTU.Name:  {" 9000": "9000", "６５５２０": "65520", "65521": "!65520", "100": "!576", "9k": "!9k"},
	optionMode.Name: {"Connected": "connected", "CM": "connected", "UD": "datagram", "conncted": "!connected"},
	optionPKey.Name: {
		"0x8002": "0x8002", "8002": "0x8002", "2": "0x8002", "0X00A": "0x800a",
		"10": "!decimal or hexadecimal", "0xffff": "!not a P_Key", "0x8000": "!not a P_Key", "32770": "!not a P_Key",
	},
}

func TestWhatPeopleType(t *testing.T) {
	for _, option := range (Step{}).Describe().Options {
		for text, want := range typed[option.Name] {
			got, err := option.Clean(text, exec.Self{})
			if cause, refused := strings.CutPrefix(want, "!"); refused != (err != nil) ||
				(refused && !strings.Contains(err.Error(), cause)) || (!refused && got != want) {
				t.Errorf("--%s %q: %q, %v; want %s", option.Name, text, got, err, want)
			}
		}
	}
}

func anyPrefix(shortest int) *rapid.Generator[netip.Prefix] {
	return rapid.Custom(func(t *rapid.T) netip.Prefix {
		start := rapid.SampledFrom([][2]byte{{10, 77}, {172, 29}, {192, 168}, {100, 64}}).Draw(t, "range")
		address := [4]byte{start[0], start[1], rapid.Byte().Draw(t, "third"), rapid.Byte().Draw(t, "fourth")}
		return netip.PrefixFrom(netip.AddrFrom4(address), rapid.IntRange(shortest, 32).Draw(t, "bits"))
	})
}

func TestSuggestionIsPrivateUsableAndOverlapsNothing(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		taken := rapid.SliceOf(anyPrefix(8)).Draw(t, "taken")
		got, found := suggest(taken)
		if found && (!got.Addr().IsPrivate() || usable(got) != nil || slices.ContainsFunc(taken, got.Overlaps)) {
			t.Fatalf("suggested %s", got)
		}
		if !found && len(steps.Where(taken, func(p netip.Prefix) bool { return p.Bits() < 24 })) < 3 {
			t.Fatal("no suggestion, though a whole range is free")
		}
	})
}

func checkPartner(own netip.Prefix) bool {
	other := partner(own)
	return other != own && other.Masked() == own.Masked() && usable(other) == nil
}

func TestPartnerIsAnotherUsableAddressOfTheSubnet(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		if own := anyPrefix(22).Draw(t, "own"); usable(own) == nil && !checkPartner(own) {
			t.Fatalf("the partner is %s", partner(own))
		}
	})
}

func FuzzParseAddress(f *testing.F) {
	for text := range typed[optionAddress.Name] {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		clean, err := parseAddress(text)
		if err != nil {
			return
		}
		if again, err := parseAddress(clean.String()); err != nil || again != clean || !checkPartner(clean) {
			t.Errorf("%q gave %q, then %q, %v", text, clean, again, err)
		}
	})
}

func FuzzParsePKey(f *testing.F) {
	for text := range typed[optionPKey.Name] {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		if clean, err := parsePKey(text); err == nil {
			if again, err := parsePKey(clean.String()); err != nil || again != clean || clean <= 0x8000 {
				t.Errorf("%q gave %q, then %q, %v", text, clean, again, err)
			}
		}
	})
}
