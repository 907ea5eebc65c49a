package component

import (
	"slices"
	"testing"

	"ibwizard/exec"
)

func TestPerftestsNumbersStayUnderTheirHeadings(t *testing.T) {
	printed := []string{
		"---------------------------------------------------------------------------------------",
		" #bytes     #iterations    BW peak[Gb/sec]    BW average[Gb/sec]   MsgRate[Mpps]",
		" 1048576    17904            0.00               50.06  		   0.005967",
	}
	want := []string{"#bytes   #iterations  BW peak[Gb/sec]  BW average[Gb/sec]", "1048576  17904        0.00             50.06             "}
	if got := fitTables(printed, 57); !slices.Equal(got, want) {
		t.Errorf("got %q", got)
	}
}

func TestAPeersCommandIsShownWithoutItsWrapping(t *testing.T) {
	change := exec.Change{Host: "node2", Op: exec.Run("sh", "-c", "echo a b")}
	if got := commandLine(change); got != "node2$ sh -c 'echo a b'" {
		t.Errorf("got %s, for %s", got, change.Shell())
	}
}
