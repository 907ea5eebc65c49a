package tui

import (
	"context"
	"time"

	tea "github.com/charmbracelet/bubbletea"

	"ibwizard/exec"
	"ibwizard/steps/engine/watch"
	"ibwizard/tui/component"
)

// sampled is a reading of the traffic.
type sampled struct {
	monitor *watch.Monitor
	ports   []watch.Port
}

// A test lasts only some seconds, so its graph moves faster.
const testInterval = time.Second / 4

// sample reads the monitor after a while. The list is never nil.
func sample(ctx context.Context, monitor *watch.Monitor, after time.Duration) tea.Cmd {
	return func() tea.Msg {
		if !(exec.WallClock{}).Sleep(ctx, after) {
			return nil
		}
		return sampled{monitor, monitor.Read()}
	}
}

func (m *model) measuring() bool { return m.bench.plan != nil && m.bench.plan.Measuring() }

// followTraffic keeps a monitor for as long as a graph is on show, and no longer.
func (m *model) followTraffic() tea.Cmd {
	switch wanted := m.shows(component.Watch) || m.measuring(); {
	case wanted && m.monitor == nil:
		m.monitor = m.engine.Monitor(m.ctx, nil)
		return sample(m.ctx, m.monitor, 0)
	case !wanted && m.monitor != nil:
		m.monitor, m.now.Traffic = nil, nil
	}
	return nil
}

func (m *model) noteSample(msg sampled) tea.Cmd {
	if msg.monitor != m.monitor {
		return nil
	}
	if m.now.Traffic = msg.ports; m.measuring() {
		return sample(m.ctx, m.monitor, testInterval)
	}
	return sample(m.ctx, m.monitor, watchInterval)
}
