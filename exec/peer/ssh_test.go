package peer

import (
	"bufio"
	"context"
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"

	"ibwizard/exec"
	"ibwizard/exec/exectest"
	"ibwizard/exec/exectest/check"
	"ibwizard/exec/local"
)

// TestMain lets the test binary, which Dial copies, be the program on the peer.
func TestMain(m *testing.M) {
	if slices.Contains(os.Args, ServeCommand) {
		fmt.Println(Greeting, "ready")
		_ = Serve(context.Background(), new(local.Machine), os.Stdin, os.Stdout)
		return
	}
	m.Run()
}

// fakeSSH puts a script in ssh's place, and returns the peer's folder for temporary files.
func fakeSSH(t *testing.T, script string) string {
	bin, temporary := t.TempDir(), t.TempDir()
	for name, body := range map[string]string{"ssh": script, "sudo": "exit 1"} {
		check.Must(t, os.WriteFile(bin+"/"+name, []byte("#!/bin/sh\n"+body), 0o755))
	}
	t.Setenv("PATH", bin+":"+os.Getenv("PATH"))
	t.Setenv("TMPDIR", temporary)
	return temporary
}

func TestDialCopiesTheProgramAndRemovesIt(t *testing.T) {
	temporary := fakeSSH(t, `for command; do :; done; printf 'A login script\nwithout a last newline'; exec sh -c "$command"`)
	peer, err := Dial(t.Context(), "admin@far", "test")
	check.Must(t, err)
	check.Equal(t, "name", peer.Name(), "far")
	check.Equal(t, "copies seen from there", len(exec.NewView(t.Context(), peer).Glob(temporary+"/ibwizard.*/ibwizard")), 1)
	check.Must(t, peer.Close())
	left := exectest.NamesIn(t, temporary)
	check.Equal(t, "files left", len(left), 0)
}

func TestDialSaysWhyItFailed(t *testing.T) {
	for script, reason := range map[string]string{
		`echo 'Permission denied (publickey).' >&2; exit 255`: "cannot use the peer far: Permission denied (publickey).",
		`echo ` + Greeting + ` vax; cat`:                      "vax machine",
	} {
		fakeSSH(t, script)
		_, err := Dial(t.Context(), "far", "test")
		check.FailsWith(t, err, reason)
	}
}

func TestTargetIsNeverAnOption(t *testing.T) {
	for target, valid := range map[string]bool{
		"pve2": true, "root@10.0.0.2": true, "a.b@corp@host-1.example": true, "fe80::1%ib0": true,
		"": false, "-oProxyCommand=x": false, "root@-x": false, "a b": false, "a;b": false, "a\n": false, "root@": false,
	} {
		check.Equal(t, target, exec.CheckTarget(target) == nil, valid)
	}
}

func FuzzHandshake(f *testing.F) {
	f.Add("motd\n" + Greeting + " x86_64\n")
	f.Fuzz(func(t *testing.T, text string) {
		words, err := awaitGreeting(bufio.NewReader(strings.NewReader(text)))
		check.Equal(t, "has words", len(words) > 0, err == nil)
	})
}

func FuzzCheckTarget(f *testing.F) {
	f.Add("root@far")
	f.Fuzz(func(t *testing.T, target string) {
		if exec.CheckTarget(target) == nil && (target[0] == '-' || strings.ContainsAny(target, " \n;'\"`")) {
			t.Errorf("%q was accepted", target)
		}
	})
}
