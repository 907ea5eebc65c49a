package tui

import (
	"context"
	"slices"
	"time"

	tea "github.com/charmbracelet/bubbletea"

	"ibwizard/steps/engine/survey"
	"ibwizard/steps/engine/watch"
	"ibwizard/tui/component"
	"ibwizard/tui/pages"
)

// Watching is what the screen of `ibwizard watch` follows, and how often.
type Watching struct {
	Monitor  *watch.Monitor
	Overview survey.Overview
	Interval time.Duration
}

// watcher is the watch page by itself. It probes no step.
type watcher struct {
	Options
	Watching
	ctx   context.Context
	page  *pages.Watch
	keys  screenKeys
	size  component.Size
	ports []watch.Port
}

// Watch shows the traffic until the user leaves, or the context ends.
func Watch(ctx context.Context, watching Watching, options Options) error {
	w := &watcher{Options: options, Watching: watching, ctx: ctx, page: pages.NewWatch(options.Look), keys: newScreenKeys(), size: usualSize}
	w.Update(nil)
	_, err := newProgram(ctx, w, options, tea.WithFPS(watchFPS)).Run()
	return whyEnded(ctx, err)
}

// watchFPS keeps the renderer from waking much more often than there is news.
const watchFPS = 5

// Init implements tea.Model.
func (w *watcher) Init() tea.Cmd { return sample(w.ctx, w.Monitor, 0) }

// Update implements tea.Model.
func (w *watcher) Update(msg tea.Msg) (tea.Model, tea.Cmd) {
	var cmd tea.Cmd
	switch msg := msg.(type) {
	case tea.WindowSizeMsg:
		w.size = resized(w.size, msg)
	case sampled:
		w.ports, cmd = msg.ports, sample(w.ctx, w.Monitor, w.Interval)
	case tea.KeyMsg:
		if msg = halfWidth(msg); component.Pressed(msg, w.keys.quit, w.keys.interrupt) || len(w.page.Press(msg)) > 0 {
			cmd = tea.Quit
		}
	}
	w.page.Layout(component.Situation{Traffic: w.ports}, pageSize(w.size))
	return w, cmd
}

// View implements tea.Model.
func (w *watcher) View() string {
	header := component.Header{Look: w.Look, Width: w.size.Width, Simulated: w.Simulated, Overview: w.Overview, Position: w.page.Title()}
	help := component.HelpLine{Look: w.Look, Width: w.size.Width, Keys: []component.Key{w.page.Keys()[0], w.keys.quit}}
	return frame(w.size, slices.Concat([]string{header.View()}, w.page.View(), []string{help.View()}))
}
