// Package answers reads answers from flags and from a YAML file, and ties them to the ports that are there.
// Each is parsed here, once; steps see only typed values.
package answers

import "ibwizard/steps"

// Options lists the common options, then each step's.
func Options(checklist []steps.Step) []steps.Option {
	options := []steps.Option{
		steps.NamedPorts.Option, steps.Peer.Option, steps.PackageDir.Option,
		steps.MayReboot.Option, steps.MayRestart.Option, steps.MayDisconnect.Option, steps.MayCutCluster.Option,
	}
	for _, step := range checklist {
		options = append(options, step.Describe().Options...)
	}
	return options
}

// Find looks an option up by its name.
func Find(options []steps.Option, name string) (steps.Option, bool) {
	option := steps.First(options, func(o steps.Option) bool { return o.Name == name })
	return option, option.Name != ""
}
