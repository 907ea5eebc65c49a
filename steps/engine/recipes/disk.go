package recipes

import (
	"fmt"

	"ibwizard/exec/text"
)

// chooseDisk makes a sparse file unless DISK exists. Two hosts that mount one file system would ruin it.
func (s *script) chooseDisk(file string, help ...string) {
	s.choose("DISK="+file, append([]string{
		text.T("DISK is a file or a block device, which the far host can then overwrite. If it is missing, it becomes a file of 1 GiB."),
	}, help...)...)
	s.stopUnless(`[ -z "$(lsblk -n -o MOUNTPOINT "$DISK" 2>/dev/null)" ]`, text.T("DISK is mounted here, and must not be shared."), 1)
	s.run(`[ -e "$DISK" ] || (umask 077; truncate -s 1G "$DISK")`)
}

func (l link) diskNotes() []string {
	return append([]string{
		text.T("It lasts until a reboot."),
		text.F("The disk is offered on %s alone, and to one name. That name is no password, so trust all who can reach the address.", l.near.address.Addr()),
	}, l.ofedNotes()...)
}

// label is a short name that no other link has.
func (l link) label() string {
	sum := l.digest("label")
	return fmt.Sprintf("ibwizard-%x", sum[:4])
}
