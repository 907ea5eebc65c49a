package local

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"ibwizard/exec"
	"ibwizard/exec/exectest"
	"ibwizard/exec/exectest/check"
)

const testPrompt = "(y/n) [n] : "

func TestJobCommandGetsItsAnswers(t *testing.T) {
	script := exectest.Shell(`for question in expected other; do printf '%s %s' $question "$1"; read answer; echo "<$answer>"; done`,
		testPrompt)
	for prompt, want := range map[string]string{testPrompt: "expected <y>\nother <n>\n", "": "expected <>\nother <>\n"} {
		file, err := os.Create(filepath.Join(t.TempDir(), "log"))
		check.Must(t, err)
		output := runAnswering(t.Context(), exec.Job{Command: script, Prompt: prompt, Agree: []string{"expected"}}, file)
		check.Must(t, file.Close())
		check.Equal(t, "output", strings.ReplaceAll(output.Text, testPrompt, ""), want)
	}
}
