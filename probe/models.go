package probe

import (
	"fmt"
	"slices"
)

// Family is the kernel driver that serves a chip.
type Family string

// The driver families.
const (
	Mlx4 Family = "mlx4"
	Mlx5 Family = "mlx5"
)

// Core is the module that binds to the PCI function.
func (f Family) Core() string { return string(f) + "_core" }

// RDMA is the module that makes the RDMA device.
func (f Family) RDMA() string { return string(f) + "_ib" }

// Model is one chip generation.
type Model struct {
	Name   string
	Family Family
	// IDs are the PCI device ids in service; RecoveryIDs are shown instead when the flash holds no firmware.
	IDs, RecoveryIDs []uint16
	// FirmwareMajor starts every firmware version for the chip; 0 if it is not known.
	FirmwareMajor int
	// LastFirmware is the final release of a discontinued line.
	LastFirmware string
	// TopGbps is the nominal rate of the chip's fastest link; a board may be sold for less.
	TopGbps float64
	// NICMode names the settings that make a BlueField a plain NIC when they are 1.
	NICMode []string
	// OldestTools and NewestTools bound the MFT or mstflint releases that serve it; empty is no bound.
	OldestTools, NewestTools string
	// NewestOFED is the last line of NVIDIA's driver stack with a driver for it.
	NewestOFED string

	EthernetOnly, InfiniBandOnly bool
	// SharedFunction chips have both ports on one PCI function.
	SharedFunction bool
	// EncryptedImages is true where the maker's firmware comes encrypted.
	EncryptedImages bool
	DPU, Virtual    bool
}

// Models is the card table.
var Models = []Model{
	{Name: "ConnectX-2", Family: Mlx4, IDs: []uint16{0x6340, 0x634a, 0x6732, 0x673c, 0x6746, 0x6778}, RecoveryIDs: []uint16{0x191},
		TopGbps: 40, FirmwareMajor: 2, NewestTools: "3.8", NewestOFED: "4.9", SharedFunction: true},
	{Name: "ConnectX-2 EN", Family: Mlx4, IDs: []uint16{0x6368, 0x6372, 0x6750, 0x675a, 0x6764, 0x676e},
		TopGbps: 40, FirmwareMajor: 2, NewestTools: "3.8", NewestOFED: "4.9", SharedFunction: true, EthernetOnly: true},
	{Name: "ConnectX-3", Family: Mlx4, IDs: []uint16{0x1003}, RecoveryIDs: []uint16{0x1f6},
		TopGbps: 56, FirmwareMajor: 2, LastFirmware: "2.42.5000", NewestTools: "4.25", NewestOFED: "5.0", SharedFunction: true},
	{Name: "ConnectX-3 Pro", Family: Mlx4, IDs: []uint16{0x1007}, RecoveryIDs: []uint16{0x1f8},
		TopGbps: 56, FirmwareMajor: 2, LastFirmware: "2.42.5000", NewestTools: "4.25", NewestOFED: "5.0", SharedFunction: true},
	{Name: "Connect-IB", Family: Mlx5, IDs: []uint16{0x1011}, RecoveryIDs: []uint16{0x1ff},
		TopGbps: 56, NewestOFED: "5.0", SharedFunction: true, InfiniBandOnly: true},
	{Name: "ConnectX-4", Family: Mlx5, IDs: []uint16{0x1013}, RecoveryIDs: []uint16{0x209},
		TopGbps: 100, FirmwareMajor: 12},
	{Name: "ConnectX-4 Lx", Family: Mlx5, IDs: []uint16{0x1015}, RecoveryIDs: []uint16{0x20b},
		TopGbps: 50, FirmwareMajor: 14, EthernetOnly: true},
	{Name: "ConnectX-5", Family: Mlx5, IDs: []uint16{0x1017}, RecoveryIDs: []uint16{0x20d},
		TopGbps: 100, FirmwareMajor: 16},
	{Name: "ConnectX-5 Ex", Family: Mlx5, IDs: []uint16{0x1019},
		TopGbps: 100, FirmwareMajor: 16},
	{Name: "ConnectX-6", Family: Mlx5, IDs: []uint16{0x101b}, RecoveryIDs: []uint16{0x20f, 0x210},
		TopGbps: 200, FirmwareMajor: 20, OldestTools: "4.12"},
	{Name: "ConnectX-6 Dx", Family: Mlx5, IDs: []uint16{0x101d}, RecoveryIDs: []uint16{0x212, 0x213},
		TopGbps: 200, FirmwareMajor: 22, OldestTools: "4.14", EthernetOnly: true},
	{Name: "ConnectX-6 Lx", Family: Mlx5, IDs: []uint16{0x101f}, RecoveryIDs: []uint16{0x216, 0x217},
		TopGbps: 50, FirmwareMajor: 26, OldestTools: "4.16", EthernetOnly: true},
	{Name: "ConnectX-7", Family: Mlx5, IDs: []uint16{0x1021}, RecoveryIDs: []uint16{0x218, 0x219},
		TopGbps: 400, FirmwareMajor: 28, OldestTools: "4.21", EncryptedImages: true},
	{Name: "ConnectX-8", Family: Mlx5, IDs: []uint16{0x1023}, RecoveryIDs: []uint16{0x21e, 0x21f},
		TopGbps: 800, FirmwareMajor: 40, OldestTools: "4.31", EncryptedImages: true},
	{Name: "BlueField", Family: Mlx5, IDs: []uint16{0xa2d2}, RecoveryIDs: []uint16{0x211},
		TopGbps: 100, FirmwareMajor: 18, DPU: true},
	{Name: "BlueField-2", Family: Mlx5, IDs: []uint16{0xa2d6}, RecoveryIDs: []uint16{0x214, 0x215},
		TopGbps: 200, FirmwareMajor: 24, OldestTools: "4.16", DPU: true, NICMode: []string{
			"INTERNAL_CPU_PAGE_SUPPLIER", "INTERNAL_CPU_ESWITCH_MANAGER", "INTERNAL_CPU_IB_VPORT0", "INTERNAL_CPU_OFFLOAD_ENGINE",
		}},
	{Name: "BlueField-3", Family: Mlx5, IDs: []uint16{0xa2dc, 0xa2d9}, RecoveryIDs: []uint16{0x21c, 0x21d},
		TopGbps: 400, FirmwareMajor: 32, OldestTools: "4.24", EncryptedImages: true, DPU: true,
		NICMode: []string{"INTERNAL_CPU_OFFLOAD_ENGINE"}},
	{Name: "ConnectX-2/3 virtual function", Family: Mlx4, IDs: []uint16{0x1002, 0x1004}, SharedFunction: true, Virtual: true},
	{Name: "ConnectX virtual function", Family: Mlx5,
		IDs: []uint16{0x1012, 0x1014, 0x1016, 0x1018, 0x101a, 0x101c, 0x101e, 0xa2d3}, Virtual: true},
}

// ModelOf looks a PCI device id up. Bridges, switches and management functions are not in the table.
func ModelOf(id uint16) (model Model, recovery, known bool) {
	for _, model := range Models {
		if recovery := slices.Contains(model.RecoveryIDs, id); recovery || slices.Contains(model.IDs, id) {
			return model, recovery, true
		}
	}
	return Model{}, false, false
}

// unlistedModel stands for a chip that is not in the table, but that a ConnectX driver has taken.
func unlistedModel(family Family) Model {
	return Model{Name: fmt.Sprintf("ConnectX (%s)", family), Family: family, SharedFunction: family == Mlx4}
}
