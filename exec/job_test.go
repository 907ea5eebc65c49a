package exec

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"ibwizard/exec/exectest/check"
)

const testPrompt = "(y/n) [n] : "

func TestAnswererAgreesOnlyToWhatIsExpectedAndOnce(t *testing.T) {
	job := Job{Prompt: testPrompt, Agree: []string{"same version", "not failsafe"}}
	answerer := &Answerer{Job: job}
	for _, turn := range [][2]string{
		{"It is the same ver", ""}, {"sion. Go on? (y/n) ", ""}, {"[n] : ", "y\n"},
		{"Erase the GUIDs? " + testPrompt, "n\n"},
		{"It is the same version. " + testPrompt, "n\n"},
		{"It is not failsafe. " + testPrompt, "y\n"},
	} {
		check.Equal(t, turn[0], answerer.Hear(turn[0]), turn[1])
	}
	check.Equal(t, "the job's own list", job.Agree, []string{"same version", "not failsafe"})
}

func TestAnswererHearsWhatATerminalWouldShow(t *testing.T) {
	progress := "\x1b[2K\r" + strings.Repeat("\rReading flash section: 99%", 400) + "\x1b[2K\rDone."
	for _, size := range []int{1, 7, 4096, 1 << 20} {
		for before, want := range map[string]string{"": "y\n", "The GUIDs will be erased.\r\n": "n\n"} {
			answerer := &Answerer{Job: Job{Prompt: testPrompt, Agree: []string{`^Done\.\nsame`}}}
			var answers string
			for piece := range slices.Chunk([]byte(before+progress+"\nsame "+testPrompt), size) {
				answers += answerer.Hear(string(piece))
			}
			check.Equal(t, fmt.Sprintf("%q, in pieces of %d", before, size), answers, want)
		}
	}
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
