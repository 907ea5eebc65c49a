package exec

import (
	"strings"
	"testing"
)

func theCulprit() int { panic("broken") }

func TestEveryCallerOfOnceGetsTheTrace(t *testing.T) {
	once := Once(theCulprit)
	for range 2 {
		if caught := Catch(func() { once() }); caught.Value != "broken" || !strings.Contains(string(caught.Stack), "theCulprit") {
			t.Errorf("got %v", caught)
		}
	}
}
