package probe

import (
	"cmp"
	"slices"

	"ibwizard/exec/state"
)

// The flags of flint that go past the running firmware, to the flash itself.
const (
	FlagChangePSID = "--allow_psid_change"
	FlagReadFlash  = "--no_fw_ctrl"
)

// Flash is a card's firmware as stored, or why it could not be read.
type Flash struct {
	Firmware
	Err error
}

// Flash asks flint.
func (c *Card) Flash() Flash {
	tools, err := c.Access()
	if err != nil {
		return Flash{Err: err}
	}
	device := c.ToolDevice(tools)
	firmware, err := ParseFlintQuery(c.onCard(tools.Flint, "-d", device, "query"))
	job, _ := c.BurnOfThisBoot()
	if err != nil || !firmware.Controlled() || !slices.Contains(job.Job.Command.Argv, FlagChangePSID) {
		return Flash{firmware, err}
	}
	// Until its reset the firmware gives the PSID that it runs, so only the flash can tell what a burn has left there.
	stored, err := ParseFlintQuery(c.onCard(tools.Flint, "-d", device, FlagReadFlash, "query"))
	if err == nil && stored.PSID != firmware.PSID {
		firmware.RunningPSID, firmware.PSID = firmware.PSID, stored.PSID
		if stored.Version != firmware.Version {
			firmware.Running, firmware.Version = cmp.Or(firmware.Running, firmware.Version), stored.Version
		}
	}
	return Flash{Firmware: firmware}
}

// BurnOfThisBoot is the card's last burn, if the host has not rebooted since. It may have failed.
func (c *Card) BurnOfThisBoot() (job state.JobRecord, succeeded bool) {
	job, err := state.ReadJob(c.Host.View, c.BurnJob())
	if err != nil || job.BootID != c.Host.BootID() {
		return state.JobRecord{}, false
	}
	return job, job.Result != nil && ToolError(*job.Result) == nil
}
