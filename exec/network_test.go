package exec

import (
	"testing"

	"ibwizard/exec/exectest/check"
)

func TestAboveFindsAllThatIsBuiltOnAnInterface(t *testing.T) {
	network := Network{Links: []Link{
		{Name: "vmbr0"}, {Name: "bond0.5", Parent: "bond0", Master: "vmbr0"}, {Name: "bond0"},
		{Name: "eth0", Master: "bond0"}, {Name: "eth1", Master: "bond0"},
	}}
	check.Equal(t, "above eth0", network.Above("eth0"), []string{"eth0", "bond0", "bond0.5", "vmbr0"})
}
