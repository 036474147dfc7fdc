package setup

import (
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/reprise/reprise/internal/demo/simulator"
	"github.com/reprise/reprise/internal/sqldb"
	"github.com/reprise/reprise/internal/testkit/clitest"
	"github.com/reprise/reprise/internal/testkit/dbtest"
)

// tried is when the staged outages happened.
var tried = time.Now().UTC().Add(-3 * time.Hour).Truncate(time.Second)

// site is an application's database after an outage, with its provider and a user who has no configuration.
type site struct {
	t   *testing.T
	url string
	sim *simulator.Simulator
	cli clitest.CLI
}

func newSite(t *testing.T, url string, schemas ...string) *site {
	sim, err := simulator.Start(simulator.Options{})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(sim.Close)
	install(t, url, schemas...)
	return &site{t: t, url: url, sim: sim, cli: newcomer(t).With("STRIPE_API_KEY=" + simulator.APIKey)}
}

// install runs files of testdata.
func install(t testing.TB, url string, schemas ...string) {
	for _, name := range schemas {
		text, err := os.ReadFile(filepath.Join("testdata", name+".sql"))
		if err != nil {
			t.Fatal(err)
		}
		runSQL(t, url, string(text))
	}
}

// runSQL fills in the date of the outage, and the types that differ between servers.
func runSQL(t testing.TB, url, statements string) {
	t.Helper()
	types := []string{"$DATETIME", "timestamp(0)", "$UUID", "uuid", "$SERIAL", "bigserial"}
	if sqldb.DialectOf(url) == sqldb.MySQL {
		types = []string{"$DATETIME", "datetime", "$UUID", "binary(16)", "$SERIAL", "bigint AUTO_INCREMENT"}
	}
	dbtest.Script(t, url, strings.NewReplacer(append(types, "$TRIED", tried.Format(time.DateTime))...).Replace(statements))
}

// run writes values into statements as SQL literals, at each %s.
func (s *site) run(statements string, values ...string) {
	s.t.Helper()
	literals := make([]any, len(values))
	for i, value := range values {
		literals[i] = sqldb.DialectOf(s.url).Literal(value)
	}
	runSQL(s.t, s.url, fmt.Sprintf(statements, literals...))
}

// uuid is the SQL for a UUID as Doctrine stores it.
func (s *site) uuid(text string) string {
	if sqldb.DialectOf(s.url) == sqldb.MySQL {
		return "X'" + strings.ReplaceAll(text, "-", "") + "'"
	}
	return "'" + text + "'"
}

func uuidOf(n int) string { return fmt.Sprintf("0192f3a4-8b1c-7d2e-9f30-%012d", n) }

// seed gives the provider an object made during the outage. It is for 49.90 EUR unless it says otherwise.
func (s *site) seed(o simulator.Object) string {
	if o.Amount == 0 {
		o.Amount = 4990
	}
	if o.Created.IsZero() {
		o.Created = tried
	}
	return s.sim.Seed(o)
}

// draft runs init with the account and these further answers, as name=value.
func (s *site) draft(answers []string, flags ...string) clitest.Result {
	s.t.Helper()
	const mostAnswers = 5
	if len(answers)+1 > mostAnswers {
		s.t.Fatalf("more than %d answers", mostAnswers)
	}
	args := []string{"init", "--database", s.url, "--base-url", s.sim.URL, "--account", simulator.Account}
	for _, answer := range answers {
		args = append(args, "--answer", answer)
	}
	result := s.cli.Must(append(args, flags...)...)
	lacks(s.t, result.Stderr, "was not used")
	return result
}

// standIn puts an executable where the application's would be. It does nothing, and doctor only looks for it.
func (s *site) standIn(program string) {
	s.t.Helper()
	path := filepath.Join(s.cli.Dir, program)
	err := os.MkdirAll(filepath.Dir(path), 0o755)
	if err == nil {
		err = os.WriteFile(path, []byte("#!/bin/sh\nexit 1\n"), 0o755)
	}
	if err != nil {
		s.t.Fatal(err)
	}
	s.cli = s.cli.With("PATH=" + s.cli.Dir + string(os.PathListSeparator) + os.Getenv("PATH"))
}

// verdicts gives the code of each dossier, as "flow key".
type verdicts map[string]string

// expect wants a command to list exactly these dossiers.
func (s *site) expect(result clitest.Result, want verdicts) {
	s.t.Helper()
	got := verdicts{}
	for _, line := range result.Lines("dossier") {
		got[line.Text("flow")+" "+line.Text("key")] = line.Text("code")
	}
	if !maps.Equal(got, want) {
		s.t.Errorf("got  %v\nwant %v\nwith %s", got, want, written(s.cli))
	}
}

func (s *site) expectPreview(want verdicts) {
	s.t.Helper()
	s.expect(s.cli.Must("preview", "--json"), want)
}

func phpString(text string) string { return fmt.Sprintf(`s:%d:"%s";`, len(text), text) }

// phpObject takes the name of each property, followed by its serialized value.
func phpObject(class string, properties ...string) string {
	body := ""
	for i := 0; i < len(properties); i += 2 {
		body += phpString(properties[i]) + properties[i+1]
	}
	return fmt.Sprintf(`O:%d:"%s":%d:{%s}`, len(class), class, len(properties)/2, body)
}

// failMessage stores a message as Messenger does after its last try on a transport.
func (s *site) failMessage(message, transport, failedQueue string) {
	s.t.Helper()
	const (
		envelope = `Symfony\Component\Messenger\Envelope`
		stamp    = `Symfony\Component\Messenger\Stamp\SentToFailureTransportStamp`
	)
	sent := phpObject(stamp, "\x00"+stamp+"\x00originalReceiverName", phpString(transport))
	body := phpObject(envelope, "\x00"+envelope+"\x00stamps", "a:1:{"+phpString(stamp)+"a:1:{i:0;"+sent+"}}",
		"\x00"+envelope+"\x00message", message)
	addSlashes := strings.NewReplacer(`\`, `\\`, `"`, `\"`, "\x00", `\0`)
	s.run("INSERT INTO messenger_messages (body, queue_name) VALUES (%s, %s)", addSlashes.Replace(body), failedQueue)
}

// failJob stores a job as Laravel does after its last try.
func (s *site) failJob(n int, connection, class string, properties ...string) {
	s.t.Helper()
	command := strings.NewReplacer(`\`, `\\`, `"`, `\"`).Replace(phpObject(class, properties...))
	payload := fmt.Sprintf(`{"uuid":%q,"displayName":%q,"job":"Illuminate\\Queue\\CallQueuedHandler@call",`+
		`"data":{"commandName":%[2]q,"command":"%s"}}`, uuidOf(n), class, command)
	s.run("INSERT INTO failed_jobs (uuid, connection, queue, payload, exception) VALUES (%s, %s, 'default', %s, 'timed out')",
		uuidOf(n), connection, payload)
}
