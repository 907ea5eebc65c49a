package plain

import (
	"bytes"
	"encoding/json"
	"math"
	"time"

	"ibwizard/exec/text"
	"ibwizard/probe"
	"ibwizard/steps"
	"ibwizard/steps/engine/survey"
)

// Document is the output of --json. Fields may be added to it, and never changed.
type Document struct {
	Schema       int           `json:"schema"`
	Changed      bool          `json:"changed"`
	Error        *problem      `json:"error"`
	Simulated    bool          `json:"simulated"`
	Cards        []card        `json:"cards"`
	Steps        []step        `json:"steps"`
	Findings     []finding     `json:"findings"`
	Measurements []measurement `json:"measurements"`
	// Unread says what could not be read. Without findings, only an empty list means that all is well.
	Unread []string `json:"unread"`
	// Untried says what the doctor could not try.
	Untried []string `json:"untried"`
	// RevertInSeconds is the time left for `ibwizard keep`.
	RevertInSeconds *int    `json:"revert_in_seconds"`
	Log             *string `json:"log"`
	// Traffic is there for `watch`, History for `undo --list`, Fabric for `fabric`, and Recipes for `use`.
	Traffic []Traffic `json:"traffic,omitzero"`
	History []Action  `json:"history,omitzero"`
	Fabric  *fabric   `json:"fabric,omitzero"`
	Recipes []Recipe  `json:"recipes,omitzero"`
}

type problem struct {
	Code    string `json:"code"`
	Message string `json:"message"`
}

type card struct {
	Host             *string  `json:"host"`
	PCI              *string  `json:"pci"`
	Model            string   `json:"model"`
	PSID             *string  `json:"psid"`
	Firmware         *string  `json:"firmware"`
	VirtualFunctions int      `json:"virtual_functions"`
	Celsius          *float64 `json:"temperature_c"`
	Ports            []port   `json:"ports"`
	// Settings is null unless the firmware step has read them.
	Settings []setting `json:"settings"`
}

type setting struct {
	Name     string  `json:"name"`
	Default  *string `json:"default"`
	Current  *string `json:"current"`
	NextBoot *string `json:"next_boot"`
	Changed  bool    `json:"changed"`
}

type port struct {
	ID            string   `json:"id"`
	RDMADevice    *string  `json:"rdma_device"`
	Netdev        *string  `json:"netdev"`
	LinkLayer     *string  `json:"link_layer"`
	State         *string  `json:"state"`
	PhysicalState *string  `json:"physical_state"`
	RateGbps      *float64 `json:"rate_gbps"`
	FarEnd        *string  `json:"far_end"`
	FEC           *string  `json:"fec"`
	Cable         *cable   `json:"cable"`
}

type cable struct {
	Maker        *string          `json:"maker"`
	Part         *string          `json:"part"`
	Kind         *probe.CableKind `json:"kind"`
	Metres       *float64         `json:"length_m"`
	InfiniBand   *string          `json:"infiniband_rating"`
	EthernetGbps *int             `json:"ethernet_gbps"`
	Celsius      *float64         `json:"temperature_c"`
}

type step struct {
	Name    string       `json:"name"`
	Status  steps.Status `json:"status"`
	Summary string       `json:"summary"`
	Details []string     `json:"details"`
	Plan    []string     `json:"plan"`
}

type finding struct {
	Code     string         `json:"code"`
	Severity steps.Severity `json:"severity"`
	Step     string         `json:"step"`
	Host     *string        `json:"host"`
	Card     *string        `json:"card"`
	Port     *string        `json:"port"`
	Summary  string         `json:"summary"`
	Evidence []string       `json:"evidence"`
	Expected *string        `json:"expected"`
	Fix      string         `json:"fix"`
}

type measurement struct {
	Test         string    `json:"test"`
	Time         time.Time `json:"time"`
	OK           bool      `json:"ok"`
	SizeBytes    *int64    `json:"size_bytes"`
	Settings     *string   `json:"settings"`
	FromHost     *string   `json:"from_host"`
	From         *string   `json:"from"`
	ToHost       *string   `json:"to_host"`
	To           *string   `json:"to"`
	Gbps         *float64  `json:"gbps"`
	LatencyUS    *float64  `json:"latency_us"`
	ExpectedGbps *float64  `json:"expected_gbps"`
	LimitedBy    *string   `json:"limited_by"`
	Verdict      *string   `json:"verdict"`
	CrossedCable *bool     `json:"crossed_cable"`
}

// orNull makes null of a zero value, which stands for "not read" or "does not apply".
func orNull[T comparable](value T) *T {
	var zero T
	if value == zero {
		return nil
	}
	return &value
}

func list(items []string) []string { return append([]string{}, items...) }

