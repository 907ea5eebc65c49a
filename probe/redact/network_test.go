package redact

import (
	"encoding/json"
	"net/netip"
	"strings"
	"testing"

	"ibwizard/exec"
	"ibwizard/exec/bundle"
)

func TestRedactionReachesEveryAddressOfANetwork(t *testing.T) {
	prefix, address := netip.MustParsePrefix, netip.MustParseAddr
	route := exec.Route{To: prefix("10.44.55.0/24"), Link: "ib0", Via: address("10.44.55.2"), Source: address("10.44.55.1"), Metric: 4321}
	own := exec.Address{Prefix: prefix("10.44.55.1/32"), Peer: prefix("10.44.55.2/32"), Broadcast: address("10.44.55.255")}
	network := &exec.Network{
		Links: []exec.Link{{Name: "ib0", Addresses: []exec.Address{own}}}, Routes: []exec.Route{route}, MoreRoutes: []exec.Route{route},
	}
	reading := bundle.Reading{Request: exec.Request{Kind: exec.ReadNetwork}, Response: exec.Response{Network: network}}
	recorded := bundle.Bundle{Hosts: []bundle.Recording{{Reads: []bundle.Reading{reading}}}}
	// One mapping in 65536 leaves a network as it is, so a leak has to show in all of several.
	for range 3 {
		encoded, _ := json.Marshal(Bundle(recorded).Hosts[0].Reads[0].Response.Network)
		if text := string(encoded); !strings.Contains(text, "10.44.55.") && strings.Count(text, `"metric":4321`) == 2 {
			return
		}
	}
	t.Error("an address was left, or a metric was lost")
}
