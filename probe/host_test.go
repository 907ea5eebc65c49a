package probe

import (
	"strings"
	"testing"

	"ibwizard/exec"
	"ibwizard/exec/exectest/check"
)

func TestEachKeepsOrderAndPassesAPanicOn(t *testing.T) {
	check.Equal(t, "results", Each([]int{1, 2, 3}, func(n int) int { return -n }), []int{-1, -2, -3})
	defer func() { check.Equal(t, "panic", recover().(*exec.Panic).Value, any("broken")) }()
	Each([]int{1}, func(int) int { panic("broken") })
}

func theCulprit(int) int { panic("broken") }

func TestAPanicKeepsItsFirstTraceThroughNestedWork(t *testing.T) {
	defer func() {
		if caught := recover().(*exec.Panic); caught.Value != "broken" || !strings.Contains(string(caught.Stack), "theCulprit") {
			t.Errorf("got %v", caught)
		}
	}()
	Each([]int{1, 2}, func(int) []int { return Each([]int{1, 2}, theCulprit) })
}
