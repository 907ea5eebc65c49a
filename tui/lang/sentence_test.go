package lang

import "testing"

func TestSentence(t *testing.T) {
	for message, want := range map[string]string{
		"": "", "the link is up": "The link is up.", "opensm runs": "opensm runs.", "mlx4_0 is down": "mlx4_0 is down.",
		"did you mean ib?": "Did you mean ib?", "Done.": "Done.", "链路已连接。": "链路已连接。",
	} {
		if got := Sentence(message); got != want {
			t.Errorf("%q gave %q, want %q", message, got, want)
		}
	}
}
