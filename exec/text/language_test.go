package text_test

import (
	"errors"
	"io/fs"
	"testing"

	"ibwizard/exec/text"
)

var early = text.Errorf("cannot read %s: %w", "/x", fs.ErrNotExist)

func TestChinese(t *testing.T) {
	defer text.Speak("zh")()
	for got, want := range map[string]string{
		text.F("write %s", "/etc/电影 备份 100%"):         "写入 /etc/电影 备份 100%",
		text.F("load %s", text.T("this host")):        "加载本机",
		text.OnHost("node2", text.F("load %s", "a")):  "在 node2 上：加载 a",
		text.F("a step of somebody else's, %d", 9000): "a step of somebody else's, 9000",
		early.Error():     "无法读取 /x：文件不存在",
		text.NameOf("zh"): "中文",
	} {
		if got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
	if !errors.Is(early, fs.ErrNotExist) {
		t.Error("the error has lost its cause")
	}
}

func TestAStoredSentenceReadsInEitherLanguage(t *testing.T) {
	sentences := func() []string {
		return []string{
			text.F("write %s", "/mnt/我的 电影"), text.T("let systemd read its files again"), text.F("have %s start at boot", "opensm.service"),
			text.F("mount %s at %s", "10.0.0.1:/a", "/mnt/a"), "what no catalogue has",
		}
	}
	english := sentences()
	restore := text.Speak("zh")
	chinese := sentences()
	for i := range english {
		if got := text.Recast(english[i]); got != chinese[i] || text.Recast(chinese[i]) != chinese[i] {
			t.Errorf("got %q, want %q", got, chinese[i])
		}
	}
	restore()
	for i := range english {
		if got := text.Recast(chinese[i]); got != english[i] || text.Recast(english[i]) != english[i] {
			t.Errorf("got %q, want %q", got, english[i])
		}
	}
}
