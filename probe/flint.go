package probe

import (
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
	// DeviceID is 0 from FS3 on.
	DeviceID uint16
	GUID     GUID
	// Secure firmware cannot be read back, or given another PSID.
	Secure bool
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

// Flash is a card's firmware as stored, or why it could not be read.
type Flash struct {
	Firmware
	Err error
}

// Flash asks flint.
func (c *Card) Flash() Flash {
	tools, err := c.Access()
	if err != nil {
		return Flash{Err: err}
	}
	firmware, err := ParseFlintQuery(c.onCard(tools.Flint, "-d", c.ToolDevice(tools), "query"))
	return Flash{firmware, err}
}

// InspectImage verifies and queries an image in memory, so that nothing is written and nothing can change it.
func (h *Host) InspectImage(tools Toolset, image exec.Blob) (firmware Firmware, failsafe bool, err error) {
	outputs := Each([]string{"verify", "query"}, func(action string) exec.Output {
		return h.Query(exec.Command{Argv: []string{tools.Flint, "-i", "/dev/stdin", action}, Stdin: image, Timeout: 2 * time.Minute})
	})
	if failsafe, err = ParseFlintVerify(outputs[0]); err == nil {
		firmware, err = ParseFlintQuery(outputs[1])
	}
	return firmware, failsafe, err
}
