package exec

// Speeds are an Ethernet interface's speed settings, in Mb/s.
type Speeds struct {
	// Forced is true where the driver reports autonegotiation as off. Speed is 0 where the driver does not say.
	Forced bool `json:"forced,omitempty"`
	Speed  int  `json:"speed,omitempty"`
	// Supported and Offered are the speeds of the link modes, slowest first. Earlier releases stored neither.
	Supported []int `json:"supported,omitempty"`
	Offered   []int `json:"offered,omitempty"`
}

// FEC is an Ethernet interface's forward error correction, in the words of `ethtool --set-fec`.
type FEC struct {
	Set    string `json:"set"`
	Active string `json:"active,omitempty"`
}

// LinkFault is a driver's reason for having no link: the extended state of linux/ethtool.h.
type LinkFault struct {
	State    int `json:"state"`
	Substate int `json:"substate,omitempty"`
}

// Speeds reads an Ethernet interface's speed settings.
func (v View) Speeds(link string) (Speeds, error) {
	response, err := v.ask(Request{Kind: ReadSpeeds, Subject: link})
	return required(response.Speeds, err)
}

// FEC fails with errors.ErrUnsupported where the driver has no such setting.
func (v View) FEC(link string) (FEC, error) {
	response, err := v.ask(Request{Kind: ReadFEC, Subject: link})
	return required(response.FEC, err)
}

// LinkFault fails where the driver gives no reason, as for an interface that is down or has a link.
func (v View) LinkFault(link string) (LinkFault, error) {
	response, err := v.ask(Request{Kind: ReadLinkFault, Subject: link})
	return required(response.LinkFault, err)
}

// ModuleBytes reads from the first 256 bytes of the EEPROM in an interface's cable. The range must not cross byte 128.
func (v View) ModuleBytes(link string, offset, length int) (Blob, error) {
	response, err := v.ask(Request{Kind: ReadModule, Subject: link, Offset: offset, Limit: int64(length)})
	return response.Data, err
}
