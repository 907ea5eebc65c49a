// Package exec is the only door to a machine: its files, commands, network, clock and stored state.
// Probes get a View, which only looks. An Applier makes changes.
package exec

import "context"

// Machine is this host, a simulated one, a recorded one or a peer.
// Requests and operations are plain data, so that they can be recorded and sent over ssh.
type Machine interface {
	// Name is empty for this host.
	Name() string
	Read(context.Context, Request) Response
	Apply(context.Context, Op, Sink) Output
	Clock
}
