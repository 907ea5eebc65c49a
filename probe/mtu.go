package probe

import (
	"regexp"
	"strconv"

	"ibwizard/exec"
)

var maxMTU = regexp.MustCompile(`\bmaxmtu (\d+)`)

// MaxMTU is the most that the driver takes on the port's interface; 0 where it does not say. Sysfs has no file for it.
func (p *Port) MaxMTU() int {
	match := maxMTU.FindStringSubmatch(p.Host().Query(exec.Run("ip", "-details", "link", "show", "dev", p.Netdev)).Text)
	if match == nil {
		return 0
	}
	limit, _ := strconv.Atoi(match[1])
	return limit
}

// MaxDatagramMTU is what a ConnectX-3's port leaves for IPoIB in datagram mode; 0 where the driver does not say.
func (p *Port) MaxDatagramMTU() int {
	const header = 4
	size, _ := strconv.Atoi(p.Host().Value(p.modeAttribute() + "_mtu"))
	return max(size-header, 0)
}
