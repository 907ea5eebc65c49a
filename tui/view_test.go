package tui

import (
	"fmt"
	"reflect"
	"slices"
	"strings"
	"testing"

	tea "github.com/charmbracelet/bubbletea"
	"github.com/charmbracelet/x/ansi"

	"ibwizard/fixtures"
	"ibwizard/steps"
	"ibwizard/steps/engine"
	"ibwizard/tui/component"
	"ibwizard/tui/look"
)

// stateOf lists every number, string and switch that the screen holds, private ones too.
// The test screen compares it before and after each frame.
func stateOf(m *model) []string {
	var state []string
	seen := map[uintptr]bool{}
	var visit func(name string, value reflect.Value)
	visit = func(name string, value reflect.Value) {
		switch value.Kind() {
		case reflect.Pointer:
			if !value.IsNil() && !seen[value.Pointer()] {
				seen[value.Pointer()] = true
				visit(name, value.Elem())
			}
		case reflect.Interface:
			visit(name, value.Elem())
		case reflect.Struct:
			for i := 0; isScreenState(value.Type()) && i < value.NumField(); i++ {
				visit(value.Type().Field(i).Name, value.Field(i))
			}
		case reflect.Slice:
			for i := range value.Len() {
				visit(name, value.Index(i))
			}
		case reflect.Map:
			state = append(state, fmt.Sprint(name, " has ", value.Len()))
		case reflect.Int, reflect.Bool, reflect.String:
			state = append(state, fmt.Sprint(name, " is ", value))
		}
	}
	visit("model", reflect.ValueOf(m))
	return state
}

// isScreenState leaves out the engine and the console, which other goroutines change, and the constant keys.
func isScreenState(kind reflect.Type) bool {
	if kind == reflect.TypeFor[component.Console]() || kind == reflect.TypeFor[component.Key]() {
		return false
	}
	owners := []string{"ibwizard/tui", "github.com/charmbracelet/bubbles", "github.com/charmbracelet/huh"}
	return slices.ContainsFunc(owners, func(owner string) bool { return strings.HasPrefix(kind.PkgPath(), owner) })
}

func TestViewChangesNothingWhileScrolling(t *testing.T) {
	s := open(t, fixtures.Healthy(), Options{}, false)
	s.program.Send(tea.WindowSizeMsg{Width: 60, Height: 12})
	s.idle("?")
	s.on("more lines: pgdn", strings.Repeat("j", 200))
	s.on("with your ssh", "kkkkkkkk")
	s.on("more lines: pgdn", "esc", "2", "1")
	s.program.Send(tea.WindowSizeMsg{Width: 60, Height: 30})
	s.on("lspci", "tab", "g")
	s.await("output", "esc back", "lspci")
}

func TestAMenuShowsTheOptionsAboveItsDefault(t *testing.T) {
	s := open(t, fixtures.Healthy(), Options{}, false)
	s.idle("5")
	s.start("Port mode")
	s.await("enter choose", "InfiniBand: the", "Ethernet: for", "Auto: follow", "> Keep it")
}

func TestTheHelpIsMadeFromTheKeysOfTheBoard(t *testing.T) {
	for doctor, skips := range map[bool]bool{false: true, true: false} {
		s := open(t, fixtures.Healthy(), Options{}, doctor)
		s.program.Send(tea.WindowSizeMsg{Width: 100, Height: 80})
		s.idle("?")
		page := s.await("probe again", "add the host", "fill the screen", "scroll a long page")
		if strings.Contains(page, "skip the step") != skips {
			t.Errorf("want a key to skip to be %t:\n%s", skips, page)
		}
	}
}

type chinese struct{ flood }

func (chinese) Describe() steps.Description {
	return steps.Description{Name: "chinese", Title: "子网管理器设置", Purpose: strings.Repeat("没有空格的长句子", 10)}
}

func TestChineseLabelsKeepTheFramesStraight(t *testing.T) {
	for width, entry := range map[int]string{80: "1 子网管理器设置  │", 60: "• 1  │"} {
		options := Options{Look: look.Look{Unicode: true}}
		s := openWith(t, fixtures.Healthy(), options, engine.Config{Steps: []steps.Step{chinese{}}})
		s.program.Send(tea.WindowSizeMsg{Width: width, Height: 20})
		s.idle("1")
		frame := s.await("? help", entry, "没有空格")
		lines := strings.Split(frame, "\n")
		for _, line := range lines[:len(lines)-2] {
			if ansi.StringWidth(line) != width {
				t.Fatalf("%q is not %d cells wide:\n%s", line, width, frame)
			}
		}
	}
}
