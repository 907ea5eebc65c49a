package steps

import (
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"github.com/agnivade/levenshtein"

	"ibwizard/exec"
)

// Option is declared once, and becomes a flag, a YAML key and a form field.
type Option struct {
	Name, Help string
	// Argument names the value in the help. It is empty for a switch.
	Argument string
	// PerPort options repeat as [PORT=]VALUE. Repeats options take several values.
	PerPort, Repeats bool
	// Path values are made absolute, unless they are an address, and are otherwise kept as typed.
	Path bool
	// Transient answers, such as an image or a consent, are never stored.
	Transient bool
	// Values are offered for completion.
	Values []string
	// Parse turns what people type into the one spelling that steps see.
	Parse func(string) (string, error)
}

// The options that more than one step knows.
const (
	OptionPort       = "port"
	OptionPeer       = "peer"
	OptionLinkType   = "link-type"
	OptionReboot     = "reboot"
	OptionDisconnect = "allow-disconnect"
	OptionReset      = "restart-driver"
	OptionPackageDir = "package-dir"
)

var commonOptions = []Option{
	{Name: OptionPort, Argument: "PORT", Repeats: true,
		Help: "work on this port: 11:00.0/1, mlx4_0:1, an interface, or a whole card (default: those with a link)"},
	{Name: OptionPeer, Argument: "[USER@]HOST", Help: "the host at the other end of the cable, reached with ssh",
		Parse: func(target string) (string, error) { return target, exec.CheckTarget(target) }},
	{Name: OptionPackageDir, Argument: "DIR", Path: true, Help: "install packages from this folder, with no network"},
	Consent(OptionReboot, "reboot if a change waits for it"),
	Consent(OptionReset, "restart the card or its driver (mlxfwreset, openibd) where that saves a reboot; its links drop"),
	Consent(OptionDisconnect, "make a change that may cut this SSH connection; it reverts unless kept within a minute"),
}

// Consent declares a switch that --yes never implies.
func Consent(name, help string) Option { return Option{Name: name, Help: help, Transient: true} }

// Options lists the common options, then each step's.
func Options(checklist []Step) []Option {
	options := slices.Clone(commonOptions)
	for _, step := range checklist {
		options = append(options, step.Describe().Options...)
	}
	return options
}

func findOption(options []Option, name string) (Option, bool) {
	i := slices.IndexFunc(options, func(o Option) bool { return o.Name == name })
	return options[max(i, 0)], i >= 0
}

// Tidy undoes what keyboards add: spaces at the ends, invisible characters and full-width forms.
func Tidy(text string) string {
	return strings.TrimSpace(strings.Map(func(r rune) rune {
		switch {
		case r >= '！' && r <= '～':
			return r - '！' + '!'
		case r == '。' || r == '｡':
			return '.'
		case r == '、': // what the slash key gives on a Chinese keyboard
			return '/'
		case unicode.Is(unicode.Zs, r):
			return ' '
		case unicode.Is(unicode.Cf, r):
			return -1
		}
		return r
	}, text))
}

// OneOf parses a word in any letter case. The keys are the clean spellings, and the values their synonyms.
func OneOf(spellings map[string][]string) func(string) (string, error) {
	return func(text string) (string, error) {
		for clean, synonyms := range spellings {
			if strings.EqualFold(text, clean) || slices.Contains(synonyms, strings.ToLower(text)) {
				return clean, nil
			}
		}
		choices := slices.Sorted(maps.Keys(spellings))
		return "", fmt.Errorf("%q is not one of %s%s", text, strings.Join(choices, ", "), DidYouMean(text, choices))
	}
}

// Between parses a whole number.
func Between(least, most int) func(string) (string, error) {
	return func(text string) (string, error) {
		number, err := strconv.Atoi(text)
		if err != nil || number < least || number > most {
			return "", fmt.Errorf("%q is not a whole number from %d to %d", text, least, most)
		}
		return strconv.Itoa(number), nil
	}
}

var parseSwitch = OneOf(map[string][]string{"true": {"yes", "y", "on", "1"}, "false": {"no", "n", "off", "0"}})

// DidYouMean suggests the nearest candidate, as the end of a message. It is empty when none is near.
func DidYouMean(text string, candidates []string) string {
	const longestWord = 64
	text = strings.ToLower(text[:min(len(text), longestWord)])
	nearest, least := "", len(text)/2+1
	for _, candidate := range candidates {
		distance := levenshtein.ComputeDistance(text, candidate)
		if len(text) > 2 && strings.Contains(candidate, text) {
			distance = 1
		}
		if distance < least {
			nearest, least = candidate, distance
		}
	}
	if nearest == "" {
		return ""
	}
	return "; did you mean " + nearest + "?"
}
