package laravel_test

import (
	"encoding/base64"
	"encoding/json"
	"fmt"
	"os/exec"
	"slices"
	"strings"
	"testing"

	"github.com/reprise/reprise/internal/dossier"
	"github.com/reprise/reprise/internal/queues"
	"github.com/reprise/reprise/internal/queues/laravel"
	"github.com/reprise/reprise/internal/queues/sqlqueue"
	"github.com/reprise/reprise/internal/testkit/queuetest"
)

const rawKey = "test-only-key-0123456789abcdefgh"

var (
	options = "app_key: base64:" + base64.StdEncoding.EncodeToString([]byte(rawKey))
	dumps   = []string{"laravel8-pgsql", "laravel8-mysql"}
)

func TestConformance(t *testing.T) {
	for _, dump := range dumps {
		t.Run(dump, func(t *testing.T) {
			queuetest.Run(t, queuetest.Subject{
				New: laravel.New, Options: options, Key: "idempotencyKey",
				Stage:   func(t testing.TB) string { return queuetest.Rows(t, dump) },
				Edit:    "UPDATE failed_jobs SET payload = REPLACE(payload, 'CMD-', 'cmd-')",
				Damage:  "UPDATE failed_jobs SET payload = LEFT(payload, 400) WHERE id = %s",
				Deliver: "UPDATE jobs SET attempts = attempts + 1, reserved_at = 1798215490",
			})
		})
	}
}

func TestRowsOfRealWorkers(t *testing.T) {
	for _, dump := range dumps {
		q := queuetest.Open(t, laravel.New, queuetest.Rows(t, dump), options)
		// One fixed date, long past, whatever the clock of the machine that wrote the rows.
		q.SQL(`UPDATE failed_jobs SET payload = REPLACE(payload, '"retryUntil":179', '"retryUntil":159')`)
		all := q.Messages()
		for id, want := range map[string]string{
			"1":      `App\ChargeOrder pay-plain-0001 4991 Card ["RuntimeException: Délai dépassé chez le prestataire"]`,
			"2":      `App\ChargeEncrypted pay-enc-0001 4991 Card ["RuntimeException: Délai dépassé chez le prestataire"]`,
			"3":      `App\ChargeUntil pay-until-0001 4991 Card ["Illuminate\\Queue\\MaxAttemptsExceededException`,
			"live:9": `App\ChargeOrder pay-plain-0001 4991 Card []`,
		} {
			m := all[id]
			got := fmt.Sprintf("%s %s %s %s %q", m.Type, m.Fields["idempotencyKey"], m.Fields["amount"], m.Fields["method"], m.Errors)
			if !strings.HasPrefix(got, want) || strings.Contains(m.CannotRequeue, "retryUntil") != (id == "3") {
				t.Errorf("%s, row %s: %s; %s", dump, id, got, m.CannotRequeue)
			}
		}
		if len(all) != 4 || all["live:9"].Place != dossier.InLiveQueue || q.Change(q.Requeue, all["3"].Original) == nil {
			t.Errorf("%s: %d rows, or a late job was handed back", dump, len(all))
		}
		queuetest.NeedsZone(t, laravel.New, q.URL, options)
	}
}

func TestKeys(t *testing.T) {
	url := queuetest.Rows(t, dumps[0])
	wrong := strings.ToUpper(rawKey)
	for options, want := range map[string]string{
		"":                  `set "app_key"`,
		"app_key: " + wrong: "under another key",
		"app_key: [" + wrong + ", " + rawKey + "]": "",
	} {
		all := queuetest.Open(t, laravel.New, url, options).Messages()
		m := all["2"]
		if !strings.Contains(m.Undecodable, want) || (m.Undecodable == "") != (want == "") || m.Type != `App\ChargeEncrypted` || all["1"].Undecodable != "" {
			t.Errorf("%q: %+v", options, m.Row)
		}
	}
	_, _, err := laravel.New(nil, nil, queuetest.Options(t, "app_key: base64:c2VjcmV0"))
	if err == nil || strings.Contains(err.Error(), "c2VjcmV0") {
		t.Errorf("a short key: %v", err)
	}
}

