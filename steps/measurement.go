package steps

import (
	"time"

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
	// Why is the verdict in the form that is read back from the store.
	Why text.Phrase `json:"why,omitzero"`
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

// Label names the end in a sentence.
func (e End) Label() string {
	if e.Port == "" {
		return e.Host
	}
	return probe.ShortName(e.Host, e.Port)
}
