package answers

import (
	"strings"
	"testing"

	"ibwizard/steps"
)

func TestColonsInsideWordsSeparateNothing(t *testing.T) {
	one := steps.Answers{"address": {"11:00.0/1=10.77.1.1/24"}}
	for file, want := range map[string]steps.Answers{
		"address: {11:00.0/1: 10.77.1.1/24}":             one,
		"address: { 11:00.0/1 : 10.77.1.1/24, } # a:b":   one,
		"address: {\n  11:00.0/1: 10.77.1.1/24\n}":       one,
		"address: [11:00.0/1: 10.77.1.1/24]":             one,
		"address: [{11:00.0/1: 10.77.1.1/24}]":           one,
		"address: [11:00.0/1=10.77.1.1/24]":              one,
		"{address: {11:00.0/1: 10.77.1.1/24}}":           one,
		`{"address":{"11:00.0/1":"10.77.1.1/24"}}`:       one,
		`address: {'11:00.0/1':10.77.1.1/24}`:            one,
		"address: {ib0: fd00::1/64}":                     {"address": {"ib0=fd00::1/64"}},
		"address: {ib0:10.77.1.1/24}":                    {"address": {"ib0=10.77.1.1/24"}},
		"{mtu:2044}":                                     {"mtu": {"2044"}},
		"link-type: {mlx4_0:1: ib, far:mlx4_0:2: eth}":   {"link-type": {"mlx4_0:1=ib", "far:mlx4_0:2=eth"}},
		"{port: [11:00.0/1,far:0000:62:00.0/1,::1:ib0]}": {"port": {"11:00.0/1", "far:0000:62:00.0/1", "::1:ib0"}},
		"{image: /srv/a:b.bin}":                          {"image": {"/srv/a:b.bin"}},
		"address: {0000:11:00.0/1: fd00::1/64, far:62:00.0/1: 2001:db8::2/64}": {
			"address": {"0000:11:00.0/1=fd00::1/64", "far:62:00.0/1=2001:db8::2/64"},
		},
	} {
		answers, err := ReadFile(typedOptions, []byte(file), typedPlace)
		expectAnswers(t, file, answers, err, want)
	}
}

func TestAPortWithoutItsValueIsNamedWhole(t *testing.T) {
	for file, cause := range map[string]string{
		"address: {11:00.0/1:10.77.1.1/24}":          "with a space after the colon",
		"address: {11:00.0/1}":                       "11:00.0/1 needs one value",
		"link-type:\n  mlx4_0:1:\n":                  "mlx4_0:1 needs one value",
		"link-type: {mlx4_0:1: }":                    "mlx4_0:1 needs one value",
		"link-type: {11:00.0/1: ib, 11:00.0/1: eth}": "11:00.0/1",
	} {
		if _, err := ReadFile(typedOptions, []byte(file), typedPlace); err == nil || !strings.Contains(err.Error(), cause) {
			t.Errorf("%q: got %v, want an error that says %q", file, err, cause)
		}
	}
}
