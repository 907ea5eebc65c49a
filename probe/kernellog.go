package probe

import (
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"ibwizard/exec/text"
)

// KernelEventKind is a known message of the kernel.
type KernelEventKind string

// The messages that explain something.
const (
	MissingUAR        KernelEventKind = "missing-uar"
	FirmwareStuck     KernelEventKind = "firmware-stuck"
	ProbeFailed       KernelEventKind = "probe-failed"
	NoAddressSpace    KernelEventKind = "no-address-space"
	SlotPowerLow      KernelEventKind = "slot-power-low"
	CableFault        KernelEventKind = "cable-fault"
	CablePlugged      KernelEventKind = "cable-plugged"
	CableUnplugged    KernelEventKind = "cable-unplugged"
	ModeRefused       KernelEventKind = "mode-refused"
	SymbolMismatch    KernelEventKind = "symbol-mismatch"
	JoinFailed        KernelEventKind = "join-failed"
	ConnectedRefused  KernelEventKind = "connected-refused"
	LockdownRefusal   KernelEventKind = "lockdown"
	DriverStarted     KernelEventKind = "driver-started"
	FirmwareCrashed   KernelEventKind = "firmware-crashed"
	FirmwareError     KernelEventKind = "firmware-error"
	FirmwareTooOld    KernelEventKind = "firmware-too-old"
	CommandTimeout    KernelEventKind = "command-timeout"
	SendTimeout       KernelEventKind = "send-timeout"
	Overheated        KernelEventKind = "overheated"
	kernelLogSubjects                 = `mlx|Lockdown|BAR \d|multicast join|Connected Mode|symbol (ib|rdma)_|transmit timeout: latency`
)

var kernelSignatures = []struct {
	kind  KernelEventKind
	texts []string
}{
	{MissingUAR, []string{"Missing UAR"}},
	{FirmwareStuck, []string{"in pre-initializing state"}},
	{ProbeFailed, []string{"failed with error -"}},
	{NoAddressSpace, []string{"no space for [mem", "can't assign; no space"}},
	{SlotPowerLow, []string{"insufficient power on the PCIe slot"}},
	{CableFault, []string{"Cable error", "Bad cable detected", "Unsupported cable detected"}},
	{CablePlugged, []string{"Cable plugged"}},
	{CableUnplugged, []string{"Cable unplugged"}},
	{ModeRefused, []string{"is not supported on this HCA", "Only same port types supported"}},
	{SymbolMismatch, []string{"disagrees about version of symbol"}},
	{JoinFailed, []string{"multicast join failed"}},
	{ConnectedRefused, []string{"Connected Mode not supported"}},
	{LockdownRefusal, []string{"direct PCI access is restricted"}},
	{DriverStarted, []string{": firmware version: ", "mlx4_core: Initializing ", "health recovery succe",
		"mlx4_restart_one was ended, ret=0"}},
	{Overheated, []string{"High temperature on sensors", "Health issue observed, High temperature", "Temperature Threshold was reached"}},
	{FirmwareCrashed, []string{"Internal error detected", "health recovery failed", "health recovery flow aborted",
		"Fatal error 1 detected", "Fatal error 2 detected", "Fatal error 3 detected", "Fatal error 4 detected", "Fatal error 5 detected"}},
	// The firmware also reports notices, with a severity from 4 on.
	{FirmwareError, []string{"health compromised", ", severity(0) ", ", severity(1) ", ", severity(2) ", ", severity(3) "}},
	{FirmwareTooOld, []string{"please upgrade to later FW version"}},
	{CommandTimeout, []string{"timeout. Will cause a leak of a command resource", "timed out (go bit not cleared)"}},
	{SendTimeout, []string{"TX timeout on queue", "transmit timeout: latency"}},
}

// KernelEvent is one such message. PCI is empty where it names no function.
type KernelEvent struct {
	Kind      KernelEventKind
	PCI, Line string
	// SinceBoot is 0 for a line without such a timestamp.
	SinceBoot time.Duration
}

var (
	addressInLine = regexp.MustCompile(`[0-9a-f]{4}:[0-9a-f]{2}:[0-9a-f]{2}\.[0-7]`)
	timestamp     = regexp.MustCompile(`^(?:<\d+>)?\[ *([\d.]+)\] *`)
	portInLine    = regexp.MustCompile(`cable detected on port (\d+)`)
)

// ParseKernelLog picks out the known messages, oldest first.
func ParseKernelLog(log string) []KernelEvent {
	var events []KernelEvent
	for line := range strings.Lines(log) {
		for _, signature := range kernelSignatures {
			if containsAny(line, signature.texts...) {
				events = append(events, parseKernelEvent(signature.kind, line))
				break
			}
		}
	}
	return events
}

func parseKernelEvent(kind KernelEventKind, line string) KernelEvent {
	event := KernelEvent{Kind: kind, PCI: addressInLine.FindString(line), Line: strings.TrimSpace(text.Clean(line))}
	if match := timestamp.FindStringSubmatch(event.Line); match != nil {
		event.Line = event.Line[len(match[0]):]
		event.SinceBoot, _ = time.ParseDuration(match[1] + "s")
	}
	return event
}

func (h *Host) kernelEvents() []KernelEvent {
	return Fact(h, "kernel log", func() []KernelEvent {
		log, _ := h.KernelLog(kernelLogSubjects) // most systems keep it from users
		return ParseKernelLog(log)
	})
}

func (h *Host) lastKernelEvent(kinds []KernelEventKind, concerns func(KernelEvent) bool) (KernelEvent, bool) {
	for _, event := range slices.Backward(h.kernelEvents()) {
		if slices.Contains(kinds, event.Kind) && concerns(event) {
			return event, true
		}
	}
	return KernelEvent{}, false
}

// LastKernelEvent finds the newest message of any of these kinds about a PCI function, or about none if pci is empty.
func (h *Host) LastKernelEvent(pci string, kinds ...KernelEventKind) (KernelEvent, bool) {
	return h.lastKernelEvent(kinds, func(event KernelEvent) bool { return event.PCI == pci })
}

// LastKernelEvent finds the newest message of any of these kinds about the port, its PCI function or its interface.
func (p *Port) LastKernelEvent(kinds ...KernelEventKind) (KernelEvent, bool) {
	return p.Host().lastKernelEvent(kinds, func(event KernelEvent) bool {
		if event.PCI == "" {
			return p.Netdev != "" && slices.Contains(strings.Fields(event.Line), p.Netdev+":")
		}
		named := portInLine.FindStringSubmatch(event.Line)
		return event.PCI == p.ID.PCI && (named == nil || named[1] == strconv.Itoa(p.ID.Number))
	})
}

// AgeOf is the least time that has passed since a message. Without the host's uptime, it goes by the newest message.
func (h *Host) AgeOf(event KernelEvent) (age time.Duration, known bool) {
	seconds, _, _ := strings.Cut(h.Value("/proc/uptime"), " ")
	now, _ := time.ParseDuration(seconds + "s")
	for _, other := range h.kernelEvents() {
		now = max(now, other.SinceBoot)
	}
	return now - event.SinceBoot, event.SinceBoot > 0
}
