package topofile_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/charmbracelet/x/ansi"
	"golang.org/x/text/encoding/unicode"

	"ibwizard/probe/fabric/chart"
	"ibwizard/probe/fabric/topofile"
)

const sample = `#
# Topology file: generated on Tue Dec 29 10:00:00 2026
#
# Initiated from node 0002c90300000a00 port 0002c90300000a01

vendid=0x2c9
devid=0xc738
sysimgguid=0x2c90300000100
switchguid=0x2c90300000100(2c90300000100)
Switch	36 "S-0002c90300000100"		# "机房 "A" leaf" enhanced port 0 lid 3 lmc 0
[1]	"H-0002c90300000a00"[1](2c90300000a01) 		# "one HCA-1" lid 1 4xFDR10
[2]	"H-0002c90300000b00"[2](2c90300000b02) 		# "two HCA-1" lid 2 1xSDR

vendid=0x2c9
devid=0x1003
sysimgguid=0x2c90300000a03
caguid=0x2c90300000a00
Ca	2 "H-0002c90300000a00"		# "one HCA-1"
[1](2c90300000a01) 	"S-0002c90300000100"[1]		# lid 1 lmc 0 "机房 "A" leaf" lid 3 4xFDR10

vendid=0x2c9
devid=0x1003
sysimgguid=0x2c90300000b03
caguid=0x2c90300000b00
Ca	2 "H-0002c90300000b00"		# "two HCA-1"
[2](2c90300000b02) 	"S-0002c90300000100"[2]		# lid 2 lmc 0 "机房 "A" leaf" lid 3 1xSDR
`

func read(t *testing.T, content string) topofile.Reading {
	t.Helper()
	reading, err := topofile.Read([]byte(content))
	if err != nil {
		t.Fatal(err)
	}
	return reading
}

func cables(c *chart.Chart) (lines []string) {
	for _, cable := range c.Cables() {
		lines = append(lines, fmt.Sprintf("%s/%d %s/%d lid %d %s",
			cable.From.Node.Name(), cable.From.Number, cable.To.Node.Name(), cable.To.Number, cable.To.LID, cable.Rate()))
	}
	return lines
}

func TestPastesGiveTheSameChart(t *testing.T) {
	utf16, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(sample)
	eachLine := func(before, after string) string { return before + strings.ReplaceAll(sample, "\n", after+"\n"+before) }
	want := []string{`机房 "A" leaf/1 one HCA-1/1 lid 1 40 Gb/s FDR10`, `机房 "A" leaf/2 two HCA-1/2 lid 2 2.5 Gb/s 1X SDR`}
	for name, content := range map[string]string{
		"as printed":         sample,
		"Windows":            "\ufeff" + eachLine("", "\r"),
		"carriage returns":   strings.ReplaceAll(sample, "\n", "\r"),
		"PowerShell":         utf16,
		"spaces":             strings.ReplaceAll(sample, "\t", "    "),
		"a web page":         strings.ReplaceAll(sample, "\t", "\u00a0"),
		"quoted in mail":     eachLine("> > ", ""),
		"no blank lines":     strings.ReplaceAll(sample, "\n\n", "\n"),
		"prompt and fence":   "Here it is:\n```\n[root@one ~]# ibnetdiscover\n" + eachLine("    ", "") + "```\n[root@one ~]# ",
		"coloured prompt":    "\x1b[01;32mroot@one\x1b[0m:~# ibnetdiscover\n" + sample,
		"footnotes and jobs": "[1] 4242\n" + sample + "\n[1] https://example.org\n[2] \"A book\", 2020\n[1]+  Done  opensm\n",
		"twice":              sample + sample,
	} {
		if reading := read(t, content); !slices.Equal(cables(reading.Chart), want) || len(reading.Chart.Nodes) != 3 || reading.Undescribed != 0 {
			t.Errorf("%s: %d nodes, and %q", name, len(reading.Chart.Nodes), cables(reading.Chart))
		}
	}
}

