package probe

import (
	"errors"
	"regexp"
	"strconv"
	"strings"
	"time"

	"ibwizard/exec"
	"ibwizard/exec/text"
)

// Firmware is what flint says of a card's flash or of an image.
type Firmware struct {
	Format  string
	Version Version
	// Running is set only where it differs from Version.
	Running Version
	PSID    string
	// RunningPSID is set only where it is known to differ from PSID.
	RunningPSID string
	// DeviceID is 0 from FS3 on.
	DeviceID uint16
	GUID     GUID
	// Secure firmware cannot be read back, or given another PSID.
	Secure bool
}

// Controlled reports a format whose running firmware answers flint, and writes the flash for it.
func (f Firmware) Controlled() bool { return f.Format != "FS2" }

// Waiting reports a flash that holds another version or PSID than the card runs.
func (f Firmware) Waiting() bool {
	return f.RunningPSID != "" || (f.Running != "" && f.Running.Compare(f.Version) != 0)
}

var dottedVersion = regexp.MustCompile(`^\d+\.\d+\.\d+$`)

// ParseFlintQuery reads `flint query`.
func ParseFlintQuery(output exec.Output) (Firmware, error) {
	if err := ToolError(output); err != nil {
		return Firmware{}, err
	}
	values := fields(output.Text)
	if !dottedVersion.MatchString(values["FW Version"]) {
		return Firmware{}, text.Error("flint printed no firmware version")
	}
	deviceID, _ := strconv.ParseUint(values["Device ID"], 10, 16)
	guid, _, _ := strings.Cut(values["GUIDs"]+values["Base GUID"]+values["Base GUID1"], " ")
	firmware := Firmware{
		Format: values["Image type"], Version: Version(values["FW Version"]), Running: Version(values["FW Version(Running)"]),
		PSID: values["PSID"], DeviceID: uint16(deviceID), GUID: ParseGUID(guid),
		Secure: strings.HasPrefix(values["Security Attributes"], "secure-fw"),
	}
	if strings.EqualFold(firmware.PSID, "N/A") {
		firmware.PSID = ""
	}
	return firmware, nil
}

// ParseFlintVerify reads `flint verify`, which can print a wrong CRC and still call the image bootable.
func ParseFlintVerify(output exec.Output) (failsafe bool, err error) {
	failsafe = !strings.Contains(output.Text, "non failsafe")
	if strings.Contains(output.Text, "wrong CRC") {
		return failsafe, text.Error("a checksum in it is wrong")
	}
	if err := ToolError(output); err != nil {
		return failsafe, err
	}
	if !strings.Contains(output.Text, "verification succeeded") {
		return failsafe, text.Error("flint did not confirm it")
	}
	return failsafe, nil
}

// Inspection is what flint makes of an image.
type Inspection struct {
	Firmware
	Failsafe bool
	// Unverified is true for an encrypted image that this release of flint refuses to verify.
	Unverified bool
	// Partial is true for an encrypted image of which flint has verified only the sections with the device's own data.
	Partial bool
}

// InspectImage verifies and queries an image in memory, so that nothing is written and nothing can change it.
func (h *Host) InspectImage(tools Toolset, image exec.Blob) (Inspection, error) {
	outputs := Each([]string{"verify", "query"}, func(action string) exec.Output {
		return h.Query(exec.Command{Argv: []string{tools.Flint, "-i", "/dev/stdin", action}, Stdin: image, Timeout: 2 * time.Minute})
	})
	failsafe, err := ParseFlintVerify(outputs[0])
	inspection := Inspection{Failsafe: failsafe, Unverified: errors.Is(err, ErrNotVerifiable)}
	if err != nil && !inspection.Unverified {
		return inspection, err
	}
	// A whole check starts by naming the format, as in "FS4 failsafe image". Nothing else tells the two apart.
	inspection.Partial = err == nil && !strings.Contains(outputs[0].Text, "failsafe image")
	inspection.Firmware, err = ParseFlintQuery(outputs[1])
	return inspection, err
}
