package tune

import (
	"ibwizard/probe"
	"ibwizard/steps"
	"ibwizard/steps/system"
)

var mtuSmall = &steps.Kind{
	Code: "mtu-small", Severity: steps.Info, Status: steps.OK, Rung: steps.RungTraffic,
	Symptom: "TCP, and RoCE too, stay below the link's rate.",
	Cause:   "Small packets cost more work for each byte.",
	ByHand:  "Raise it at both ends, and on any switch between, with `ibwizard run ip --mtu 9000` or `--ipoib-mode connected`.",
}

func judgeMTU(port *probe.Port, result *steps.Result) {
	link := port.Link()
	smallFrames := link != nil && port.Layer == probe.Ethernet && link.MTU < 4200
	couldConnect := link != nil && link.Up && port.CanConnect() && port.IPoIBMode() == system.Datagram
	if smallFrames || couldConnect {
		result.Find(mtuSmall.OnPort(port, "%s has an MTU of %d", link.Name, link.MTU))
	}
}
