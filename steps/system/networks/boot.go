package networks

import (
	"net/netip"
	"regexp"
	"slices"

	"ibwizard/exec"
	"ibwizard/probe"
	"ibwizard/steps/system/configfile"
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

// Gives reports an address with the same length.
func (b Boot) Gives(address netip.Prefix) bool { return slices.Contains(b.Addresses, address) }

// Forecast is the answer of the manager that will configure an interface. Manager is nil where none will.
type Forecast struct {
	Boot
	Manager Manager
}

// AtBoot asks every manager in use. It is an error if one could not be asked, and no other gives an address.
func AtBoot(host *probe.Host, link *exec.Link) (Forecast, error) {
	type answer struct {
		Forecast
		err error
	}
	a := probe.Fact(host, "at-boot:"+link.Name, func() (a answer) {
		for _, manager := range presentManagers(host) {
			asked, can := manager.(forecaster)
			if !can {
				a.err = exec.ErrUnknown
				continue
			}
			boot, err := asked.AtBoot(host, link)
			switch {
			case err != nil:
				a.err = err
			case len(boot.Addresses) > 0 || boot.DHCP:
				return answer{Forecast: Forecast{boot, manager}}
			case a.Obstacle == "" && (boot.Source != "" || boot.Obstacle != ""):
				a.Forecast = Forecast{boot, manager}
			}
		}
		return a
	})
	return a.Forecast, a.err
}

// Lasts tells whether the next boot gives an interface an address.
// Where the manager cannot be asked, an address that its files hold is taken to last, and that is not known.
func Lasts(host *probe.Host, link *exec.Link, address netip.Prefix) (lasts, known bool) {
	if link == nil {
		return false, true
	}
	if forecast, err := AtBoot(host, link); err == nil {
		return forecast.Gives(address), true
	}
	_, mentioned := Mention(host, address.Addr())
	return mentioned, !mentioned && host.Root() // some managers keep their files from users
}

var addressLine = regexp.MustCompile(`(?i)^[^#;]*(address|ipv?6?addr|ip +a\w* +add|ifconfig)|^\s*-\s+["']?[0-9a-f.:]+/`)

// Mention finds a line of any manager's files that holds an address, for whatever interface.
func Mention(host *probe.Host, address netip.Addr) (probe.Line, bool) {
	for _, manager := range presentManagers(host) {
		for _, line := range host.Grep(addressLine, manager.ConfigFiles(host)...) {
			if slices.Contains(configfile.AddressesIn(line.Text), address) {
				return line, true
			}
		}
	}
	return probe.Line{}, false
}
