package tui

import (
	"testing"

	tea "github.com/charmbracelet/bubbletea"

	"ibwizard/steps/steptest"
)

func TestTheSummaryLeadsToARecipeAndBack(t *testing.T) {
	here, _ := steptest.AddressedPair(t, "ib")
	s := open(t, here, Options{}, false)
	s.program.Send(tea.WindowSizeMsg{Width: 60, Height: 20})
	s.await("Watch the traffic")
	s.choose("Recipes: nfs")
	s.choose("nvme")
	s.on("Port 11:00.0/1 has 10.9.0.1/24", "esc")
	s.await("Put the link to work", "ibwizard use nvme")
	s.choose("nccl")
	s.on("There is no NVIDIA GPU", "esc")
	s.on("Put the link to work", "esc")
	s.await("Recipes: nfs")
}
