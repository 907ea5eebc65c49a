// Package checklist is the ordered list of steps.
package checklist

import (
	"ibwizard/steps"
	"ibwizard/steps/bandwidth"
	"ibwizard/steps/detect"
	"ibwizard/steps/firmware"
	"ibwizard/steps/ip"
	"ibwizard/steps/linktype"
	"ibwizard/steps/mft"
	"ibwizard/steps/opensm"
	"ibwizard/steps/packages"
	"ibwizard/steps/share"
	"ibwizard/steps/tune"
)

// Steps lists them in order. The first eight keep their numbers, so a new one goes at the end.
func Steps() []steps.Step {
	return []steps.Step{
		detect.Step{},
		packages.Step{},
		mft.Step{},
		firmware.Step{},
		linktype.Step{},
		opensm.Step{},
		ip.Step{},
		bandwidth.Step{},
		tune.Step{},
		share.Step{},
	}
}
