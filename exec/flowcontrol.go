package exec

// Pause is an Ethernet interface's flow control for all traffic, as `ethtool -a` shows it.
type Pause struct {
	// RX obeys the far end's pause frames, and TX sends them.
	RX bool `json:"rx"`
	TX bool `json:"tx"`
}

// PFC is an Ethernet interface's flow control by priority.
type PFC struct {
	// Enabled has a bit for each priority, from 0 to 7.
	Enabled uint8 `json:"enabled"`
}

// Pause fails with errors.ErrUnsupported where the driver has no such setting.
func (v View) Pause(link string) (Pause, error) {
	response, err := v.ask(Request{Kind: ReadPause, Subject: link})
	return required(response.Pause, err)
}

// PFC fails with errors.ErrUnsupported where the driver or the kernel has no DCB.
func (v View) PFC(link string) (PFC, error) {
	response, err := v.ask(Request{Kind: ReadPFC, Subject: link})
	return required(response.PFC, err)
}
