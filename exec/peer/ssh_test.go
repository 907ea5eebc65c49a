package peer

import (
	"context"
	"fmt"
	"os"
	"slices"
	"testing"

	"ibwizard/exec"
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
		must(t, os.WriteFile(bin+"/"+name, []byte("#!/bin/sh\n"+body), 0o755))
	}
	t.Setenv("PATH", bin+":"+os.Getenv("PATH"))
	t.Setenv("TMPDIR", temporary)
	return temporary
}

func TestDialCopiesTheProgramAndRemovesIt(t *testing.T) {
	temporary := fakeSSH(t, `for command; do :; done; printf 'A login script\nwithout a last newline'; exec sh -c "$command"`)
	peer, err := Dial(t.Context(), "admin@far", "test")
	must(t, err)
	equal(t, "name", peer.Name(), "far")
	equal(t, "copies seen from there", len(exec.NewView(t.Context(), peer).Glob(temporary+"/ibwizard.*/ibwizard")), 1)
	must(t, peer.Close())
	left, _ := local.listDir(temporary)
	equal(t, "files left", len(left), 0)
}

func TestDialSaysWhyItFailed(t *testing.T) {
	for script, reason := range map[string]string{
		`echo 'Permission denied (publickey).' >&2; exit 255`: "cannot use the peer far: Permission denied (publickey).",
		`echo ` + Greeting + ` vax; cat`:                      "vax machine",
	} {
		fakeSSH(t, script)
		_, err := Dial(t.Context(), "far", "test")
		failsWith(t, err, reason)
	}
}

func TestTargetIsNeverAnOption(t *testing.T) {
	for target, valid := range map[string]bool{
		"pve2": true, "root@10.0.0.2": true, "a.b@corp@host-1.example": true, "fe80::1%ib0": true,
		"": false, "-oProxyCommand=x": false, "root@-x": false, "a b": false, "a;b": false, "a\n": false, "root@": false,
	} {
		equal(t, target, CheckTarget(target) == nil, valid)
	}
}
