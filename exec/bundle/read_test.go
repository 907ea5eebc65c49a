package bundle

import (
	"bytes"
	"compress/gzip"
	"fmt"
	"io"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"

	"ibwizard/exec/exectest/check"
	"ibwizard/exec/state"
)

func gzipped(t *testing.T, data []byte) []byte {
	var packed bytes.Buffer
	writer := gzip.NewWriter(&packed)
	_, err := writer.Write(data)
	check.Must(t, err)
	check.Must(t, writer.Close())
	return packed.Bytes()
}

func gunzipped(t *testing.T, data []byte) []byte {
	reader, err := gzip.NewReader(bytes.NewReader(data))
	check.Must(t, err)
	plain, err := io.ReadAll(reader)
	check.Must(t, err)
	return plain
}

func TestAReportIsReadHoweverFarItWasUnpacked(t *testing.T) {
	archive := bundleOf(t, frozenBundle)
	want, err := Read(bytes.NewReader(archive))
	check.Must(t, err)
	wide, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(frozenBundle)
	check.Must(t, err)
	for name, data := range map[string][]byte{
		"tar": gunzipped(t, archive), "compressed twice": gzipped(t, archive), "json": []byte(frozenBundle),
		"json.gz": gzipped(t, []byte(frozenBundle)), "with a mark": []byte("\ufeff\r\n" + frozenBundle), "UTF-16": []byte(wide),
	} {
		got, err := Read(bytes.NewReader(data))
		check.Must(t, err)
		check.Equal(t, name, got, want)
	}
}

func TestAReportThatIsCutShortSaysSo(t *testing.T) {
	archive := bundleOf(t, frozenBundle)
	for _, whole := range [][]byte{archive, gunzipped(t, archive)[:512+len(frozenBundle)], []byte(frozenBundle)} {
		for length := len(bundleDir) + 1; length < len(whole); length++ {
			if _, err := Read(bytes.NewReader(whole[:length])); err == nil || err.Error() != errCutShort.Error() {
				t.Fatalf("%d of %d bytes: %v", length, len(whole), err)
			}
		}
	}
}

// endless repeats a text, and counts what was taken of it.
type endless struct {
	text  string
	taken int
}

func (e *endless) Read(buffer []byte) (int, error) {
	for i := range buffer {
		buffer[i] = e.text[(e.taken+i)%len(e.text)]
	}
	e.taken += len(buffer)
	return len(buffer), nil
}

func TestTooManyEntriesAreRefusedBeforeTheRestIsRead(t *testing.T) {
	for start, item := range map[string]string{
		`{"format":1,"hosts":[{"reads":[`:                       "{},",
		`{"format":1,"hosts":[`:                                 "null,",
		`{"format":1,"hosts":[{"reads":[{"response":{"names":[`: `"",`,
		`{"format":1,"hosts":`:                                  "[",
	} {
		rest := &endless{text: item}
		_, err := Read(io.MultiReader(strings.NewReader(start), rest))
		check.FailsWith(t, err, "more than the limit")
		check.Equal(t, "stopped early", rest.taken < 2<<20, true)
	}
}

func TestWhatNoHostCouldAnswerIsRefused(t *testing.T) {
	file := func(name, data string) string {
		return fmt.Sprintf(`{"reads":[{"request":{"kind":"file","subject":%q},"response":{"data":%q}}]}`, name, data)
	}
	for reason, hosts := range map[string]string{
		"folder of sysfs": `{"reads":[{"request":{"subject":"/sys/class/net"},"response":{"names":[` +
			strings.Repeat(`"a",`, maxSysfsEntries) + `"a"]}}]}`,
		"64 hosts":       strings.Repeat("{},", maxBundleHosts) + "{}",
		"1000000 lines":  file("/proc/mounts", strings.Repeat("\n", maxBundleLines+1)),
		"file of sysfs":  file("/sys/class/net/ib0/mode", strings.Repeat("x", maxAttributeSize+1)),
		"200000 entries": file(state.Dir+"/measurements.json", `{"data":[`+strings.Repeat("{},", MaxEntries)+`{}]}`),
	} {
		_, err := Read(strings.NewReader(`{"format":1,"hosts":[` + hosts + `]}`))
		check.FailsWith(t, err, reason)
	}
}

func FuzzParseBundle(f *testing.F) {
	f.Add([]byte(frozenBundle))
	f.Fuzz(func(t *testing.T, data []byte) {
		if bundle, err := parseBundle(data); err == nil {
			check.Equal(t, "name of the first host", NewReplay(bundle.Hosts[0], nil).Name(), "")
		}
	})
}
