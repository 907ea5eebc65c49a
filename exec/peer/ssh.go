package peer

import (
	"bufio"
	"context"
	"errors"
	osexec "os/exec"
	"strings"
	"time"

	"ibwizard/exec"
	"ibwizard/exec/local"
	"ibwizard/exec/text"
)

// exitGrace is the time that a process gets to end. A hang-up allows it for the commands there, the program and ssh.
const exitGrace = 3 * time.Second

// Dial reaches a peer through the system's ssh, which asks its own questions on the terminal.
// Unless the peer has this very build, the binary is copied to a private folder there, and removed afterwards.
func Dial(ctx context.Context, target, version string) (*Machine, error) {
	if err := exec.CheckTarget(target); err != nil {
		return nil, err
	}
	peer, err := dial(ctx, target, bootstrap, true)
	var other *otherArchError
	if errors.As(err, &other) && other.installed {
		// A build for another processor cannot be compared byte for byte; its version has to do.
		script := `test "$(ibwizard --version)" = ` + exec.Quote(version) + ` || exit; ` + bootstrap
		if peer, retryErr := dial(ctx, target, script, false); retryErr == nil {
			return peer, nil
		}
	}
	return peer, err
}

func dial(ctx context.Context, target, script string, mayCopy bool) (*Machine, error) {
	program, err := local.FindProgram("ssh")
	if err != nil {
		return nil, err
	}
	// Not tied to the context: after Ctrl+C the connection is still needed to stop what runs over there.
	// ssh shares the terminal and would die of its signals, so a shell sets them to "ignore" first.
	cmd := osexec.CommandContext(context.WithoutCancel(ctx), "/bin/sh", "-c", `trap "" HUP INT; exec "$@"`, "sh",
		program, "-T", "-o", "ConnectTimeout=15", "-o", "ServerAliveInterval=10", "-o", "ServerAliveCountMax=3",
		"--", target, "sh -c "+exec.Quote(script))
	complaints := &exec.Collector{Sink: exec.Discard}
	cmd.Stderr, cmd.WaitDelay = complaints, exitGrace
	stdin, inErr := cmd.StdinPipe()
	stdout, outErr := cmd.StdoutPipe()
	if err := errors.Join(inErr, outErr, cmd.Start()); err != nil {
		return nil, err
	}
	hangUp := func() error {
		_ = stdin.Close()
		defer time.AfterFunc(3*exitGrace, func() { _ = cmd.Process.Kill() }).Stop()
		return cmd.Wait()
	}
	defer context.AfterFunc(ctx, func() { _ = cmd.Process.Kill() })()

	name := target[strings.LastIndexByte(target, '@')+1:]
	reader := bufio.NewReader(stdout)
	if err := shakeHands(name, reader, stdin, mayCopy); err != nil {
		_ = hangUp()
		var other *otherArchError
		if said := (exec.Output{Text: complaints.Finish()}).LastLine(); said != "" && !errors.As(err, &other) {
			err = text.Errorf("%s", said)
		}
		return nil, text.Errorf("cannot use the peer %s: %w", target, err)
	}
	return New(name, reader, stdin, hangUp), nil
}
