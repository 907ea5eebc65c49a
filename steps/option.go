package steps

import (
	"slices"

	"ibwizard/exec/peer"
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
		Parse: func(target string) (string, error) { return target, peer.CheckTarget(target) }},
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
