package exec

import (
	"bufio"
	"bytes"
	"encoding/json"
	"io"
	"strings"
	"testing"
	"unicode"
	"unicode/utf8"

	"ibwizard/exec/archive"
	"ibwizard/exec/bundle"
	"ibwizard/exec/peer"
	"ibwizard/exec/state"
	"ibwizard/exec/text"
)

func FuzzClean(f *testing.F) {
	f.Add("\x1b[31m\ta\x1b]0;b\a\xff")
	f.Fuzz(func(t *testing.T, content string) {
		if clean := text.Clean(content); !utf8.ValidString(clean) || strings.ContainsFunc(clean, unicode.IsControl) || text.Clean(clean) != clean {
			t.Errorf("got %q", clean)
		}
	})
}

func FuzzCollector(f *testing.F) {
	f.Add("one\r\n1%\r2%\nopen", uint(4))
	f.Fuzz(func(t *testing.T, text string, cut uint) {
		collect := func(chunks ...string) []string {
			var lines transcript
			collector := &Collector{Sink: lines.sink}
			for _, chunk := range chunks {
				_, _ = io.WriteString(collector, chunk)
			}
			collector.Finish()
			return lines.lines
		}
		cut %= uint(len(text) + 1)
		equal(t, "lines from two chunks", collect(text[:cut], text[cut:]), collect(text))
	})
}

func FuzzAnswerer(f *testing.F) {
	f.Add("expected? " + testPrompt)
	f.Fuzz(func(t *testing.T, text string) {
		answerer := &Answerer{Job: Job{Prompt: testPrompt, Agree: []string{"expected"}}}
		if answerer.Hear(text) == "y\n" && (!strings.Contains(text, "expected") || answerer.Hear(text) == "y\n") {
			t.Error("it agreed to what it was not told to")
		}
	})
}

func FuzzParseSockets(f *testing.F) {
	f.Add(listenerRow)
	f.Fuzz(func(t *testing.T, table string) {
		for _, socket := range ParseSockets(table) {
			equal(t, "valid", socket.Local.IsValid() && socket.Remote.IsValid(), true)
		}
	})
}

func FuzzBlob(f *testing.F) {
	f.Add([]byte("{\x00\xff"))
	f.Fuzz(func(t *testing.T, content []byte) {
		var decoded Blob
		_ = json.Unmarshal(content, &decoded) // it may fail, but not panic
		encoded, err := json.Marshal(Blob(content))
		must(t, err)
		must(t, json.Unmarshal(encoded, &decoded))
		equal(t, "content", string(decoded), string(content))
	})
}

func FuzzLoad(f *testing.F) {
	f.Add(frozenEntry)
	f.Fuzz(func(t *testing.T, content string) {
		stored := bundle.Reading{Request{Kind: ReadFile, Subject: state.Dir + "/x"}, Response{Data: Blob(content)}}
		if entry, err := state.Load[Entry](NewView(t.Context(), bundle.NewReplay(bundle.Recording{Reads: []bundle.Reading{stored}})), "x"); err != nil {
			equal(t, "entry from a damaged file", entry, Entry{})
		}
	})
}

func FuzzParseBundle(f *testing.F) {
	f.Add([]byte(frozenBundle))
	f.Fuzz(func(t *testing.T, data []byte) {
		if report, err := bundle.parseBundle(data); err == nil {
			equal(t, "name of the first host", bundle.NewReplay(report.Hosts[0]).Name(), "")
		}
	})
}

func FuzzWalkArchive(f *testing.F) {
	f.Add(tgzOf(f, "a=b"))
	f.Add(debOf(f, "zst", "a=b"))
	f.Add(rpmOf(f, "gz", rpmEntry{"a", "b", 1, 0o100644, 2}))
	f.Fuzz(func(t *testing.T, packed []byte) {
		_ = archive.Walk(bytes.NewReader(packed), func(m archive.Member) error {
			read, err := io.Copy(io.Discard, m.body)
			equal(t, "within the size that the limits count", read <= m.size, true)
			return err
		})
	})
}

func FuzzDecodeOp(f *testing.F) {
	f.Add("WriteFile", []byte(`{"Path": "a", "Content": "b"}`))
	f.Fuzz(func(t *testing.T, kind string, encoded []byte) {
		if op, err := peer.decodeOp(peer.message{OpType: kind, Op: encoded}); err == nil {
			equal(t, "diff", text.CleanLines(Diff(op)), Diff(op))
		}
	})
}

func FuzzHandshake(f *testing.F) {
	f.Add("motd\n" + peer.Greeting + " x86_64\n")
	f.Fuzz(func(t *testing.T, text string) {
		words, err := peer.awaitGreeting(bufio.NewReader(strings.NewReader(text)))
		equal(t, "has words", len(words) > 0, err == nil)
	})
}

func FuzzCheckTarget(f *testing.F) {
	f.Add("root@far")
	f.Fuzz(func(t *testing.T, target string) {
		if peer.CheckTarget(target) == nil && (target[0] == '-' || strings.ContainsAny(target, " \n;'\"`")) {
			t.Errorf("%q was accepted", target)
		}
	})
}
