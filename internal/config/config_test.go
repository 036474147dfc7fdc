package config

import (
	"errors"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/reprise/reprise/internal/dossier"
)

func sample(t testing.TB) string {
	t.Helper()
	t.Setenv("DATABASE_URL", `postgres://shop:p#ss: "word@db/shop`)
	data, err := os.ReadFile("testdata/reprise.yaml")
	if err != nil {
		t.Fatal(err)
	}
	return string(data)
}

func TestReadsTheFileHoweverItWasSaved(t *testing.T) {
	clean := sample(t)
	for name, text := range map[string]string{
		"clean": clean, "bom": "\uFEFF" + clean, "crlf": strings.ReplaceAll(clean, "\n", "\r\n"),
		"no-break spaces": strings.NewReplacer("  ", "\u00a0\u00a0", "owner: ", "owner:\u00a0", "version: ", "version:\u00a0").Replace(clean),
		"document marker": "# title\n---\n" + clean + "\n\n",
	} {
		t.Run(name, func(t *testing.T) {
			c, err := Parse([]byte(text))
			if err != nil {
				t.Fatal(err)
			}
			payments := c.Flows[0]
			topUps := c.Flows[1]
			if c.Database != os.Getenv("DATABASE_URL") || c.Timezone.Location.String() != "Europe/Paris" {
				t.Errorf("database %q, zone %v", c.Database, c.Timezone.Location)
			}
			if got := payments.Intentions.States[dossier.Unknown]; len(got) != 2 || got[1] != "007" {
				t.Errorf("unknown is %q", got)
			}
			if _, ok := payments.Intentions.Writes[dossier.FailedFinal]; !ok {
				t.Error("an empty list of statements must still allow the write")
			}
			if payments.QuietPeriod != 0 || topUps.QuietPeriod != Duration(5*time.Minute) || payments.Replay.MaxLimit != 500 {
				t.Errorf("quiet periods %v and %v, limit %d", payments.QuietPeriod, topUps.QuietPeriod, payments.Replay.MaxLimit)
			}
			if q := payments.Queues[0]; q.Messages[0] != `App\Message\ChargeOrder` || q.Options.At("transports", "async").Text() != "default" {
				t.Errorf("queue is %+v", q)
			}
			if topUps.Owner != "payments-team" || !strings.Contains(topUps.Intentions.Query, "\nFROM top_ups") {
				t.Errorf("owner %q, query %q", topUps.Owner, topUps.Intentions.Query)
			}
		})
	}
}

func TestFaultsGiveTheLineAndTheFix(t *testing.T) {
	for _, c := range []struct{ old, new, want string }{
		{"sends_key:", "Sends_Key:", `line 11: unknown key "Sends_Key"; did you mean "sends_key"?`},
		{"sends_key: true", "sends_key: yes", "line 11: write true or false"},
		{"${DATABASE_URL}", "${NOT_SET_ANYWHERE}", "line 2: variable NOT_SET_ANYWHERE is not set"},
		{"max_limit: 500", "max_limit: 3.9", `"3.9" is not a whole number`},
		{"quiet_period: 0s", "quiet_period: 5", `line 12: "5" is not a duration`},
		{"Europe/Paris", "Paris", `line 3: "Paris" is not a time zone`},
		{"provider: stripe", "provider: strype", `did you mean "stripe"?`},
		{"provider: stripe", "provider: none", `"retention"`},
		{"key: idempotency_key", "kye: idempotency_key", `line 15: unknown column name "kye"; did you mean "key"?`},
		{"failed_final: []", "unknown: []", `unknown writable state "unknown"`},
		{"succeeded: réussi", "succeeded: en_cours", "under both"},
		{"réussi", "r\xe9ussi", "save the file as UTF-8"},
		{"via: queue", "via: carrier", "use one of: command, http, queue"},
		{"version: 1", "```yaml\nversion: 1", "line 1: this is a Markdown fence"},
		{"    sends_key", "\tsends_key", "line 11: the line is indented with a tab"},
		{`[App\Message\ChargeOrder]`, `["App\Message\ChargeOrder"]`, "line 26: YAML reads a backslash"},
		{"rk_test_1", "${DATABASE_URL}", "line 5: within {…} or […], a value that holds braces needs quotes"},
		{"Europe/Paris", Gap + " # which?", `line 3: "timezone" is still to be filled in`},
		{"version: 1", "version: 2", "upgrade reprise"},
		{"owner: *team", "owner: &loop [*loop]", "alias that repeats itself"},
		{"owner: *team", "owner: " + strings.Repeat("[", 5000), "deeper than 32"},
	} {
		_, err := Parse([]byte(strings.Replace(sample(t), c.old, c.new, 1)))
		if _, ours := errors.AsType[*Error](err); !ours || !strings.Contains(err.Error(), c.want) {
			t.Errorf("with %.40q: got %v, want %q", c.new, err, c.want)
		}
	}
}

func FuzzParse(f *testing.F) {
	f.Add([]byte(sample(f)))
	f.Add([]byte("version: 1\ndatabase: x\nflows: {a: {<<: &b {provider: none}, queues: [*b]}}"))
	f.Fuzz(func(t *testing.T, data []byte) {
		c, err := Parse(data)
		if _, ours := errors.AsType[*Error](err); err != nil && !ours {
			t.Fatalf("an error that is not a configuration error: %v", err)
		}
		if err == nil && c.Database == "" {
			t.Fatal("accepted without a database")
		}
	})
}