func TestOnlyDatabaseConnectionsAreHandedBack(t *testing.T) {
	q := queuetest.Open(t, laravel.New, queuetest.Rows(t, dumps[0]), "connections: []")
	q.SQL("DROP TABLE jobs; UPDATE failed_jobs SET connection = 'redis'")
	m := q.Messages()["1"]
	if !strings.Contains(m.CannotRequeue, "via: command") || q.Change(q.Requeue, m.Original) == nil || len(q.Messages()) != 3 {
		t.Errorf("%+v", m.Row)
	}
}

func TestAJobThatFailedAgainIsNotRestoredTwice(t *testing.T) {
	for _, dump := range dumps {
		q := queuetest.Open(t, laravel.New, queuetest.Rows(t, dump), options)
		m := q.Messages()["1"]
		q.SQL("UPDATE failed_jobs SET id = 50 WHERE id = 1")
		if _, err := q.PutBack(m.Original); err != queues.ErrChanged { //nolint:errorlint // it is not wrapped
			t.Errorf("%s: %v", dump, err)
		}
	}
}

// Laravel's own classes write the model, the ciphers and the chained exception.
func TestWhatLaravelWrites(t *testing.T) {
	const script = `require 'Illuminate/autoload.php';
		class Order extends Illuminate\Database\Eloquent\Model { protected $guarded = []; }
		class Charge { use Illuminate\Queue\SerializesModels; public function __construct(private Order $order) {} }
		$job = serialize(new Charge(new Order(['id' => 42])));
		$out = ['plain' => $job, 'exception' => (string) new LogicException("gave up in time", 0, new RuntimeException("api_error\nline 2"))];
		foreach (['aes-256-cbc' => 32, 'aes-128-cbc' => 16, 'aes-256-gcm' => 32, 'aes-128-gcm' => 16] as $cipher => $size) {
			$out[$cipher] = (new Illuminate\Encryption\Encrypter(substr($argv[1], 0, $size), $cipher))->encrypt($job);
		}
		echo json_encode($out);`
	if exec.Command("php", "-r", "require 'Illuminate/autoload.php';").Run() != nil {
		t.Skip("Laravel is not installed; install the packages php-cli and php-laravel-framework")
	}
	out, err := exec.Command("php", "-r", script, rawKey).CombinedOutput()
	var written map[string]string
	if err != nil || json.Unmarshal(out, &written) != nil {
		t.Fatalf("%v: %s", err, out)
	}
	q := queuetest.Open(t, laravel.New, queuetest.Rows(t, dumps[0]), "app_key: ["+rawKey+", "+rawKey[:16]+"]")
	original := sqlqueue.With(q.Messages()["1"].Original, "exception", []byte(written["exception"]))
	delete(written, "exception")
	for form, command := range written {
		quoted, _ := json.Marshal(command)
		row, err := q.Decode(sqlqueue.With(original, "payload",
			fmt.Appendf(nil, `{"uuid":"u-1","displayName":"Order 42","job":"H@call","data":{"commandName":"Charge","command":%s}}`, quoted)))
		if err != nil || row.Payload == nil {
			t.Fatalf("%s: %v, %+v", form, err, row)
		}
		for path, want := range map[string]string{"order": "42", "order.id": "42", "order.class": "Order", "payload:uuid": "u-1"} {
			if got, _ := row.Payload.Field(path); got != want {
				t.Errorf("%s: %s = %q", form, path, got)
			}
		}
		if row.Type != "Charge" || !slices.Equal(row.Errors, []string{"LogicException: gave up in time; caused by RuntimeException: api_error\nline 2"}) {
			t.Errorf("%s: %+v", form, row)
		}
	}
}
