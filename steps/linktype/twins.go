package linktype

import (
	"ibwizard/probe"
	"ibwizard/steps"
)

// refuseSplitTwins refuses two modes for one physical port, which has one setting.
func refuseSplitTwins(env steps.Env, ports []*probe.Port) error {
	for _, port := range ports {
		for _, twin := range steps.Where(ports, port.IsTwinOf) {
			if wantedMode(env, twin) != wantedMode(env, port) {
				return steps.BadInput("%s and %s are one physical port, which has one mode", port.Label(), twin.Label())
			}
		}
	}
	return nil
}
