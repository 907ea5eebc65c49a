// Package replay lets the probes of this release run on a bundle that another release recorded.
// It knows which other questions a recorded tool output, packet or sysfs folder answers.
package replay

import (
	"ibwizard/exec"
	"ibwizard/exec/bundle"
)

var dialects = []bundle.Dialect{
	{Name: "sysfs", Implied: impliedBySysfs},
	{Name: "packet", Topic: packetTopic, Answer: answerPacket},
	{Name: "tool", Topic: toolTopic, Answer: answerTool},
}

// New makes a machine of one recorded host.
func New(recording bundle.Recording) *bundle.Replay { return bundle.NewReplay(recording, dialects) }

// Open makes machines of a bundle, or of a folder that holds sys/. It also returns the bundle's ports.
func Open(location string) ([]exec.Machine, []string, error) { return bundle.Open(location, dialects) }
