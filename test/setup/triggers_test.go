package setup

import (
	"testing"

	"github.com/reprise/reprise/internal/demo/shop"
	"github.com/reprise/reprise/internal/sqldb"
	"github.com/reprise/reprise/internal/testkit/dbtest"
)

func TestDoctorWarnsOfWhatTheDatabaseAddsToAWrite(t *testing.T) {
	t.Parallel()
	triggers := map[sqldb.Dialect]string{
		sqldb.Postgres: `
			CREATE FUNCTION touch() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN NEW.updated_at := now(); RETURN NEW; END $$;
			CREATE FUNCTION harmless() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN PERFORM NEW.updated_at; RETURN NEW; END $$;
			CREATE TRIGGER touch BEFORE UPDATE ON idempotency_keys FOR EACH ROW EXECUTE FUNCTION touch();
			CREATE TRIGGER harmless BEFORE UPDATE ON idempotency_keys FOR EACH ROW EXECUTE FUNCTION harmless();
			CREATE TRIGGER stamp BEFORE INSERT ON idempotency_keys FOR EACH ROW EXECUTE FUNCTION touch();`,
		sqldb.MySQL: `
			CREATE TRIGGER touch BEFORE UPDATE ON idempotency_keys FOR EACH ROW SET NEW.updated_at = NOW();
			CREATE TRIGGER harmless BEFORE UPDATE ON idempotency_keys FOR EACH ROW SET @seen = NEW.updated_at;
			CREATE TRIGGER stamp BEFORE INSERT ON idempotency_keys FOR EACH ROW SET NEW.updated_at = NOW();`,
	}
	dbtest.OnEachServer(t, func(t *testing.T, url string) {
		_, cli := patient(t, shop.Options{Database: url})
		dbtest.Script(t, url, triggers[sqldb.DialectOf(url)]+`
			CREATE TABLE notes (message serial, FOREIGN KEY (message) REFERENCES messenger_messages (id) ON DELETE CASCADE);
			CREATE TABLE links (message serial, FOREIGN KEY (message) REFERENCES messenger_messages (id) ON DELETE RESTRICT)`)
		checkup := examine(t, cli, 0)
		lacks(t, checkup.finds("triggers", "warning", "trigger touch sets idempotency_keys.updated_at").Raw, "harmless", "stamp")
		lacks(t, checkup.finds("triggers", "warning", "also deletes rows of notes").Raw, "links")
	})
}
