package exec

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/user"
	"path/filepath"
	"runtime"
)

// Local is this host.
type Local struct {
	WallClock
	lock lockFile
}

// Name implements Machine.
func (*Local) Name() string { return "" }

// Read implements Machine.
func (*Local) Read(ctx context.Context, request Request) Response {
	var r Response
	var text string
	var err error
	switch subject := request.Subject; request.Kind {
	case ReadFile:
		r.Data, err = readFile(subject, request.Limit)
	case ReadTail:
		r.Data, err = readTail(subject, request.Limit)
	case ReadMatches:
		var content Blob
		if content, err = readFile(subject, MaxFileSize); err == nil {
			r.Names, err = MatchLines(string(content), request.Pattern)
		}
	case ReadDir:
		r.Names, err = listDir(subject)
	case ReadLink:
		text, err = os.Readlink(subject)
	case ReadRealPath:
		text, err = filepath.EvalSymlinks(subject)
	case ReadInfo:
		r.Info, err = readInfo(subject)
	case ReadFreeSpace:
		r.Number, err = freeSpace(subject)
	case ReadProgram:
		text, err = findProgram(subject)
	case ReadCommand:
		output := runCommand(ctx, *request.Command, Discard)
		r.Output = &output
	case ReadDevice:
		r.Data, err = exchange(subject, *request.Exchange)
	case ReadNetwork:
		r.Network, err = readNetwork()
	case ReadRoute:
		text, err = readRoute(subject)
	case ReadSpeeds:
		r.Speeds, err = readSpeeds(subject)
	case ReadProcesses:
		r.Processes, err = readProcesses(subject)
	case ReadKernelLog:
		text, err = readKernelLog(subject)
	case ReadSelf:
		r.Self = readSelf()
	default:
		err = fmt.Errorf("request %q: %w", request.Kind, ErrUnknown)
	}
	if text != "" {
		r.Data = Blob(text)
	}
	r.Err = Fail(err)
	return r
}

// Apply implements Machine.
func (l *Local) Apply(ctx context.Context, op Op, sink Sink) Output {
	var err error
	switch op := op.(type) {
	case Command:
		return runCommand(ctx, op, sink)
	case Job:
		return startJob(ctx, l, op, sink)
	case FollowJob:
		return followJob(ctx, l, op.Name, sink)
	case WriteFile:
		err = writeFile(op.Path, op.Content, op.Mode)
	case CopyIn:
		err = writeFile(op.To, op.Data, 0o600)
	case RemoveFile:
		err = removeFile(op)
	case SetAttribute:
		err = setAttribute(op)
	case Netlink:
		err = applyNetlink(op)
	case Download:
		err = download(ctx, op, sink)
	case Unpack:
		err = unpack(op)
	case Lock:
		err = l.lock.set(op)
	default:
		err = fmt.Errorf("operation %T: %w", op, errors.ErrUnsupported)
	}
	return Output{Err: Fail(err)}
}

func readSelf() *Self {
	dir, _ := os.Getwd() // a deleted folder has no name
	home := os.Getenv("HOME")
	// Under sudo, "~" means the home of the person who typed it.
	if name := os.Getenv("SUDO_USER"); name != "" {
		if account, err := user.Lookup(name); err == nil {
			home = account.HomeDir
		}
	}
	return &Self{UID: os.Geteuid(), PID: os.Getpid(), Arch: runtime.GOARCH, Home: home, Dir: dir}
}
