package sqldb

import (
	"errors"
	"strings"
	"testing"
	"time"
)

func TestArguments(t *testing.T) {
	for d, statement := range map[Dialect]string{
		Postgres: `SELECT @a, 'x@y', E'\'@y', "@y", $t$ @y $t$, tags <@tags, v @@q, /* @y */ @b -- @y`,
		MySQL:    "SELECT @a, 'x\\'@y', \"@y\", `@y`, @@version, /* @y */ @b # @y",
	} {
		if got := strings.Join(d.Arguments(statement), " "); got != "a b" {
			t.Errorf("%s: %s", statement, got)
		}
	}
}

func TestParseTime(t *testing.T) {
	paris, err := time.LoadLocation("Europe/Paris")
	if err != nil {
		t.Fatal(err)
	}
	for text, want := range map[string]string{
		"2026-07-01 12:00:00":           "07-01 10:00 07-01 10:00",
		"2026-10-25 02:30:00":           "10-25 00:30 10-25 01:30", // occurs twice
		"2026-03-29 02:30:00":           "03-29 00:30 03-29 01:30", // never occurs
		"2026-07-01":                    "06-30 22:00 07-01 21:59",
		"2026-07-01 12:00:00.5+05:30":   "07-01 06:30 07-01 06:30",
		"2026-07-01T12:00:00Z":          "07-01 12:00 07-01 12:00",
		"2026-07-01 12:00:00.123456-03": "07-01 15:00 07-01 15:00",
		"1700000000":                    "11-14 22:13 11-14 22:13",
	} {
		early, late, err := ParseTime(text, paris)
		if got := early.UTC().Format("01-02 15:04 ") + late.UTC().Format("01-02 15:04"); err != nil || got != want {
			t.Errorf("%s: %s, %v", text, got, err)
		}
	}
	for _, text := range []string{"", "infinity", "0000-00-00 00:00:00", "1700000000000"} {
		if _, _, err := ParseTime(text, paris); err == nil {
			t.Errorf("accepted %q", text)
		}
	}
	if _, _, err := ParseTime("2026-07-01 12:00:00", nil); !errors.Is(err, ErrNoZone) {
		t.Errorf("with no zone: %v", err)
	}
}

func FuzzBind(f *testing.F) {
	f.Add("SELECT @a, 'x@y', $$@y$$ -- @b")
	f.Fuzz(func(t *testing.T, statement string) {
		for _, d := range []Dialect{Postgres, MySQL} {
			parts := d.parts(statement)
			splitCache.Clear()
			whole := parts[0]
			for i := 1; i < len(parts); i += 2 {
				whole += "@" + parts[i] + parts[i+1]
			}
			if whole != statement {
				t.Fatalf("split into %q", parts)
			}
		}
	})
}
