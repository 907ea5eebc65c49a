package networks

import (
	"path"
	"strings"

	"ibwizard/exec"
	"ibwizard/probe"
	"ibwizard/steps"
)

// CheckOwner refuses a manager where a person's files have another one give the interface an address.
func CheckOwner(chosen Manager, c Config) error {
	host := c.Port.Host()
	for _, other := range presentManagers(host) {
		asked, can := other.(forecaster)
		if !can || other == chosen || shareFiles(chosen, other) {
			continue
		}
		boot, _ := asked.AtBoot(host, targetOf(c).Link) // one that cannot be asked is not known to be in the way
		if (len(boot.Addresses) > 0 || boot.DHCP) && !strings.Contains(path.Base(boot.Source), "ibwizard-") {
			return steps.Refuse(codeCannotConfigure, "%s on %s has %s configure %s, and %s would be a rival to it; "+
				"use --network-manager %[3]s, or take the interface out of that file", boot.Source, host.Label(), other.Name(), c.Name(), chosen.Name())
		}
	}
	return nil
}

// shareFiles reports two managers of which one reads what the other writes.
func shareFiles(a, b Manager) bool {
	are := func(x, y Manager) bool { return (a == x && b == y) || (a == y && b == x) }
	return are(netplan{}, networkd{}) || are(networkManager{}, ifcfg{})
}

// leaseKeeper is a manager under which DHCP can go on beside an address of ibwizard's.
type leaseKeeper interface{ keepsLease(Config) bool }

// KeepsLease reports that what DHCP gives the interface outlasts the manager's new files.
func KeepsLease(manager Manager, c Config) bool {
	keeper, can := manager.(leaseKeeper)
	return can && keeper.keepsLease(c)
}

// Reactivate makes a manager apply the files of a person's that an undo restores, where a reload does not.
func Reactivate(manager Manager, port *probe.Port, restoring exec.Plan) exec.Plan {
	var plan exec.Plan
	for _, change := range restoring {
		if write, writes := change.Op.(exec.WriteFile); writes && manager == (networkManager{}) {
			plan = append(plan, networkManager{}.reactivate(port, write)...)
		}
	}
	return plan
}
