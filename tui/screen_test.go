package tui

import (
	"context"
	"fmt"
	"io"
	"runtime"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	tea "github.com/charmbracelet/bubbletea"
	"github.com/charmbracelet/x/ansi"

	"ibwizard/exec"
	"ibwizard/exec/local"
	"ibwizard/exec/state"
	"ibwizard/fixtures"
	"ibwizard/steps"
	"ibwizard/steps/checklist"
	"ibwizard/steps/engine"
	"ibwizard/tui/look"
)

// screen runs the real event loop on a simulated host, and checks every frame: it fits the terminal, and changed nothing.
type screen struct {
	*model
	t       *testing.T
	program *tea.Program
	mutex   sync.Mutex
	frame   string
}

type silence struct{}

func (silence) Read([]byte) (int, error) { return 0, io.EOF }

// isIdle asks the event loop. When it answers, the frames of all earlier keys have been drawn.
type isIdle chan bool

func (s *screen) Update(msg tea.Msg) (tea.Model, tea.Cmd) {
	if answer, asked := msg.(isIdle); asked {
		answer <- s.model.idle() && s.surveyed
		return s, nil
	}
	_, cmd := s.model.Update(msg)
	return s, cmd
}

func (s *screen) View() string {
	before := stateOf(s.model)
	frame := s.model.View()
	if !slices.Equal(before, stateOf(s.model)) {
		s.t.Errorf("View changed the model while it drew:\n%s", frame)
	}
	lines := strings.Split(frame, "\n")
	for _, line := range lines {
		if ansi.StringWidth(line) > s.size.Width || len(lines) > s.size.Height {
			s.t.Errorf("a frame does not fit %dx%d:\n%s", s.size.Width, s.size.Height, frame)
			break
		}
	}
	if !s.Look.Unicode && strings.ContainsFunc(frame, func(r rune) bool { return r > 127 }) {
		s.t.Errorf("a frame is not ASCII:\n%s", frame)
	}
	s.mutex.Lock()
	defer s.mutex.Unlock()
	s.frame = ansi.Strip(frame)
	return frame
}

func open(t *testing.T, host exec.Machine, options Options, doctor bool) *screen {
	t.Helper()
	return openWith(t, host, options, engine.Config{Steps: checklist.Steps(), Doctor: doctor})
}

func openWith(t *testing.T, host exec.Machine, options Options, config engine.Config) *screen {
	t.Helper()
	ctx, cancel := context.WithCancel(t.Context())
	ui := NewScreen()
	config.UI, config.Terminal = ui, true
	config.Dial = func(_ context.Context, target string) (exec.Machine, error) {
		if peer, found := host.(*fixtures.Host).Reach(target); found {
			return peer, nil
		}
		return nil, fmt.Errorf("no host %s", target)
	}
	e, err := engine.Open(ctx, config, []exec.Machine{host}, nil)
	if err != nil {
		t.Fatal(err)
	}
	options.Simulated = true
	s := &screen{model: newModel(ctx, e, &ui.bridge, options), t: t}
	keyboard := silence{} // lending the terminal to ssh needs an input to come back to
	s.program = tea.NewProgram(s, tea.WithContext(ctx), tea.WithInput(keyboard), tea.WithOutput(io.Discard), tea.WithoutSignalHandler())
	s.bridge.send = s.program.Send
	ended := make(chan struct{})
	go func() {
		defer close(ended)
		_, _ = s.program.Run()
	}()
	t.Cleanup(func() {
		cancel()
		<-ended
	})
	return s
}

// await waits for one frame that holds every text, and returns it.
func (s *screen) await(texts ...string) (frame string) {
	s.t.Helper()
	for deadline := time.Now().Add(time.Minute); time.Now().Before(deadline); time.Sleep(5 * time.Millisecond) {
		s.mutex.Lock()
		frame = s.frame
		s.mutex.Unlock()
		all := true
		for _, text := range texts {
			all = all && strings.Contains(frame, text)
		}
		if all {
			return frame
		}
	}
	s.t.Fatalf("no frame with %q; the last one:\n%s", texts, frame)
	return frame
}

func (s *screen) press(keys ...string) {
	named := map[string]tea.KeyType{
		"enter": tea.KeyEnter, "down": tea.KeyDown, "up": tea.KeyUp, "esc": tea.KeyEsc, "tab": tea.KeyTab, "home": tea.KeyHome,
	}
	for _, key := range keys {
		if kind, found := named[key]; found {
			s.program.Send(tea.KeyMsg{Type: kind})
		} else {
			s.program.Send(tea.KeyMsg{Type: tea.KeyRunes, Runes: []rune(key)})
		}
	}
}

func (s *screen) on(text string, keys ...string) {
	s.t.Helper()
	s.await(text)
	s.press(keys...)
}

const approving = "run the plan"

func (s *screen) start(title string) {
	s.t.Helper()
	s.await(" "+title+" "+s.Look.Pick("─", "-"), "q quit")
	s.idle("enter")
}

