package probe

import (
	"strings"
	"testing"

	"ibwizard/exec/exectest/check"
)

func TestParseSettingRows(t *testing.T) {
	const table = `
Device type:    ConnectX5

Configurations:                              Default         Current         Next Boot
*        NUM_OF_VFS                          16              16              8
*RO      SRIOV_EN                            False(0)        N/A             True(1)
         EXP_ROM_UEFI_x86_ENABLE             SIXTEEN_WIDE_(0)SIXTEEN_WIDE_(0)SIXTEEN_WIDE_(0)
         SPLIT_PORT                          Array[1..64]    Array[1..64]    Array[1..64]
         ODD_ROW                             two  words
The '*' shows parameters with next value different from default/current value.
-E- Failed to query some of the TLVs:
    NOT_A_ROW failed
`
	check.Equal(t, "rows", ParseSettingRows(table), []Setting{
		{"NUM_OF_VFS", "16", "16", "8"},
		{"SRIOV_EN", "False(0)", "", "True(1)"},
		{"EXP_ROM_UEFI_x86_ENABLE", "SIXTEEN_WIDE_(0)", "SIXTEEN_WIDE_(0)", "SIXTEEN_WIDE_(0)"},
		{"SPLIT_PORT", "Array[1..64]", "Array[1..64]", "Array[1..64]"},
		{"ODD_ROW", "", "", "two words"},
	})
	for heading, want := range map[string]Setting{
		"Default  Next Boot\n  LINK_TYPE_P1  VPI(3)  IB(1)": {"LINK_TYPE_P1", "VPI(3)", "", "IB(1)"},
		"Current\n  LINK_TYPE_P1  1":                        {"LINK_TYPE_P1", "", "", "1"},
	} {
		check.Equal(t, heading, ParseSettingRows("Configurations:  "+heading), []Setting{want})
	}
}

func FuzzParseSettingRows(f *testing.F) {
	f.Add("Configurations: Default Next Boot\n* NAME \x1b[31mA(1) B(2)\n")
	f.Fuzz(func(t *testing.T, table string) {
		for _, s := range ParseSettingRows(table) {
			if s.Name == "" || strings.ContainsAny(s.Name+s.Default+s.Current+s.Next, "\x1b\r\n") {
				t.Errorf("%q", s)
			}
		}
	})
}
