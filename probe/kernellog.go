package probe

import (
	"regexp"
	"strings"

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
	kernelLogSubjects                 = `mlx|Lockdown|BAR \d|multicast join|Connected Mode|symbol (ib|rdma)_`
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
	{CableFault, []string{"Cable error"}},
	{CablePlugged, []string{"Cable plugged"}},
	{CableUnplugged, []string{"Cable unplugged"}},
	{ModeRefused, []string{"is not supported on this HCA", "Only same port types supported"}},
	{SymbolMismatch, []string{"disagrees about version of symbol"}},
	{JoinFailed, []string{"multicast join failed"}},
	{ConnectedRefused, []string{"Connected Mode not supported"}},
	{LockdownRefusal, []string{"direct PCI access is restricted"}},
}

// KernelEvent is one such message. PCI is empty where it names no function.
type KernelEvent struct {
	Kind      KernelEventKind
	PCI, Line string
}

var (
	addressInLine = regexp.MustCompile(`[0-9a-f]{4}:[0-9a-f]{2}:[0-9a-f]{2}\.[0-7]`)
	timestamp     = regexp.MustCompile(`^\[[ \d.]+\] *`)
)

// ParseKernelLog picks out the known messages, oldest first.
func ParseKernelLog(log string) []KernelEvent {
	var events []KernelEvent
	for line := range strings.Lines(log) {
		for _, signature := range kernelSignatures {
			if containsAny(line, signature.texts...) {
				message := timestamp.ReplaceAllString(strings.TrimSpace(text.Clean(line)), "")
				events = append(events, KernelEvent{signature.kind, addressInLine.FindString(line), message})
				break
			}
		}
	}
	return events
}

// LastKernelEvent finds the newest message of any of these kinds about a PCI function, or about none if pci is empty.
func (h *Host) LastKernelEvent(pci string, kinds ...KernelEventKind) (KernelEvent, bool) {
	events := Fact(h, "kernel log", func() []KernelEvent {
		log, _ := h.KernelLog(kernelLogSubjects) // most systems keep it from users
		return ParseKernelLog(log)
	})
	for i := len(events) - 1; i >= 0; i-- {
		for _, kind := range kinds {
			if events[i].Kind == kind && events[i].PCI == pci {
				return events[i], true
			}
		}
	}
	return KernelEvent{}, false
}