// idle presses keys once no work is in hand.
func (s *screen) idle(keys ...string) {
	s.t.Helper()
	for deadline := time.Now().Add(time.Minute); ; time.Sleep(5 * time.Millisecond) {
		answer := make(isIdle)
		if s.program.Send(answer); <-answer {
			break
		}
		if time.Now().After(deadline) {
			s.t.Fatalf("never idle:\n%s", s.await())
		}
	}
	s.press(keys...)
}

// choose moves down the home page's menu to an entry, and takes it.
func (s *screen) choose(label string) {
	s.t.Helper()
	s.await(label)
	s.idle(slices.Repeat([]string{"up"}, 40)...)
	for range 40 {
		if s.idle(); strings.Contains(s.await(), s.Look.Pick("▸ ", "> ")+label) {
			s.press("enter")
			return
		}
		s.press("down")
	}
	s.t.Fatalf("no entry %q:\n%s", label, s.await())
}

func TestTheWizardGetsThroughAtEverySize(t *testing.T) {
	for _, size := range []tea.WindowSizeMsg{{Width: 80, Height: 24}, {Width: 60, Height: 20}, {Width: 200, Height: 60}, {}} {
		t.Run(fmt.Sprint(size.Width, "x", size.Height), func(t *testing.T) {
			t.Parallel()
			host := fixtures.Fresh()
			s := open(t, host, Options{Look: look.Look{Unicode: size.Width >= 80, Colour: size.Width == 80}}, false)
			s.program.Send(size)
			s.choose("Another port of this host")
			s.choose("InfiniBand")
			s.choose("Step by step")
			for _, title := range []string{"Packages", "Firmware tools"} {
				s.start(title)
				s.on(approving, "enter")
			}
			s.start("Firmware")
			s.on("upgrade.bin", "down", "down", "down", "enter")
			s.on(approving, "enter")
			s.on("Type burn", "burn", "enter")
			s.start("Port mode")
			s.on(approving, "enter")
			s.start("Subnet manager")
			s.on(approving, "enter")
			s.start("IP address")
			s.on("10.77.1.1/24", "enter")
			s.on("10.77.2.1/24", "enter")
			s.on("Datagram", "enter")
			s.on(approving, "enter")
			s.start("Bandwidth")
			s.on("Quick check", "enter")
			s.on(approving, "enter")
			s.await("50.1 Gb/s", "enter go on")
			s.idle("enter")
			s.await("Reboot now")
			s.idle("down", "down", "down", "down", "down", "enter")
			s.on("ibwizard.yaml", "enter")
			s.on(approving, "enter")
			s.idle("up", "up", "up", "up", "up", "enter")
			s.on("Reboot now?", "down", "enter")
			s.await("took effect", "Nothing is left")

			saved, _ := exec.NewView(t.Context(), host).Text("/root/ibwizard.yaml")
			complete := strings.Contains(saved, "link-type: ib") && strings.Contains(saved, "10.77.2.1/24")
			if !complete || strings.Contains(saved, "upgrade.bin") {
				t.Errorf("the saved answers are:\n%s", saved)
			}
		})
	}
}

func TestEveryDemoHostFitsTheSmallestScreen(t *testing.T) {
	for _, demo := range fixtures.Demos {
		for _, doctor := range []bool{false, true} {
			s := open(t, demo.New(), Options{}, doctor)
			s.program.Send(tea.WindowSizeMsg{Width: 60, Height: 20})
			s.idle("1", "jjjjjjjjj", "?")
			s.on("Arrows and Enter", "esc", "w")
			s.on("Traffic", "esc", "o")
			s.on("More options", "esc", "h")
			s.await("changed nothing here")
		}
	}
}

func TestBackingOutOfAPlanOrAWrongWordChangesNothing(t *testing.T) {
	host := fixtures.Stuck()
	s := open(t, host, Options{}, false)
	s.idle("6")
	s.start("Subnet manager")
	s.on(approving, "esc")
	s.idle("4")
	s.start("Firmware")
	s.on("upgrade.bin", "down", "down", "down", "enter")
	s.on(approving, "enter")
	s.on("Type burn", "yes", "enter")
	s.on("Type burn to go on, or nothing", "esc")
	s.idle()
	if len(host.Ran) > 0 {
		t.Errorf("ran %q", host.Ran)
	}
}

func TestAFailedCommandShowsItsCauseAndCanBeTriedAgain(t *testing.T) {
	host, tries := fixtures.Stuck(), 0
	host.Commands["udevadm"] = func([]string) exec.Output {
		if tries++; tries == 1 {
			return exec.Output{Text: "no \x1b[2Judev\n", Exit: 1}
		}
		return exec.Output{}
	}
	s := open(t, host, Options{}, false)
	s.idle("6")
	s.start("Subnet manager")
	s.on(approving, "enter")
	s.await("no udev", "enter try again")
	s.press("enter")
	s.on(approving, "enter")
	s.await("Active 56G", "? help")
}

