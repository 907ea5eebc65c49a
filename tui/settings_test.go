package tui

import (
	"testing"

	tea "github.com/charmbracelet/bubbletea"

	"ibwizard/fixtures"
)

func TestTheFirmwarePageStaysToShowTheStoredSettings(t *testing.T) {
	s := open(t, fixtures.Fresh().Equip(), Options{}, false)
	s.program.Send(tea.WindowSizeMsg{Width: 120, Height: 50})
	s.idle("4")
	s.start("Firmware")
	s.on("Keep the firmware as it is", "enter")
	s.await("LINK_TYPE_P1", "ETH(2), default", "go on")
}
