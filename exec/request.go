package exec

import (
	"encoding/json"
	"io/fs"
	"time"
)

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
	ReadSource    ReadKind = "source"
	ReadSpeeds    ReadKind = "speeds"
	ReadFEC       ReadKind = "fec"
	ReadLinkFault ReadKind = "link-fault"
	ReadPause     ReadKind = "pause"
	ReadPFC       ReadKind = "pfc"
	ReadModule    ReadKind = "module"
	ReadProcesses ReadKind = "processes"
	ReadKernelLog ReadKind = "kernel-log"
	ReadSelf      ReadKind = "self"
	ReadRDMA      ReadKind = "rdma"
)

// Request is one question to a machine. It changes nothing.
type Request struct {
	Kind ReadKind `json:"kind"`
	// Subject is a path, or the name of a program, interface or address.
	Subject  string    `json:"subject,omitempty"`
	Pattern  string    `json:"pattern,omitempty"`
	Offset   int       `json:"offset,omitempty"`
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
	Data      Blob           `json:"data,omitempty"`
	Names     []string       `json:"names,omitempty"`
	Number    int64          `json:"number,omitempty"`
	Info      *FileInfo      `json:"info,omitempty"`
	Output    *Output        `json:"output,omitempty"`
	Network   *Network       `json:"network,omitempty"`
	Speeds    *Speeds        `json:"speeds,omitempty"`
	FEC       *FEC           `json:"fec,omitempty"`
	LinkFault *LinkFault     `json:"link_fault,omitempty"`
	Pause     *Pause         `json:"pause,omitempty"`
	PFC       *PFC           `json:"pfc,omitempty"`
	Processes []Process      `json:"processes,omitempty"`
	Self      *Self          `json:"self,omitempty"`
	RDMA      []RDMAResource `json:"rdma,omitempty"`
	Err       *Failure       `json:"err,omitempty"`
}

// Failed is Err as an error; it is nil for an answer.
func (r Response) Failed() error {
	if r.Err == nil {
		return nil
	}
	return r.Err
}

// Outcome is how the command or operation ended, or why that is not known.
func (r Response) Outcome() Output {
	output, err := required(r.Output, r.Failed())
	if err != nil {
		output.Err = Fail(err)
		output.TimedOut = r.Output != nil && r.Output.TimedOut
	}
	return output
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

// RDMAResource is a queue pair, or a connection of rdma_cm.
type RDMAResource struct {
	Device string `json:"device"`
	// Port is 0 until it is bound to one.
	Port int `json:"port"`
	// Name is that of the process, or with PID 0 of a module.
	PID       int    `json:"pid"`
	Name      string `json:"name"`
	Listening bool   `json:"listening"`
}

// Self describes the process that serves a machine.
type Self struct {
	UID  int    `json:"uid"`
	PID  int    `json:"pid"`
	Arch string `json:"arch"`
	Home string `json:"home"`
	Dir  string `json:"dir"`
}

func (r Request) key() string {
	if r.Command == nil && r.Exchange == nil && r.Kind != ReadModule {
		return string(r.Kind) + " " + r.Subject + " " + r.Pattern
	}
	// Timeouts are left out, so that a release can change one and still replay older bundles.
	if r.Command != nil {
		command := r.Command.Within(0)
		r.Command = &command
	}
	if r.Exchange != nil {
		exchange := *r.Exchange
		exchange.Timeout = 0
		r.Exchange = &exchange
	}
	encoded, _ := json.Marshal(r) // plain data always encodes
	return Blob(encoded).SHA256()
}
