// Package local is this host as an exec.Machine.
// It reads and changes files, runs commands and detached jobs, and talks to the kernel.
package local

import (
	"context"
	"errors"
	"os"
	"os/user"
	"path/filepath"
	"runtime"

	"ibwizard/exec"
	"ibwizard/exec/archive"
	"ibwizard/exec/state"
	"ibwizard/exec/text"
)

// Machine is this host.
type Machine struct {
	exec.WallClock
	lock state.LockFile
}

// Name implements Machine.
func (*Machine) Name() string { return "" }

// Read implements Machine.
func (*Machine) Read(ctx context.Context, request exec.Request) exec.Response {
	var r exec.Response
	var value string
	var err error
	switch subject := request.Subject; request.Kind {
	case exec.ReadFile:
		r.Data, err = readFile(subject, request.Limit)
	case exec.ReadTail:
		r.Data, err = readTail(subject, request.Limit)
	case exec.ReadMatches:
		var content exec.Blob
		if content, err = readFile(subject, exec.MaxFileSize); err == nil {
			r.Names, err = exec.MatchLines(string(content), request.Pattern)
		}
	case exec.ReadDir:
		r.Names, err = listDir(subject)
	case exec.ReadLink:
		value, err = os.Readlink(subject)
	case exec.ReadRealPath:
		value, err = filepath.EvalSymlinks(subject)
	case exec.ReadInfo:
		r.Info, err = readInfo(subject)
	case exec.ReadFreeSpace:
		r.Number, err = freeSpace(subject)
	case exec.ReadProgram:
		value, err = FindProgram(subject)
	case exec.ReadCommand:
		output := runCommand(ctx, *request.Command, exec.Discard)
		r.Output = &output
	case exec.ReadDevice:
		r.Data, err = exchange(subject, *request.Exchange)
	case exec.ReadNetwork:
		r.Network, err = readNetwork()
	case exec.ReadRoute:
		value, err = readRoute(subject)
	case exec.ReadSource:
		value, err = readSource(subject)
	case exec.ReadSpeeds:
		r.Speeds, err = readSpeeds(subject)
	case exec.ReadFEC:
		r.FEC, err = readFEC(subject)
	case exec.ReadLinkFault:
		r.LinkFault, err = readLinkFault(subject)
	case exec.ReadPause:
		r.Pause, err = readPause(subject)
	case exec.ReadPFC:
		r.PFC, err = readPFC(subject)
	case exec.ReadModule:
		r.Data, err = readModule(subject, request.Offset, int(request.Limit))
	case exec.ReadProcesses:
		r.Processes, err = readProcesses(subject)
	case exec.ReadKernelLog:
		value, err = readKernelLog(subject)
	case exec.ReadRDMA:
		r.RDMA, err = readRDMAResources()
	case exec.ReadSelf:
		r.Self = readSelf()
	default:
		err = text.Errorf("request %q: %w", request.Kind, exec.ErrUnknown)
	}
	if value != "" {
		r.Data = exec.Blob(value)
	}
	r.Err = exec.Fail(err)
	return r
}

// Apply implements Machine.
func (l *Machine) Apply(ctx context.Context, op exec.Op, sink exec.Sink) exec.Output {
	var err error
	switch op := op.(type) {
	case exec.Command:
		return runCommand(ctx, op, sink)
	case exec.Job:
		return startJob(ctx, l, op, sink)
	case exec.Opening:
		return holdOpen(ctx, op, sink)
	case exec.FollowJob:
		return followJob(ctx, l, op.Name, sink)
	case exec.WriteFile:
		err = writeFile(op.Path, op.Content, op.Mode)
	case exec.CopyIn:
		err = writeFile(op.To, op.Data, 0o600)
	case exec.RemoveFile:
		err = removeFile(op)
	case exec.SetAttribute:
		err = setAttribute(ctx, op, l.lock.File())
	case exec.Netlink:
		err = applyNetlink(op)
	case exec.Download:
		err = download(ctx, op, sink)
	case exec.Unpack:
		err = archive.Unpack(op)
	case exec.Lock:
		err = l.lock.Set(op)
	default:
		err = text.Errorf("operation %T: %w", op, errors.ErrUnsupported)
	}
	return exec.Output{Err: exec.Fail(err)}
}

func readSelf() *exec.Self {
	dir, _ := os.Getwd() // a deleted folder has no name
	home := os.Getenv("HOME")
	// Under sudo, "~" means the home of the person who typed it.
	if name := os.Getenv("SUDO_USER"); name != "" {
		if account, err := user.Lookup(name); err == nil {
			home = account.HomeDir
		}
	}
	return &exec.Self{UID: os.Geteuid(), PID: os.Getpid(), Arch: runtime.GOARCH, Home: home, Dir: dir}
}
