package ansible_test

import (
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

// standInSSH runs each command here. It notes a hang-up, and loses the connection when it is told to.
const standInSSH = `#!/bin/bash
case " $* " in
*" -O stop "*) echo hang-up >>"$STAGE/calls"; exit ;;
*" -O "*) exit ;;
esac
output=$(sh -c "${@: -1}"); status=$?
if rm "$STAGE/cut" 2>/dev/null; then echo 'Connection reset by peer' >&2; exit 255; fi
echo "$output"; exit $status
`

// standInWizard has nothing left to do after its first apply.
const standInWizard = `#!/bin/sh
echo "$1" >>"$STAGE/calls"
[ "$1" = keep ] && exit "$KEEP"
[ -e "$STAGE/applied" ] && exec echo '{"changed": false, "revert_in_seconds": null}'
touch "$STAGE/applied"
eval "$APPLY"
`

func TestTheRoleKeepsAChangeOverANewConnection(t *testing.T) {
	if _, err := exec.LookPath("ansible-playbook"); err != nil || testing.Short() {
		t.Skip("this needs Ansible, and some seconds")
	}
	const risky = `echo '{"changed": true, "revert_in_seconds": 59}'`
	for name, c := range map[string]struct {
		apply, keep, calls string
		passes             bool
	}{
		"nothing to keep": {`echo '{"changed": true, "revert_in_seconds": null}'`, "1", "apply", true},
		"reboot due":      {risky + "; exit 3", "0", "apply hang-up keep", true},
		"apply failed":    {risky + "; exit 1", "0", "apply hang-up keep", false},
		"taken back":      {risky, "1", "apply hang-up keep", false},
		"connection cut":  {`touch "$STAGE/cut"`, "0", "apply hang-up keep apply", true},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			stage := t.TempDir()
			for file, content := range map[string]string{"ssh": standInSSH, "wizard": standInWizard, "answers": "link-type: ib\n"} {
				if err := os.WriteFile(filepath.Join(stage, file), []byte(content), 0o700); err != nil {
					t.Fatal(err)
				}
			}
			variables := strings.ReplaceAll("ibwizard_binary=@/wizard ibwizard_answers=@/answers ibwizard_binary_path=@/installed "+
				"ibwizard_answers_path=@/installed.yml ansible_ssh_executable=@/ssh ansible_remote_tmp=@/tmp "+
				"ansible_become=false ansible_python_interpreter=/usr/bin/python3", "@", stage)
			command := exec.Command("ansible-playbook", "playbook.yml", "--inventory", "stand-in,", "--connection", "ssh", "-e", variables)
			command.Env = append(os.Environ(), "LC_ALL=C.UTF-8", "ANSIBLE_HOME="+stage, "ANSIBLE_PIPELINING=1",
				"ANSIBLE_SSH_TRANSFER_METHOD=piped", "STAGE="+stage, "APPLY="+c.apply, "KEEP="+c.keep)
			output, err := command.CombinedOutput()
			noted, _ := os.ReadFile(filepath.Join(stage, "calls"))
			if calls := strings.Join(slices.Compact(strings.Fields(string(noted))), " "); calls != c.calls || (err == nil) != c.passes {
				t.Errorf("got %q and %v; want %q, and a pass to be %t\n%s", calls, err, c.calls, c.passes, output)
			}
		})
	}
}
