package cases

import (
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"github.com/reprise/reprise/internal/demo/shop"
	"github.com/reprise/reprise/internal/pgembed"
	"github.com/reprise/reprise/internal/testkit/clitest"
	"github.com/reprise/reprise/internal/testkit/dbtest"
)

// stageSilent is an incident with one message, no worker, and the application's database behind a link.
func stageSilent(t *testing.T) (*incident, *dbtest.Link) {
	i := stageWith(t, shop.Options{}, shop.Settings{})
	i.Failed(1, 1)
	link := dbtest.NewLink(t, i.URL)
	i.cli.Configure(i.Shop.Config(shop.Settings{Database: link.URL, Journal: i.URL}))
	return i, link
}

func (i *incident) awaitHandBack() {
	clitest.Eventually(i.T, "the hand-back", func() bool { return len(i.FailedKeys()) == 0 })
}

func TestAReplayOnASilentLinkEndsAndTakesItsMessageBack(t *testing.T) {
	i, link := stageSilent(t)
	replay := i.cli.Start(changing("replay", "--wait", "5s")...)
	i.awaitHandBack()
	link.Cut()
	replay.Wait().Expect(4).Says("Waiting for database", "taken back")
	i.expectFailed("pay-1")
}

func TestSIGTERMEndsAReplayOnASilentLink(t *testing.T) {
	i, link := stageSilent(t)
	replay := i.cli.Start(changing("replay", "--wait", "1h")...)
	i.awaitHandBack()
	link.Cut()
	replay.WaitFor("Waiting for database")
	replay.Signal(syscall.SIGTERM)
	replay.Wait().Expect(130)
	i.expectFailed("pay-1")
}

func TestAQueueOnAStandbyIsRefusedBeforeASend(t *testing.T) {
	i := stageWith(t, shop.Options{}, shop.Settings{Via: "http"})
	i.Failed(1, 1)
	server, err := pgembed.Start(t.Context(), "fsync=off")
	i.Check(err)
	t.Cleanup(server.Stop)
	standby := server.URL("postgres")
	i.Check(shop.Install(t.Context(), standby, shop.Symfony{}))
	rows := i.Value("SELECT quote_literal(json_agg(m)) FROM messenger_messages m")
	dbtest.Script(t, standby, "INSERT INTO messenger_messages SELECT * FROM json_populate_recordset(NULL::messenger_messages, "+rows+")")
	dbtest.Script(t, standby, "CHECKPOINT")
	i.Check(os.WriteFile(filepath.Join(server.SocketDir(), "data", "standby.signal"), nil, 0o666))
	i.Check(os.Chmod(filepath.Join(server.SocketDir(), "data", "standby.signal"), 0o666))
	i.Check(server.Restart(t.Context()))

	i.edit("type: symfony", `type: symfony, database: "`+standby+`"`)
	i.expectCodes(map[string]string{"pay-1": "effect-absent"})
	i.change("replay").Expect(1).Says("queue messenger_messages", "standby")
	expect(i, "sends", i.sends(1), 0)
}

func TestAnOutageIsRecoveredInAnyEncoding(t *testing.T) {
	for _, encoding := range []string{"LATIN1", "SQL_ASCII"} {
		t.Run(encoding, func(t *testing.T) {
			url := dbtest.PostgresIn(t, encoding)
			if err := shop.Install(t.Context(), url, shop.Symfony{}); err != nil {
				t.Fatal(err)
			}
			i := stageWith(t, shop.Options{Database: url}, shop.Settings{})
			i.Failed(1, 2)
			i.Shop.StartWorker()
			const reason = "remboursé 5 €"
			i.cli.Must("halt", "--reason", reason)
			i.change("replay").Expect(4).Says(reason)
			i.cli.Must("unhalt", "--yes", "--reason", reason)
			i.expectOutcomes(i.change("replay").Expect(0), map[string]string{"pay-1": "succeeded", "pay-2": "succeeded"})
			i.cli.Must("preview", "--key", "5 €")
			i.cli.Must("runs").Says(reason)
			i.cli.Must("audit", "verify")
		})
	}
}

func TestPurgeErasesTheTextOfAnError(t *testing.T) {
	i := stageWith(t, shop.Options{}, shop.Settings{})
	i.Failed(1, 1)
	i.Exec(`CREATE FUNCTION refuse() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN RAISE 'not for someone@example.org'; END $$`)
	i.Exec(`CREATE TRIGGER refuse BEFORE UPDATE ON idempotency_keys FOR EACH ROW EXECUTE FUNCTION refuse()`)
	i.change("reconcile").Expect(3)
	i.cli.Must("show", "pay-1").Says("someone@example.org")
	i.Exec("DROP TRIGGER refuse ON idempotency_keys")
	i.change("arbitrate", "pay-1", "--decision", "abandon").Expect(0)
	i.change("purge", "--key", "pay-1").Expect(0).Says("error_texts")

	copies := i.Value(`SELECT (SELECT count(*) FROM reprise.archive WHERE bytes LIKE '%someone%')
		+ (SELECT count(*) FROM reprise.journal j WHERE j::text LIKE '%someone%')
		+ (SELECT count(*) FROM reprise.attempts a WHERE a::text LIKE '%someone%')
		+ (SELECT count(*) FROM reprise.runs r WHERE r::text LIKE '%someone%')`)
	expect(i, "copies", copies, "0")
	i.cli.Must("audit", "list").Says("erased")
	i.cli.Must("audit", "verify")
}

func TestOutputThatCannotBeWrittenIsAnError(t *testing.T) {
	i := stage(t)
	i.Failed(1, 1)
	i.reconciled()
	// A file that is open only for reading refuses writes on every system, as a full disk does.
	unwritable, err := os.Open(os.DevNull)
	i.Check(err)
	defer unwritable.Close()
	for _, command := range []string{"audit export --json", "audit verify", "preview", "status --json", "--help", "migrate --kit --print"} {
		var stderr strings.Builder
		cmd := i.cli.Command(strings.Fields(command)...)
		cmd.Stdout = unwritable
		cmd.Stderr = &stderr
		exit, _ := errors.AsType[*exec.ExitError](cmd.Run())
		if exit == nil || exit.ExitCode() != 1 || !strings.Contains(stderr.String(), "the output is incomplete") {
			t.Errorf("%s: %v: %s", command, exit, &stderr)
		}
	}
	i.cli.Must("audit", "verify", "--head", "").Says("--head is empty")
}

func TestAPasswordWithASlashReachesNoError(t *testing.T) {
	i := unmigrated(t, shop.Options{}, shop.Settings{})
	const url = "postgres://localhost:1/hunter2@localhost/shop" // the user is "localhost", so that nothing else is reached
	for _, settings := range []shop.Settings{{Database: url}, {Journal: url}} {
		i.cli.Configure(i.Shop.Config(settings))
		for _, command := range []string{"preview", "doctor", "migrate"} {
			result := i.cli.Run(command).Says("percent-encoded")
			expect(i, command+" shows the password", strings.Contains(result.Stdout+result.Stderr, "hunter2"), false)
		}
	}
}
