//go:build stacks

package laravel_test

import (
	"encoding/json"
	"fmt"
	"os/exec"
	"slices"
	"testing"

	"github.com/reprise/reprise/internal/queues/laravel"
	"github.com/reprise/reprise/internal/queues/sqlqueue"
	"github.com/reprise/reprise/internal/testkit/queuetest"
)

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
	q := queuetest.Open(t, laravel.Type, queuetest.Rows(t, dumps[0]), "app_key: ["+rawKey+", "+rawKey[:16]+"]")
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
