package catalog

import (
	"strings"
	"testing"
)

var grants = map[string]bool{
	"GRANT ALL PRIVILEGES ON *.* TO `root`@`localhost` WITH GRANT OPTION":  true,
	"GRANT SELECT, UPDATE ON `my\\_shop`.* TO `r`@`%`":                     true,
	"GRANT UPDATE ON `my%`.* TO `r`@`%`":                                   true,
	"GRANT SELECT, UPDATE (`status`, `id`) ON `my_shop`.`keys` TO `r`@`%`": true,
	"GRANT SELECT ON `my_shop`.* TO `r`@`%`":                               false,
	"GRANT UPDATE ON `my_shop`.`orders` TO `r`@`%`":                        false,
	"GRANT UPDATE ON `my`.* TO `r`@`%`":                                    false,
	"GRANT `writer` TO `r`@`%`":                                            false,
}

func TestWhichGrantsAllowAnUpdate(t *testing.T) {
	for grant, want := range grants {
		if gives(grant, "UPDATE", "my_shop", "keys") != want {
			t.Errorf("%s: want %t", grant, want)
		}
	}
}

func FuzzGives(f *testing.F) {
	for grant := range grants {
		f.Add(grant)
	}
	f.Fuzz(func(t *testing.T, grant string) {
		if gives(grant, "UPDATE", "my_shop", "keys") && !strings.Contains(grant, "UPDATE") && !strings.Contains(grant, "ALL") {
			t.Fatalf("%q gives what it does not name", grant)
		}
	})
}