func TestTheDoctorSaysWhenAPortChanges(t *testing.T) {
	host := fixtures.Healthy()
	s := open(t, host, Options{}, true)
	s.await("No fault was found", "? help")
	host.Apply(t.Context(), exec.SetAttribute{Path: "/sys/bus/pci/devices/0000:62:00.0/mlx4_port1", Value: "eth"}, exec.Discard)
	s.await("has changed", "62:00.0/1 is Ethernet")
}

func TestTheDoctorWatchesACableButNotASlot(t *testing.T) {
	for name, watched := range map[string]bool{"slow-cable": true, "narrow-slot": false} {
		demo := fixtures.Demos[slices.IndexFunc(fixtures.Demos, func(d fixtures.Demo) bool { return d.Name == name })]
		s := open(t, demo.New(), Options{}, true)
		s.program.Send(tea.WindowSizeMsg{Width: 200, Height: 60})
		if frame := s.await("expected", "? help", strings.Repeat("-", 100)); strings.Contains(frame, "being watched") != watched {
			t.Errorf("%s:\n%s", name, frame)
		}
	}
}

// counting is a host that counts the looks at its ports, and the tools that are started.
type counting struct {
	*fixtures.Host
	looks, tools atomic.Int64
}

func (c *counting) Read(ctx context.Context, request exec.Request) exec.Response {
	if request.Kind == exec.ReadCommand {
		c.tools.Add(1)
	} else if request.Subject == "/sys/bus/pci/devices" {
		c.looks.Add(1)
	}
	return c.Host.Read(ctx, request)
}

func TestAnIdleScreenWatchesThePortsAndStartsNoTool(t *testing.T) {
	host := &counting{Host: fixtures.Healthy()}
	s := open(t, host, Options{}, false)
	s.idle()
	tools, looks := host.tools.Load(), host.looks.Load()
	for host.looks.Load() < looks+2 {
		time.Sleep(10 * time.Millisecond)
	}
	if started := host.tools.Load() - tools; started > 0 {
		t.Errorf("it started %d", started)
	}
}

// flood is a step whose one command prints a million lines.
type flood struct{ steps.NoQuestions }

func (flood) Describe() steps.Description { return steps.Description{Name: "flood", Title: "Flood"} }

func (flood) Probe(context.Context, steps.Env) steps.Result {
	return steps.Because(steps.Todo, "ready")
}

func (flood) Plan(_ context.Context, env steps.Env, _ steps.Result) (exec.Plan, error) {
	type notes struct{ printed bool }
	noted := steps.Noted[notes](env)
	if noted.printed {
		return nil, nil
	}
	change := exec.Change{Title: "print", Op: exec.Run("sh", "-c", "seq 1000000; exec sleep 600").Within(time.Hour), Passive: true}
	change.Then(func() { noted.printed = true })
	return exec.Plan{change}, nil
}

// realCommands is a simulated host whose commands really run.
type realCommands struct{ *fixtures.Host }

func (r realCommands) Apply(ctx context.Context, op exec.Op, sink exec.Sink) exec.Output {
	if _, command := op.(exec.Command); command {
		return new(local.Machine).Apply(ctx, op, sink)
	}
	return r.Host.Apply(ctx, op, sink)
}

func TestAMillionLinesLeaveMemoryFlatKeysWorkingAndTheLogWhole(t *testing.T) {
	log := &state.Log{Dir: t.TempDir()}
	s := openWith(t, realCommands{fixtures.Healthy()}, Options{}, engine.Config{Steps: []steps.Step{flood{}}, Log: log})
	s.idle("1")
	heap := func() int64 {
		var stats runtime.MemStats
		runtime.GC()
		runtime.ReadMemStats(&stats)
		return int64(stats.HeapAlloc)
	}
	before := heap()
	s.start("Flood")
	s.on(approving, "enter")
	s.program.Send(tea.WindowSizeMsg{Width: 61, Height: 19})
	s.on("esc stop", "tab")
	s.on("esc back", "tab")
	s.await("1000000 ", "999999")
	// The lines alone would take over 20 MiB.
	if grown := heap() - before; grown > 8<<20 {
		t.Errorf("the heap grew by %d KiB", grown>>10)
	}
	s.press("esc")
	s.await("Stopped.", "? help")
	logged, _ := exec.NewView(t.Context(), new(local.Machine)).Text(log.Path())
	if lines := strings.Count(logged, "\n"); lines < 1_000_000 {
		t.Errorf("the log has %d lines", lines)
	}
}

type broken struct{ flood }

func (broken) Probe(context.Context, steps.Env) steps.Result { panic("a bug") }

func TestAPanicRestoresTheTerminal(t *testing.T) {
	ui := NewScreen()
	e, err := engine.Open(t.Context(), engine.Config{Steps: []steps.Step{broken{}}, UI: ui}, []exec.Machine{fixtures.Healthy()}, nil)
	if err != nil {
		t.Fatal(err)
	}
	var out strings.Builder
	_, err = ui.Run(t.Context(), e, Options{In: strings.NewReader(""), Out: &out})
	if err == nil || !strings.Contains(err.Error(), "bug") || !strings.Contains(out.String(), ansi.ResetModeAltScreenSaveCursor) {
		t.Errorf("got %v, after %q", err, out.String())
	}
}
