package probe

import "ibwizard/exec"

// A bundle outlives the probes that recorded it. These tell a replay which other questions its facts answer.
func init() {
	exec.RegisterDialect(exec.Dialect{Name: "sysfs", Implied: impliedBySysfs})
	exec.RegisterDialect(exec.Dialect{Name: "packet", Topic: packetTopic, Answer: answerPacket})
	exec.RegisterDialect(exec.Dialect{Name: "tool", Topic: toolTopic, Answer: answerTool})
}