func TestWrappedLinesAreJoined(t *testing.T) {
	spaced := strings.NewReplacer("\t", "  ", `机房 "A" leaf`, "leaf").Replace(sample)
	want := cables(read(t, spaced).Chart)
	for width := 50; width < 100; width++ {
		for name, wrap := range map[string]func(string, int, bool) string{
			"terminal": ansi.Hardwrap, "mail": func(s string, width int, _ bool) string {
				return ansi.Wordwrap(strings.ReplaceAll(s, "-", "‑"), width, "")
			},
		} {
			got := cables(read(t, strings.ReplaceAll(wrap(spaced, width, true), "‑", "-")).Chart)
			if squeezed := strings.NewReplacer(" ", "").Replace; squeezed(fmt.Sprint(got)) != squeezed(fmt.Sprint(want)) {
				t.Errorf("%s at %d: %q", name, width, got)
			}
		}
	}
}

func TestWritingGivesTheFileBack(t *testing.T) {
	written := topofile.Write(read(t, sample).Chart, time.Date(2026, 12, 29, 10, 0, 0, 0, time.UTC))
	if want := strings.Replace(sample, " port 0002c90300000a01", "", 1); string(written) != want {
		t.Errorf("got\n%s", written)
	}
}

func TestAFileThatIsCutShortSaysSo(t *testing.T) {
	reading := read(t, sample[:strings.LastIndex(sample, "vendid")])
	again := read(t, string(topofile.Write(reading.Chart, time.Time{})))
	if reading.Undescribed != 1 || again.Undescribed != 1 || len(reading.Chart.Cables()) != 2 {
		t.Errorf("%d undescribed, and %q", reading.Undescribed, cables(reading.Chart))
	}
}

func TestAComplaintIsPlacedByItsRoute(t *testing.T) {
	complaint := "src/query_smp.c:195; umad (DR path slid 0; dlid 0; %s Attr 0x11:0) bad status 110; Connection timed out\n"
	reading := read(t, fmt.Sprintf(complaint, "0,1,7")+fmt.Sprintf(complaint, "0,1,9,4")+sample)
	if port := reading.Chart.Nodes[0].Port(7); port == nil || port.Far != nil || reading.Unplaced != 1 {
		t.Errorf("port 7 is %v, with %d unplaced", port, reading.Unplaced)
	}
}

func TestWhatCannotBeReadNamesItsCause(t *testing.T) {
	for content, want := range map[string]string{
		"":                               "holds no node",
		"CA 'mlx4_0'\n\tCA type: MT4099": "holds no node",
		"SW     3  1 0x0002c90300000100 4x FDR - CA     1  1 0x0002c90300000a01 ( 'a' - 'b' )": "ibnetdiscover -p",
		sample[strings.Index(sample, "[1]"):]:                                                  "line 1: a cable comes before any node",
		sample + strings.ReplaceAll(sample, "1xSDR", "4xFDR"):                                  "more than once",
		sample[:strings.Index(sample, `b00"[2]`)]:                                              "line 12: a cable's line is cut off or wrapped",
		strings.Replace(sample, "[2]\t", "[37]\t", 1):                                          "no port 37",
		strings.Replace(sample, "Switch\t36", "Switch\t999", 1):                                "from 1 to 254",
		strings.Repeat("Ca 1 \"a\"\n", chart.MaxNodes+1):                                       "limit of 65536 nodes",
	} {
		if _, err := topofile.Read([]byte(content)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

func TestNodeNameMap(t *testing.T) {
	names, firstBad := topofile.ReadNames([]byte(
		"\ufeff# racks\r\n0x0002c90300000100 \"机房 #1\" # top\r\n\r\n0x2C90300000A00\tone\n0x2c90300000100 \"again\"\nleaf 0x5\n"))
	if names[0x2c90300000100] != "机房 #1" || names[0x2c90300000a00] != "one" || len(names) != 2 || firstBad != 6 {
		t.Errorf("got %q, with line %d bad", names, firstBad)
	}
}

func FuzzRead(f *testing.F) {
	f.Add([]byte(sample))
	f.Fuzz(func(t *testing.T, content []byte) {
		reading, err := topofile.Read(content)
		if err != nil {
			return
		}
		for _, cable := range reading.Chart.Cables() {
			if cable.From.Far != cable.To || cable.To.Far != cable.From {
				t.Fatal("a cable's ends disagree")
			}
		}
	})
}
