package probe

import "ibwizard/exec/bundle"

// A bundle outlives the probes that recorded it. These tell a replay which other questions its facts answer.
func init() {
	bundle.RegisterDialect(bundle.Dialect{Name: "sysfs", Implied: impliedBySysfs})
	bundle.RegisterDialect(bundle.Dialect{Name: "packet", Topic: packetTopic, Answer: answerPacket})
	bundle.RegisterDialect(bundle.Dialect{Name: "tool", Topic: toolTopic, Answer: answerTool})
}