// NewDocument describes a report, and the error that ended the run, if any.
func NewDocument(report survey.Report, err error) Document {
	document := Document{
		Schema: 1, Changed: report.Changed, Log: orNull(report.LogPath),
		RevertInSeconds: orNull(int(math.Ceil(report.RevertIn.Seconds()))),
		Cards:           []card{}, Steps: []step{}, Findings: newFindings(report.Findings()), Measurements: []measurement{},
		Unread: list(report.Unread()), Untried: list(report.Untried()),
	}
	if err != nil {
		document.Error = &problem{steps.ErrorCode(err), text.Clean(err.Error())}
	}
	for _, host := range report.Env.Hosts {
		for _, c := range host.Cards() {
			document.Cards = append(document.Cards, newCard(report, c))
		}
	}
	for _, s := range report.Steps {
		document.Steps = append(document.Steps, step{s.Name, s.Status, s.Summary, append(list(s.Details), s.ToPaste...), s.Plan})
	}
	for _, m := range report.Measurements() {
		document.Measurements = append(document.Measurements, measurement{
			Test: m.Test, Time: m.Time, OK: m.OK, SizeBytes: orNull(m.Bytes), Settings: orNull(m.Settings),
			FromHost: orNull(m.From.Host), From: orNull(m.From.Port), ToHost: orNull(m.To.Host), To: orNull(m.To.Port),
			Gbps: orNull(m.Gbps), LatencyUS: orNull(m.LatencyUS), ExpectedGbps: orNull(m.ExpectedGbps),
			LimitedBy: orNull(m.LimitedBy), Verdict: orNull(m.Verdict), CrossedCable: m.Crossed,
		})
	}
	return document
}

func newFindings(found []steps.Finding) []finding {
	entries := []finding{}
	for _, f := range found {
		entry := finding{
			Code: f.Kind.Code, Severity: f.Severity, Step: f.Step, Host: orNull(f.Host), Card: orNull(f.Card),
			Summary: f.Summary, Evidence: list(f.Evidence), Expected: orNull(f.Expected), Fix: f.Fix,
		}
		if len(f.Ports) > 0 {
			entry.Port = orNull(f.Ports[0].String())
		}
		entries = append(entries, entry)
	}
	return entries
}

func newCard(report survey.Report, c *probe.Card) card {
	entry := card{
		Host: orNull(c.Host.Name()), Model: c.Model.Name, PSID: orNull(c.PSID), Firmware: orNull(string(c.Firmware)),
		VirtualFunctions: c.VirtualFunctions, Ports: []port{},
	}
	entry.Settings = settingsOf(report, c)
	if c.HasPCI() {
		entry.PCI = &c.PCI
	}
	if temperature, read := c.Temperature(); read {
		entry.Celsius = &temperature.Now
	}
	for _, p := range c.Ports {
		latest := report.Latest(p)
		fec, _ := p.FEC()
		entry.Ports = append(entry.Ports, port{
			ID: p.ID.String(), RDMADevice: orNull(p.Device), Netdev: orNull(p.Netdev), LinkLayer: orNull(string(p.Layer)),
			State: orNull(string(latest.State)), PhysicalState: orNull(string(latest.Physical)),
			RateGbps: orNull(latest.Rate.Gbps), FarEnd: orNull(report.Env.Map.FarEnd(p)),
			FEC: orNull(fec.Active), Cable: newCable(report, p),
		})
	}
	return entry
}

// newCable passes over the ports that no step has looked at, since a cable is slow to read.
func newCable(report survey.Report, p *probe.Port) *cable {
	if !report.Env.Chosen(p) {
		return nil
	}
	c, err := p.Cable()
	if err != nil {
		return nil
	}
	return &cable{
		Maker: orNull(c.Maker), Part: orNull(c.Part), Kind: orNull(c.Kind), Metres: orNull(c.Metres),
		InfiniBand: orNull(c.InfiniBand), EthernetGbps: orNull(c.EthernetGbps), Celsius: orNull(c.Celsius),
	}
}

func settingsOf(report survey.Report, c *probe.Card) []setting {
	var settings []setting
	for _, step := range report.Steps {
		for _, s := range step.Settings[c.Label()] {
			settings = append(settings, setting{s.Name, orNull(s.Default), orNull(s.Current), orNull(s.Next), s.Changed()})
		}
	}
	return settings
}

// Encode leaves shell lines readable: by default, JSON escapes their > and &.
func (d Document) Encode() []byte {
	var buffer bytes.Buffer
	encoder := json.NewEncoder(&buffer)
	encoder.SetEscapeHTML(false)
	encoder.SetIndent("", "  ")
	_ = encoder.Encode(d) // plain data, and no figure is infinite
	return buffer.Bytes()
}
