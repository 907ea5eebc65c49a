package plain

import (
	"maps"
	"math"
	"time"

	"ibwizard/steps/engine/watch"
)

// Traffic is one port over the time of a watch.
type Traffic struct {
	Host            *string           `json:"host"`
	Port            string            `json:"port"`
	State           string            `json:"state"`
	RateGbps        *float64          `json:"rate_gbps"`
	SentGbps        *float64          `json:"sent_gbps"`
	ReceivedGbps    *float64          `json:"received_gbps"`
	SentPackets     uint64            `json:"sent_packets"`
	ReceivedPackets uint64            `json:"received_packets"`
	Errors          map[string]uint64 `json:"errors"`
	Retransmissions map[string]uint64 `json:"retransmissions"`
	Changes         []stateChange     `json:"changes"`
	Celsius         *float64          `json:"temperature_c"`
	Users           []rdmaUser        `json:"users"`
}

type stateChange struct {
	Time  time.Time `json:"time"`
	State string    `json:"state"`
}

type rdmaUser struct {
	Name string `json:"name"`
	PID  *int   `json:"pid"`
}

// NewTraffic describes the ports. The list is never nil.
func NewTraffic(ports []watch.Port) []Traffic {
	all := []Traffic{}
	for _, port := range ports {
		entry := Traffic{
			Host: orNull(port.ID.Host), Port: port.ID.String(), State: port.State, RateGbps: orNull(port.Rate.Gbps),
			SentGbps: meanOf(port.Sent), ReceivedGbps: meanOf(port.Received),
			SentPackets: port.Sent.Packets, ReceivedPackets: port.Received.Packets, Celsius: orNull(port.Celsius),
			Errors: map[string]uint64{}, Retransmissions: map[string]uint64{}, Changes: []stateChange{}, Users: []rdmaUser{},
		}
		maps.Copy(entry.Errors, port.Errors)
		maps.Copy(entry.Retransmissions, port.Retransmissions)
		for _, change := range port.Changes {
			entry.Changes = append(entry.Changes, stateChange(change))
		}
		for _, user := range port.Users {
			entry.Users = append(entry.Users, rdmaUser{user.Name, orNull(user.PID)})
		}
		all = append(all, entry)
	}
	return all
}

func meanOf(direction watch.Direction) *float64 {
	if direction.Seconds == 0 {
		return nil
	}
	mean := math.Round(direction.Mean()*1e6) / 1e6
	return &mean
}
