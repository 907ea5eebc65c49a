package steps

import (
	"reflect"
	"testing"

	"ibwizard/probe"
)

func TestAnAnswerBelongsToOnePortOnOneHost(t *testing.T) {
	mtu := Declare(Option{Name: "mtu", Argument: "MTU", PerPort: true}, Number(68, 65520))
	port := func(host string, number int) *probe.Port {
		return &probe.Port{ID: probe.PortID{Host: host, PCI: "0000:11:00.0", Number: number}}
	}
	first, second, far, declined, unchosen := port("", 1), port("", 2), port("far", 1), port("far", 2), port("", 3)
	env := Env{Ports: []*probe.Port{first, second, far, declined}}.WithSheet(mtu.Is(2044).
		With(mtu.Name, Answer{Port: declined.ID.Qualified()}))
	env = mtu.With(env, first, 1500)
	for port, want := range map[*probe.Port]int{first: 1500, second: 2044, far: 2044, declined: 0, unchosen: 0} {
		if got := mtu.For(env, port); got != want {
			t.Errorf("%s: got %d, want %d", port.Label(), got, want)
		}
	}
}

func TestFlagsWinOverTheFile(t *testing.T) {
	merged := Peer.Is("a").Over(Peer.Is("b").Over(NamedPorts.Is("ib0")))
	if want := (Answers{"peer": {"a"}, "port": {"ib0"}}); !reflect.DeepEqual(merged.Spelled(), want) {
		t.Errorf("got %v", merged)
	}
}

func TestImagesConsentsAndOpenQuestionsAreNeverStored(t *testing.T) {
	sheet := Sheet{
		"image": {{Value: "/fw.bin"}}, "reboot": {{Value: true}}, "mtu": nil,
		"address": {{Port: "ib0"}, {Port: "ib1", Value: "10.0.0.1/24"}},
	}
	if got := sheet.Lasting(typedOptions).Spelled(); !reflect.DeepEqual(got, Answers{"address": {"ib1=10.0.0.1/24"}}) {
		t.Errorf("got %v", got)
	}
}
