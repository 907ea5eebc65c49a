package steps

import (
	"context"
	"errors"
	"fmt"
	"time"

	"ibwizard/exec"
	"ibwizard/exec/state"
	"ibwizard/exec/text"
	"ibwizard/probe"
)

// Measurement is the result of one test between two ports. This is its stored form; zero means "does not apply".
type Measurement struct {
	Test     string    `json:"test"`
	Time     time.Time `json:"time"`
	OK       bool      `json:"ok"`
	From     End       `json:"from"`
	To       End       `json:"to"`
	Bytes    int64     `json:"size_bytes,omitempty"`
	Settings string    `json:"settings,omitempty"`

	Gbps         float64 `json:"gbps,omitempty"`
	LatencyUS    float64 `json:"latency_us,omitempty"`
	ExpectedGbps float64 `json:"expected_gbps,omitempty"`
	// LimitedBy is "link", "pcie" or "unknown". Verdict says the same in a sentence.
	LimitedBy string `json:"limited_by,omitempty"`
	Verdict   string `json:"verdict,omitempty"`
	// Low marks a result well under what it should have reached.
	Low bool `json:"low,omitempty"`
	// Crossed tells whether the port counters saw the traffic; nil where they could not be read.
	Crossed *bool `json:"crossed,omitempty"`
	// Sweep marks one point of a run over all message sizes.
	Sweep bool `json:"sweep,omitempty"`
	// Previous is the same test's result before this one.
	Previous *Measurement `json:"-"`
}

// End is one side of a measurement.
type End struct {
	Host string `json:"host,omitempty"`
	// Port is empty on a host that was out of reach.
	Port string `json:"port,omitempty"`
	// Hardware is the link and the slot at the time. A result for other hardware says nothing today.
	Hardware string `json:"hardware,omitempty"`
}

// EndAt describes a port as it is now.
func EndAt(port *probe.Port) End {
	return End{port.ID.Host, port.ID.String(), fmt.Sprintf("%s, %s, %s", port.Layer, port.Rate, port.Card.PCIe().Narrowest)}
}

// Label names the end in a sentence.
func (e End) Label() string {
	if e.Port == "" {
		return e.Host
	}
	return probe.ShortName(e.Host, e.Port)
}

// Repeats reports whether two measurements are of the same thing.
func (m Measurement) Repeats(other Measurement) bool {
	return m.Test == other.Test && m.Bytes == other.Bytes && m.Settings == other.Settings && m.Sweep == other.Sweep &&
		m.From.Label() == other.From.Label() && m.To.Label() == other.To.Label()
}

const (
	measurementsFile = "measurements.json"
	keptMeasurements = 2000
)

// StoredMeasurements lists the kept results, oldest first.
func StoredMeasurements(view exec.View) ([]Measurement, error) {
	stored, err := state.Load[[]Measurement](view, measurementsFile)
	if exec.Missing(err) || errors.Is(err, exec.ErrUnknown) {
		return nil, nil
	}
	return stored, err
}

func keepMeasurements(ctx context.Context, machine exec.Machine, fresh []Measurement) error {
	stored, err := StoredMeasurements(exec.NewView(context.WithoutCancel(ctx), machine))
	if err != nil {
		return text.Errorf("%w; move it away to keep results again", err)
	}
	stored = append(stored, fresh...)
	return state.Save(ctx, machine, measurementsFile, stored[max(0, len(stored)-keptMeasurements):], 0o644)
}
