package exec_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"ibwizard/exec"
	"ibwizard/exec/exectest"
	"ibwizard/exec/exectest/check"
	"ibwizard/exec/local"
)

// Texts are rich in all that a shell gives a meaning to.
var shellText = rapid.Map(rapid.SliceOfN(rapid.SampledFrom([]string{
	"a", "n", "e", "0", " ", "\t", "\n", "\r", "'", `"`, `\`, `\c`, "$", "$(echo x)", "`", "*", "?", "[", "{a,b}",
	"~", "#", "!", "&", ";", "|", "(",
	"-", "=", "%", "%s", "固", "\xff", "\x1b",
}), 0, 8), func(parts []string) string { return strings.Join(parts, "") })

// forSeeds is a property test that draws the same examples on every run.
func forSeeds(t *testing.T, check func(t *testing.T, texts []string, paste func(line string) string)) {
	dir := t.TempDir()
	t.Chdir(dir)
	exectest.Put(t, "a", "") // something for a wildcard to match
	for seed := range 100 {
		check(t, rapid.SliceOfN(shellText, 3, 3).Example(seed), func(line string) string {
			output := apply(t, exectest.Shell(line))
			if err := output.Failed(); err != nil {
				t.Fatalf("%q: %v", line, err)
			}
			return output.Text
		})
	}
}

func TestQuotedWordsReadBackTheSame(t *testing.T) {
	forSeeds(t, func(t *testing.T, words []string, paste func(string) string) {
		check.Equal(t, "words", paste(`printf '%s\0' `+exec.Quote(words...)), strings.Join(words, "\x00")+"\x00")
	})
}

func TestPastedCommandDoesWhatRuns(t *testing.T) {
	forSeeds(t, func(t *testing.T, texts []string, paste func(string) string) {
		command := exectest.Shell(`printf '%s\0' "$1" "$SETTING"; cat`, texts[0])
		command.Env, command.Stdin = []string{"SETTING=" + texts[1]}, exec.Blob(texts[2])
		check.Equal(t, "run", apply(t, command).Text, strings.Join(texts, "\x00"))
		check.Equal(t, "pasted", paste(command.Shell()), strings.Join(texts, "\x00"))
	})
}

func TestPastedWritesLeaveTheSameFiles(t *testing.T) {
	root, round := t.TempDir(), 0
	forSeeds(t, func(t *testing.T, texts []string, paste func(string) string) {
		round++
		file := filepath.Join(root, fmt.Sprint(round), "f"+texts[0])
		content := exec.Blob(texts[1] + strings.Repeat("\n", round%3))
		paste(exec.WriteFile{Path: file, Content: content, Mode: 0o640}.Shell())
		check.Equal(t, "new file", exectest.ContentOf(file), string(content))
		paste(exec.WriteFile{Path: file, Content: exec.Blob(texts[2]), Mode: 0o600, Before: &content}.Shell())
		check.Equal(t, "replaced file", exectest.ContentOf(file), texts[2])
		paste(exec.SetAttribute{Path: file, Value: texts[1]}.Shell())
		check.Equal(t, "attribute", exectest.ContentOf(file), texts[1]+"\n")
		info, err := os.Stat(file)
		check.Must(t, err)
		check.Equal(t, "mode", info.Mode(), 0o640)
		paste(exec.RemoveFile{Path: file, AndDir: true}.Shell())
		_, err = os.Stat(filepath.Dir(file))
		check.Equal(t, "the folder is gone", exec.Missing(err), true)
	})
}

func apply(t testing.TB, op exec.Op) exec.Output {
	return new(local.Machine).Apply(t.Context(), op, exec.Discard)
}
