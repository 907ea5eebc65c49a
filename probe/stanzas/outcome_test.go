package stanzas

import (
	"fmt"
	"testing"
)

func TestWhatIfupMakesOfStanzas(t *testing.T) {
	const static, connected = "iface ib0 inet static\n address 10.9.0.1/24\n", " pre-up echo connected >/sys/class/net/$IFACE/mode\n"
	for name, c := range map[string]struct{ file, original, two string }{
		"a netmask":    {"iface ib0 inet static\n address 10.9.0.1\n netmask 255.255.0.0\n", "[10.9.0.1/16] 0  0", "[10.9.0.1/16] 1500  0"},
		"no length":    {"iface ib0 inet static\n address 10.9.0.1\n", "[10.9.0.1/8] 0  0", "[10.9.0.1/32] 1500  0"},
		"manual":       {"iface ib0 inet manual\n address 10.9.0.1/24\n", "[] 0  0", "[10.9.0.1/24] 1500  0"},
		"a mode alone": {static + connected, "[10.9.0.1/24] 65520 connected 0", "[10.9.0.1/24] 1500 connected 0"},
		"two MTUs": {static + " mtu 2000\niface ib0 inet static\n address 10.8.0.1/24\n mtu 1800\n",
			"[10.9.0.1/24 10.8.0.1/24] 1800  0", "[10.9.0.1/24 10.8.0.1/24] 2000  0"},
		"an address twice": {static + static + " mtu 2000\n", "[10.9.0.1/24] 0  1", "[10.9.0.1/24] 2000  0"},
		"an MTU before its mode": {static + " mtu 65520\n post-up echo connected > /sys/class/net/ib0/mode\n",
			"[10.9.0.1/24] 0  2", "[10.9.0.1/24] 65520 connected 2"},
		"a continued hook": {"iface ib0 inet manual\n up ip a add \\\n  10.9.0.1/24 dev ib0\n", "[10.9.0.1/24] 0  0", "[10.9.0.1/24] 1500  0"},
		"another's stanza": {"iface ib1 inet static\n address 10.9.0.1/24\n", "[] 0  0", "[] 0  0"},
	} {
		for two, want := range map[bool]string{false: c.original, true: c.two} {
			o := Ifup{Netdev: "ib0", Two: two, InfiniBand: true}.Run(Parse(Lines("", c.file)).Stanzas)
			if got := fmt.Sprintf("%v %d %s %d", o.Prefixes(), o.MTU, o.Mode, o.Failure); got != want {
				t.Errorf("%s, ifupdown2 %t: addresses, MTU, mode and failure are %q, want %q", name, two, got, want)
			}
		}
	}
}

func TestPasswordsAreLeftOutOfIfquerysOutput(t *testing.T) {
	got := WithoutSecrets("address: 10.9.0.1\nwpa-psk: hunter2\nup: curl -u me:hunter2 x\nmtu: 2000\n")
	if want := "address: 10.9.0.1\nmtu: 2000\n"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}

func FuzzRun(f *testing.F) {
	f.Add("auto ib0\niface ib0 inet static inherits x\n address 10.9.0.1\n up ifconfig ib0:1 10.8.0.1 netmask 255.0.0.0 \\\n mtu 9\n")
	f.Add("iface ib0\n \\\n\n up ip a a dev\n")
	f.Fuzz(func(t *testing.T, file string) {
		for _, two := range []bool{false, true} {
			for _, address := range (Ifup{Netdev: "ib0", Two: two}).Run(Parse(Lines("", file)).Stanzas).Addresses {
				if !address.IsValid() || address.Option.Number == 0 {
					t.Errorf("%v has no line, or is no address", address)
				}
			}
		}
	})
}
