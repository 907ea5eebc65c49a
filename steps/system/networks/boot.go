package networks

import (
	"net/netip"

	"ibwizard/exec"
	"ibwizard/probe"
)

// Boot is what a manager will give one interface at the next boot, from all of its files.
type Boot struct {
	Addresses []netip.Prefix
	DHCP      bool
	// MTU is 0 and Mode is empty where the manager leaves them to the kernel.
	MTU  int
	Mode string
	// Source is the file that decides, or FILE:LINE. It is empty where no configuration covers the interface.
	Source string
	// Obstacle is a sentence that says why a boot will not give what the files seem to promise.
	Obstacle string
}

// forecaster is a manager that can be asked about the next boot. An error means that it could not be asked.
type forecaster interface {
	AtBoot(host *probe.Host, link *exec.Link) (Boot, error)
}
