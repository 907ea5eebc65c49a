package cli_test

import (
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"ibwizard/exec/exectest/check"
	"ibwizard/fixtures"
	"ibwizard/steps/checklist"
	"ibwizard/tui/cli"
)

// The language is the whole process's, so none of these tests is parallel.

var (
	// notOurs is what stays as it is in every language: commands, quoted output, files, and the shell lines of a plan.
	notOurs         = regexp.MustCompile("(?m)`[^`]*`|\"[^\"]*\"|^  #   .*|^  [a-zA-Z].*|^  # 安装 .*|\\w+(-\\w+)+")
	englishSentence = regexp.MustCompile(`\b[A-Za-z]{2,} [a-z]{2,} [a-z]{2,}\b|\b(the|is|not|and|has|of)\b`)
	clockTime       = regexp.MustCompile(`\d{4}-\d\d-\d\dT[\d:.]+Z`)
)

func (r result) hasNoEnglish() result {
	r.t.Helper()
	if !regexp.MustCompile(`\p{Han}`).MatchString(r.out + r.err) {
		r.t.Errorf("no Chinese in:\n%s%s", r.out, r.err)
	}
	for line := range strings.Lines(notOurs.ReplaceAllString(r.out+r.err, "")) {
		if englishSentence.MatchString(line) {
			r.t.Errorf("English: %s", line)
		}
	}
	return r
}

func TestEveryDemoSpeaksChineseAndKeepsItsJSON(t *testing.T) {
	for _, demo := range fixtures.Demos {
		for _, command := range [][]string{{"status"}, {"doctor"}, {"apply", "--dry-run"}} {
			line := append([]string{"demo", demo.Name, "--"}, command...)
			run(t, nil, append(line, "--lang", "zh")...).hasNoEnglish()
			chinese, english := run(t, nil, append(line, "--json", "--lang=zh")...), run(t, nil, append(line, "--json")...)
			if clockTime.ReplaceAllString(chinese.out, "") != clockTime.ReplaceAllString(english.out, "") {
				t.Errorf("%v has another document in Chinese:\n%s", line, chinese.out)
			}
		}
	}
}

func TestHelpAndMistakesAreChineseToo(t *testing.T) {
	for _, line := range []string{
		"--help", "run --help", "fabric --help", "use --help", "demo --help", "demo --list", "completion bash --help", "help undo",
		"stauts", "status --prot", "status -x", "status --port", "status --plain=maybe", "run", "run opnesm", "run ip --mtu huge", "watch --interval 0",
	} {
		r := run(t, fixtures.Healthy(), append([]string{"--lang", "zh"}, strings.Fields(line)...)...)
		// Help is indented as shell lines are.
		r.out = regexp.MustCompile(`(?m)^ +(sudo )?(ibwizard .*)?`).ReplaceAllString(r.out, "")
		r.hasNoEnglish()
	}
	run(t, fixtures.Healthy(), "man", "--lang", "zh").says(".SH 名称", "子网管理器")
	run(t, fixtures.Healthy(), "--help", "--lang", "zh").says("ibwizard [选项]", "ibwizard [命令]")
	run(t, fixtures.Healthy(), "status", "--lang", "zh").says("detect    正常    ", "tune      已跳过  ")
	run(t, nil, "--lang", "klingon").exits(2).says("en, zh")
}

func TestTheLanguageFollowsTheLocale(t *testing.T) {
	chosen := t.TempDir()
	check.Must(t, os.MkdirAll(filepath.Join(chosen, ".config/ibwizard"), 0o755))
	check.Must(t, os.WriteFile(filepath.Join(chosen, ".config/ibwizard/language"), []byte("zh\n"), 0o644))
	for setting, chinese := range map[string]bool{
		"": false, "LANG=zh_CN.UTF-8": true, "LANG=zh_SG.utf8": true, "LANG=en_US.UTF-8 LC_MESSAGES=zh_CN.UTF-8": true,
		"LANG=zh_CN.UTF-8 LC_ALL=C.UTF-8": false, "LANG=zh_CN.UTF-8 LC_MESSAGES=C": false, "LANG=de_DE.UTF-8": false,
		"LANG=zh_CN.GBK": false, "LANG=zh_CN": false, "LANG=zh_CN.UTF-8 TERM=linux": false, "LANG=zh_CN.UTF-8 LC_CTYPE=C": false,
		"LANG=zh_CN.UTF-8 flag=en": false, "LANG=C flag=zh-CN": true, "flag=中文": true,
		"LANG=C.UTF-8 HOME=" + chosen: true, "LANG=C HOME=" + chosen: false, "LANG=C.UTF-8 flag=English HOME=" + chosen: false,
	} {
		env, args := map[string]string{}, []string{"--help"}
		for pair := range strings.FieldsSeq(setting) {
			name, value, _ := strings.Cut(pair, "=")
			if env[name] = value; name == "flag" {
				args = append(args, "--lang", value)
			}
		}
		var out strings.Builder
		app := &cli.App{Steps: checklist.Steps(), Out: &out, Err: &out, Getenv: func(name string) string { return env[name] }}
		if app.Run(t.Context(), args); strings.Contains(out.String(), "用法") != chinese {
			t.Errorf("%s gives:\n%.200s", setting, out.String())
		}
	}
}

func TestWhatIsWrittenIsTheSameInEveryLanguage(t *testing.T) {
	setUp := []string{"apply", "--link-type", "ib", "--address", "auto", "--ipoib-mode", "connected", "--test", "write_bw"}
	english, chinese := fixtures.Fresh(), fixtures.Fresh()
	typing(t, english, strings.Repeat("y\n", 40), append(setUp, "--yes")...).exits(0)
	run(t, chinese, append(setUp, "--yes", "--lang", "zh")...).exits(0)
	if !maps.Equal(english.Configuration(), chinese.Configuration()) {
		t.Errorf("the hosts differ:\n%v\n%v", english.Configuration(), chinese.Configuration())
	}
	for _, line := range [][]string{{"undo", "--list", "--json"}, {"status", "--json"}} {
		if got, want := run(t, chinese, line...).out, run(t, english, line...).out; clockTime.ReplaceAllString(got, "") != clockTime.ReplaceAllString(want, "") {
			t.Errorf("%v after a set-up in Chinese:\n%s\nand after one in English:\n%s", line, got, want)
		}
	}
	run(t, english, "undo", "--list", "--lang", "zh").says("写入 /etc/default/opensm")
	run(t, english, "status", "--lang", "zh").hasNoEnglish()
	typing(t, chinese, "ｙ\n是\n是的。\n", "undo", "--lang", "zh").exits(0)
}
