package peer

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"os"

	"ibwizard/exec"
	"ibwizard/exec/local"
	"ibwizard/exec/text"

	osexec "os/exec"
	"regexp"
	"runtime"
	"strings"
	"time"
)

// ServeCommand is the hidden command under which this binary serves a Peer.
// It must print Greeting and one more word on a line before it calls Serve.
const ServeCommand = "__serve"

// Greeting starts each line of the handshake, which sets it apart from what a login script prints.
const Greeting = "ibwizard-peer"

// bootstrap runs on the peer. It is one connection from start to end, so ssh asks for a password once.
// It is one line and holds no "!", since the user's login shell may be csh.
const bootstrap = `have=$(command -v ibwizard); ` +
	`echo "` + Greeting + ` $(uname -m) $(test -n "$have" && sha256sum <"$have")"; read size || exit; ` +
	`if test "$size" -gt 0; then ` +
	`for base in "${TMPDIR:-/tmp}" /var/tmp "$HOME"; do ` +
	`dir=$(mktemp -d "$base/ibwizard.XXXXXX") || continue; have=$dir/ibwizard; ` +
	`: >"$have" && chmod 700 "$have" && test -x "$have" && break; rm -rf "$dir"; done; ` +
	`trap "rm -rf \"$dir\"" EXIT; trap exit HUP INT TERM PIPE; head -c "$size" >"$have"; fi; ` +
	`if test "$(id -u)" -ne 0 && sudo -n true 2>/dev/null; then sudo -n "$have" ` + ServeCommand +
	`; else "$have" ` + ServeCommand + `; fi`

var sshTarget = regexp.MustCompile(`^([\w.\\$][\w.@\\$-]*@)?[\w:\[][\w.:%\[\]-]*$`)

// CheckTarget accepts [USER@]HOST, and nothing that ssh could take for an option.
func CheckTarget(target string) error {
	if !sshTarget.MatchString(target) {
		return text.Errorf("%q is not a host; write HOST or USER@HOST", target)
	}
	return nil
}

// Dial reaches a peer through the system's ssh, which asks its own questions on the terminal.
// Unless the peer has this very build, the binary is copied to a private folder there, and removed afterwards.
func Dial(ctx context.Context, target, version string) (*Machine, error) {
	if err := CheckTarget(target); err != nil {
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

type otherArchError struct {
	host, arch string
	installed  bool
}

func (e *otherArchError) Error() string {
	return fmt.Sprintf("%s is an %s machine and this binary is for %s: install this version of ibwizard there, and try again",
		e.host, e.arch, runtime.GOARCH)
}

func dial(ctx context.Context, target, script string, mayCopy bool) (*Machine, error) {
	program, err := local.FindProgram("ssh")
	if err != nil {
		return nil, err
	}
	// Not tied to the context: after Ctrl+C the connection is still needed to stop what runs over there.
	// ssh shares the terminal, and so its signals. It leaves alone those that it finds ignored.
	cmd := osexec.CommandContext(context.WithoutCancel(ctx), "/bin/sh", "-c", `trap "" HUP INT; exec "$@"`, "sh", program, "-T", "-o", "ConnectTimeout=15",
		"-o", "ServerAliveInterval=10", "-o", "ServerAliveCountMax=3", "--", target, "sh -c "+exec.Quote(script))
	complaints := &exec.Collector{Sink: exec.Discard}
	cmd.Stderr, cmd.WaitDelay = complaints, local.StopGrace
	stdin, inErr := cmd.StdinPipe()
	stdout, outErr := cmd.StdoutPipe()
	if err := errors.Join(inErr, outErr, cmd.Start()); err != nil {
		return nil, err
	}
	hangUp := func() error {
		_ = stdin.Close()
		defer time.AfterFunc(3*local.StopGrace, func() { _ = cmd.Process.Kill() }).Stop()
		return cmd.Wait()
	}
	defer context.AfterFunc(ctx, func() { _ = cmd.Process.Kill() })()

	name := target[strings.LastIndexByte(target, '@')+1:]
	reader := bufio.NewReader(stdout)
	if err := shakeHands(name, reader, stdin, mayCopy); err != nil {
		_ = hangUp()
		var other *otherArchError
		if said := (exec.Output{Text: complaints.Finish()}).LastLine(); said != "" && !errors.As(err, &other) {
			err = errors.New(said)
		}
		return nil, text.Errorf("cannot use the peer %s: %w", target, err)
	}
	return New(name, reader, stdin, hangUp), nil
}

func shakeHands(host string, reader *bufio.Reader, stdin io.Writer, mayCopy bool) error {
	hello, err := awaitGreeting(reader)
	if err != nil {
		return err
	}
	binary, err := os.ReadFile(exec.ThisProgram)
	if err != nil {
		return err
	}
	arch := map[string]string{"x86_64": "amd64", "aarch64": "arm64"}[hello[0]]
	installed := len(hello) > 1
	switch {
	case !mayCopy || (installed && hello[1] == exec.Blob(binary).SHA256()):
		binary = nil
	case arch != runtime.GOARCH && hello[0] != runtime.GOARCH:
		return &otherArchError{host, text.Clean(hello[0]), installed}
	}
	if _, err := fmt.Fprintf(stdin, "%d\n%s", len(binary), binary); err != nil {
		return err
	}
	_, err = awaitGreeting(reader)
	return err
}

func awaitGreeting(reader *bufio.Reader) ([]string, error) {
	for {
		line, err := reader.ReadString('\n')
		if err != nil {
			return nil, text.Error("the connection closed")
		}
		_, rest, _ := strings.Cut(line, Greeting+" ")
		if words := strings.Fields(rest); len(words) > 0 {
			return words, nil
		}
	}
}
