// Package lang turns a message into a line of its own: a capital at its start, and a full stop at its end.
// It is typography alone. The words come whole from exec/text.
package lang

import (
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"ibwizard/exec/text"
)

// programs keep their small first letter.
var programs = []string{
	"apt", "flint", "ibwizard", "libibverbs", "mlxconfig", "mstconfig", "mstflint", "openibd", "opensm", "perftest",
	"corosync", "firewalld", "ifup", "ifupdown", "iptables", "netplan", "networkd", "nftables", "ufw",
}

// Sentence gives a message its capital and its full stop. A name at its start is left as it is.
func Sentence(message string) string {
	if message == "" {
		return ""
	}
	if first, _, _ := strings.Cut(message, " "); isPlainWord(first) && text.Speaking() == text.English {
		message = strings.ToUpper(message[:1]) + message[1:]
	}
	if last, _ := utf8.DecodeLastRuneInString(message); !unicode.Is(unicode.Sentence_Terminal, last) {
		message += text.T(".")
	}
	return message
}

// isPlainWord tells a word from a name, such as mlx4_0, /etc/hosts or opensm.
func isPlainWord(word string) bool {
	onlySmallLetters := word != "" && strings.Trim(word, "abcdefghijklmnopqrstuvwxyz") == ""
	return onlySmallLetters && !slices.Contains(programs, word)
}
