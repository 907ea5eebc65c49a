package peer

import (
	"bufio"
	"fmt"
	"io"
	"os"
	"runtime"
	"strings"

	"ibwizard/exec"
	"ibwizard/exec/text"
)

// ServeCommand is the hidden command under which this binary serves another host.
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

type otherArchError struct {
	host, arch string
	installed  bool
}

func (e *otherArchError) Error() string {
	return text.F("%s is an %s machine and this binary is for %s: install this version of ibwizard there, and try again",
		e.host, e.arch, runtime.GOARCH)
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
