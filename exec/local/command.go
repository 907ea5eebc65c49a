package local

import (
	"context"
	"errors"
	"io"
	"os"
	osexec "os/exec"
	"runtime"
	"strings"
	"syscall"
	"time"

	"golang.org/x/sys/unix"

	"ibwizard/exec"
	"ibwizard/exec/text"
)

const (
	defaultCommandTimeout = 2 * time.Minute
	// stopGrace is the time between SIGTERM and SIGKILL.
	stopGrace = 3 * time.Second
)

// prepare makes a process in a session of its own, so that it can neither ask the terminal nor be hit by Ctrl+C.
func prepare(ctx context.Context, command exec.Command) (*osexec.Cmd, error) {
	if len(command.Argv) == 0 {
		return nil, text.Error("an empty command")
	}
	program, err := FindProgram(command.Argv[0])
	if err != nil {
		return nil, err
	}
	cmd := osexec.CommandContext(ctx, program, command.Argv[1:]...)
	cmd.Env = append(append(os.Environ(), "LC_ALL=C", "PATH="+searchPath()), command.Env...)
	cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
	cmd.Cancel = func() error { return unix.Kill(-cmd.Process.Pid, unix.SIGTERM) }
	cmd.WaitDelay = stopGrace
	return cmd, nil
}

func runCommand(ctx context.Context, command exec.Command, sink exec.Sink) exec.Output {
	if command.Steady {
		ctx = context.WithoutCancel(ctx)
	}
	if command.Timeout == 0 {
		command.Timeout = defaultCommandTimeout
	}
	ctx, cancel := context.WithTimeout(ctx, command.Timeout)
	defer cancel()
	cmd, err := prepare(ctx, command)
	if err != nil {
		return exec.Output{Err: exec.Fail(err)}
	}
	if command.Stdin != nil {
		// A file, not a pipe: some tools open /dev/stdin and seek in it.
		stdin, err := memoryFile(command.Stdin)
		if err != nil {
			return exec.Output{Err: exec.Fail(err)}
		}
		defer stdin.Close()
		cmd.Stdin = stdin
	}
	collector := &exec.Collector{Sink: sink}
	err = abandonIfStuck(ctx, 3*stopGrace, collector, func(out io.Writer) error {
		if command.Steady {
			return runDetachedFromOutput(ctx, cmd, out)
		}
		return runTied(cmd, out)
	})
	output := outputOf(err)
	if err != nil && errors.Is(ctx.Err(), context.DeadlineExceeded) {
		output.TimedOut, output.Err = true, nil
	}
	output.Text = collector.Finish()
	return output
}

// runTied runs a process that dies with this one, and leaves no child behind.
func runTied(cmd *osexec.Cmd, out io.Writer) error {
	// The death signal follows the thread that started the process.
	runtime.LockOSThread()
	defer runtime.UnlockOSThread()
	cmd.SysProcAttr.Pdeathsig = unix.SIGKILL
	cmd.Stdout, cmd.Stderr = out, out
	err := cmd.Run()
	if err != nil {
		killGroup(cmd)
	}
	if errors.Is(err, osexec.ErrWaitDelay) {
		return nil // it succeeded, and only a child held the pipe
	}
	return err
}

func killGroup(cmd *osexec.Cmd) {
	if cmd.Process != nil {
		_ = unix.Kill(-cmd.Process.Pid, unix.SIGKILL) // usually none is left
	}
}

// runDetachedFromOutput gives the process a file to write to: a pipe would kill it if this process died.
func runDetachedFromOutput(ctx context.Context, cmd *osexec.Cmd, out io.Writer) error {
	file, err := memoryFile(nil)
	if err != nil {
		return err
	}
	defer file.Close()
	cmd.Stdout, cmd.Stderr = file, file
	if err := cmd.Start(); err != nil {
		return err
	}
	defer func() {
		if ctx.Err() != nil {
			killGroup(cmd)
		}
	}()
	return followUntilExit(cmd, file, func(data []byte, end int64) {
		_, _ = out.Write(data)
		// Give back the memory of what has been read.
		_ = unix.Fallocate(int(file.Fd()), unix.FALLOC_FL_PUNCH_HOLE|unix.FALLOC_FL_KEEP_SIZE, 0, end)
	})
}

func memoryFile(content []byte) (*os.File, error) {
	fd, err := unix.MemfdCreate("ibwizard", unix.MFD_CLOEXEC)
	if err != nil {
		return nil, text.Errorf("cannot make a file in memory: %w", err)
	}
	file := os.NewFile(uintptr(fd), "memory")
	if _, err := file.WriteAt(content, 0); err != nil {
		return nil, errors.Join(err, file.Close())
	}
	return file, nil
}

func outputOf(err error) exec.Output {
	var exit *osexec.ExitError
	if !errors.As(err, &exit) {
		return exec.Output{Err: exec.Fail(err)}
	}
	output := exec.Output{Exit: exit.ExitCode()}
	if status, ok := exit.Sys().(syscall.WaitStatus); ok && status.Signaled() {
		output.Signal = strings.ToLower(status.Signal().String())
	}
	return output
}
