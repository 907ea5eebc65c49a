// Package exec is the only door to a machine: its files, commands, network, clock and stored state.
// Probes get a View, which only looks. An Applier makes changes.
package exec

import (
	"context"
	"io/fs"
	"time"
)

// Machine is this host, a simulated one, a recorded one or a peer.
// Requests and operations are plain data, so that they can be recorded and sent over ssh.
type Machine interface {
	// Name is empty for this host.
	Name() string
	Read(context.Context, Request) Response
	Apply(context.Context, Op, Sink) Output
	Clock
}

// Clock lets simulated and recorded machines wait at their own pace.
type Clock interface {
	Now() time.Time
	// Sleep returns false if the context ended first.
	Sleep(context.Context, time.Duration) bool
}

// WallClock is real time.
type WallClock struct{}

// Now implements Clock.
func (WallClock) Now() time.Time { return time.Now() }

// Sleep implements Clock.
func (WallClock) Sleep(ctx context.Context, d time.Duration) bool {
	timer := time.NewTimer(d)
	defer timer.Stop()
	select {
	case <-ctx.Done():
		return false
	case <-timer.C:
		return true
	}
}

// ReadKind says what a Request asks for.
type ReadKind string

// The kinds of request. Their values are stored in bundles.
const (
	ReadFile      ReadKind = "file"
	ReadTail      ReadKind = "tail"
	ReadMatches   ReadKind = "matches"
	ReadDir       ReadKind = "dir"
	ReadLink      ReadKind = "link"
	ReadRealPath  ReadKind = "realpath"
	ReadInfo      ReadKind = "info"
	ReadFreeSpace ReadKind = "free-space"
	ReadProgram   ReadKind = "program"
	ReadCommand   ReadKind = "command"
	ReadDevice    ReadKind = "device"
	ReadNetwork   ReadKind = "network"
	ReadRoute     ReadKind = "route"
	ReadSpeeds    ReadKind = "speeds"
	ReadProcesses ReadKind = "processes"
	ReadKernelLog ReadKind = "kernel-log"
	ReadSelf      ReadKind = "self"
)

// Request is one question to a machine. It changes nothing.
type Request struct {
	Kind ReadKind `json:"kind"`
	// Subject is a path, or the name of a program, interface or address.
	Subject  string    `json:"subject,omitempty"`
	Pattern  string    `json:"pattern,omitempty"`
	Limit    int64     `json:"limit,omitempty"`
	Command  *Command  `json:"command,omitempty"`
	Exchange *Exchange `json:"exchange,omitempty"`
}

// Exchange is one message to a character device and its reply, after an ioctl that prepares the descriptor.
type Exchange struct {
	Ioctl    uint          `json:"ioctl"`
	Argument Blob          `json:"argument"`
	Message  Blob          `json:"message"`
	Timeout  time.Duration `json:"timeout"`
}

// Response holds the one field that answers the request, or Err.
type Response struct {
	Data      Blob      `json:"data,omitempty"`
	Names     []string  `json:"names,omitempty"`
	Number    int64     `json:"number,omitempty"`
	Info      *FileInfo `json:"info,omitempty"`
	Output    *Output   `json:"output,omitempty"`
	Network   *Network  `json:"network,omitempty"`
	Speeds    *Speeds   `json:"speeds,omitempty"`
	Processes []Process `json:"processes,omitempty"`
	Self      *Self     `json:"self,omitempty"`
	Err       *Failure  `json:"err,omitempty"`
}

// FileInfo describes a file, after following links.
type FileInfo struct {
	Mode fs.FileMode   `json:"mode"`
	Size int64         `json:"size"`
	Age  time.Duration `json:"age"`
}

// Process is one running program of this host, not of a container on it.
type Process struct {
	PID    int           `json:"pid"`
	Argv   []string      `json:"argv"`
	Cgroup string        `json:"cgroup"`
	Age    time.Duration `json:"age"`
}

// Self describes the process that serves a machine.
type Self struct {
	UID  int    `json:"uid"`
	PID  int    `json:"pid"`
	Arch string `json:"arch"`
	Home string `json:"home"`
	Dir  string `json:"dir"`
}
