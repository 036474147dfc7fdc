package symfony

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/reprise/reprise/internal/queues"
)

func phpString(text string) string { return fmt.Sprintf(`s:%d:"%s";`, len(text), text) }

// phpObject takes each property's name, then its serialized value.
func phpObject(class string, properties ...string) string {
	var members strings.Builder
	for pair := range slices.Chunk(properties, 2) {
		members.WriteString(phpString(pair[0]) + pair[1])
	}
	return fmt.Sprintf(`O:%d:"%s":%d:{%s}`, len(class), class, len(properties)/2, members.String())
}

func phpStamps(class string, properties ...string) string {
	return phpString(class) + "a:1:{i:0;" + phpObject(class, properties...) + "}"
}

// phpBody is what PhpSerializer writes.
func phpBody(message string, stamps ...string) string {
	list := fmt.Sprintf("a:%d:{%s}", len(stamps), strings.Join(stamps, ""))
	serialized := phpObject(`Symfony\Component\Messenger\Envelope`, "stamps", list, "message", message)
	return strings.NewReplacer(`\`, `\\`, `"`, `\"`).Replace(serialized)
}

func phpError(text string) string {
	return phpStamps(errorStamp, "exceptionClass", phpString("E"), "exceptionMessage", phpString(text))
}

func phpWrapper(body, headers string) queues.Original {
	encoded := "a:2:{" + phpString("body") + phpString(body) + phpString("headers") + headers + "}"
	failure := phpObject(decodingFailure, "message", phpString("no such class"), encodedEnvelope, encoded)
	fromAsync := phpStamps(failureStamp, "originalReceiverName", phpString("async"))
	return rowOf([]byte(phpBody(failure, phpError("no such class"), fromAsync)), []byte("[]"))
}

// decoded reads a failed row that has no date column.
func decoded(t *testing.T, original queues.Original) queues.Row {
	t.Helper()
	var row queues.Row
	if err := routed.newDecoder().Fill(&row, original); err != nil {
		t.Fatal(err)
	}
	return row
}

func TestADecodingFailureIsReadAsItsOriginal(t *testing.T) {
	const jsonBody = `{"key":"pay-1"}`
	inPHP := phpBody(phpObject(`App\Charge`, "key", phpString("pay-1")), phpError("HTTP 500"))
	jsonHeaders, _ := json.Marshal(map[string]string{
		"type":                     decodingFailure,
		stampHeader + failureStamp: `[{"originalReceiverName":"async"}]`,
		stampHeader + errorStamp:   `[{"exceptionClass":"E","exceptionMessage":"no such class"}]`,
	})
	for name, test := range map[string]struct {
		wrapper queues.Original
		errors  []string
	}{
		"PHP in PHP": {phpWrapper(inPHP, "a:0:{}"), []string{"E: HTTP 500", "E: no such class"}},
		"JSON in PHP": {
			phpWrapper(jsonBody, "a:1:{"+phpString("type")+phpString(`App\Charge`)+"}"), []string{"E: no such class"},
		},
		"JSON in JSON": {
			rowOf(fmt.Appendf(nil, `{"encodedEnvelope":{"body":%q,"headers":{"type":"App\\Charge"}}}`, jsonBody), jsonHeaders),
			[]string{"E: no such class"},
		},
	} {
		t.Run(name, func(t *testing.T) {
			row := decoded(t, test.wrapper)
			if row.Type != `App\Charge` || row.CannotRequeue != "" || !slices.Equal(row.Errors, test.errors) {
				t.Fatalf("%+v", row)
			}
			if key, _ := row.Payload.Field("key"); key != "pay-1" {
				t.Errorf("its key is %q", key)
			}
			live, err := routed.handBack(test.wrapper)
			if err != nil {
				t.Fatal(err)
			}
			text := string(live.Encode())
			if !strings.Contains(text, "MessageDecodingFailedException") || strings.Contains(text, "SentToFailure") {
				t.Errorf("handed back as %s", text)
			}
			if key, _ := decoded(t, live).Payload.Field("key"); key != "pay-1" {
				t.Errorf("the hand-back's key is %q", key)
			}
		})
	}
}

func TestAWrapperAroundDamageIsUndecodable(t *testing.T) {
	row := decoded(t, phpWrapper(`{"key":`, "a:1:{"+phpString("type")+phpString(`App\Charge`)+"}"))
	if row.Type != `App\Charge` || !strings.Contains(row.Undecodable, "Symfony could not decode") {
		t.Errorf("%+v", row)
	}
}
