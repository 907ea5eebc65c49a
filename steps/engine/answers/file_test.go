package answers

import (
	"encoding/binary"
	"fmt"
	"strings"
	"testing"
	"unicode/utf16"

	"ibwizard/steps"
)

// answersOfFormat1 is never to be edited: every later release must read it.
const answersOfFormat1 = `# Answers for: ibwizard apply FILE
format: 1
port:
- 0000:11:00.0/1
- 11:00.0
link-type: ib
address:
  0000:11:00.0/1: 10.0.0.1/24
mtu: 2044
image: /srv/固件 1.bin
reboot: true
`

func asUTF16(order binary.AppendByteOrder, text string) string {
	var encoded []byte
	for _, unit := range utf16.Encode([]rune(text)) {
		encoded = order.AppendUint16(encoded, unit)
	}
	return string(encoded)
}

func TestAnswersFileAsPeopleSaveIt(t *testing.T) {
	want := steps.Answers{
		"port": {"0000:11:00.0/1", "11:00.0"}, "link-type": {"ib"}, "address": {"0000:11:00.0/1=10.0.0.1/24"},
		"mtu": {"2044"}, "image": {"/srv/固件 1.bin"}, "reboot": {"true"},
	}
	edit := func(pairs ...string) string { return strings.NewReplacer(pairs...).Replace(answersOfFormat1) }
	for name, file := range map[string]string{
		"as written":           answersOfFormat1,
		"Notepad":              "\ufeff" + edit("\n", "\r\n"),
		"old Mac":              edit("\n", "\r"),
		"PowerShell":           asUTF16(binary.LittleEndian, "\ufeff"+edit("\n", "\r\n")),
		"UTF-16 big-endian":    asUTF16(binary.BigEndian, "\ufeff"+answersOfFormat1),
		"blank lines":          edit("\n", "  \n\n"),
		"comments":             edit("\n", " # why\n"),
		"no last newline":      strings.TrimSpace(answersOfFormat1),
		"no format":            edit("format: 1", "---"),
		"from a web page":      edit("  0000", "\u00a0\u00a00000", ": ib", ":\u00a0ib"),
		"letter case":          edit("link-type: ib", "Link_Type: InfiniBand", "mtu", "MTU", "true", "Yes"),
		"written as flags":     edit("link-type: ib", "--link-type: 1", "\n  0000:11:00.0/1: ", " 0000:11:00.0/1="),
		"quoted and in a line": edit("\n- 0000:11:00.0/1\n- 11:00.0", ` ["0000:11:00.0/1", '11:00.0']`, "2044", `"２０４４"`),
		"a relative path":      edit("/srv/", "./"),
	} {
		answers, err := ReadFile(typedOptions, []byte(file), typedPlace)
		expectAnswers(t, name, answers, err, want)
	}
}

func TestBadAnswersFileIsRefusedWithLineAndCause(t *testing.T) {
	for file, cause := range map[string]string{
		"mtu: 2044\r\n\r\nlinktyp: ib\r\n": `line 3: unknown key "linktyp"; did you mean link-type?`,
		"mtu: 2044\nMTU: 2044\n":           "line 2: mtu is given twice",
		"# why\nmtu: 1\n":                  `line 2: mtu: "1" is not a whole number`,
		"mtu:\n":                           "line 1: mtu has no value",
		"mtu: [1500, 2044]\n":              "both 1500 and 2044",
		"mtu:\n  ib0: 2044\n":              "cannot be given per port",
		"address:\n  ib0:\n":               "ib0 needs one value",
		"address:\n\tib0: 10.0.0.1/24\n":   "not tabs",
		"mtu：2044\n":                       "full-width colon",
		"link-type=ib\n":                   `expected lines of "key: value"`,
		"format: 2\n":                      "reads format 1, not 2",
		"mtu: 1500\n---\nmtu: 2044\n":      "several YAML documents",
		"port: &a [x]\nimage: *a\n":        "anchors",
		`image: "a\e[2J"`:                  "control character",
		"":                                 "no answers",
		"# only a comment\n":               "no answers",
		asUTF16(binary.LittleEndian, "mtu: 2044\n"): "save it as UTF-8",
		"image: \xb9\xcc\xbc\xfe.bin\n":             "save it as UTF-8",
		"port: " + strings.Repeat("[", 2000):        "limit of 1000",
		strings.Repeat("#\n", MaxFileSize/2+1):      "limit of 64 KiB",
	} {
		if _, err := ReadFile(typedOptions, []byte(file), typedPlace); err == nil || !strings.Contains(err.Error(), cause) {
			t.Errorf("%.40q: got %v, want an error that says %q", file, err, cause)
		}
	}
}

func TestFormattedAnswersReadBackTheSame(t *testing.T) {
	for _, answers := range []steps.Answers{
		{},
		{"port": {"0000:11:00.0/1", "far:mlx4_0:2"}, "mtu": {"2044"}, "reboot": {"false"}},
		{"link-type": {"0000:11:00.0/1=ib", "far:0000:11:00.0/2=eth"}, "address": {"0000:11:00.0/1=fd00::1/64"}},
		{"link-type": {"ib", "0000:11:00.0/2=eth"}},
		{"port": {"null", "~", "0x10", "1e3", "no", "*", "11:00.0"}},
		{"image": {`/srv/固件: #1 "a" 'b' \c.bin`}},
	} {
		sheet, _ := Read(typedOptions, answers, typedPlace)
		file, err := FormatFile(typedOptions, sheet)
		if err != nil {
			t.Fatal(err)
		}
		read, err := ReadFile(typedOptions, []byte(file), typedPlace)
		expectAnswers(t, file, read, err, answers)
	}
}

func FuzzParseAnswers(f *testing.F) {
	f.Add([]byte(answersOfFormat1))
	f.Add([]byte(asUTF16(binary.LittleEndian, "\ufeffport: [a, {b: c}]\n? mtu\n: !!int 2044")))
	f.Fuzz(func(t *testing.T, file []byte) {
		answers, err := ReadFile(typedOptions, file, typedPlace)
		if text := fmt.Sprint(answers); strings.ContainsAny(text, "\x1b\r\n\x00") || (err != nil && answers != nil) {
			t.Errorf("got %q, %v", text, err)
		}
	})
}
