package symfony

import (
	"testing"

	"github.com/reprise/reprise/internal/queues"
)

func rowOf(body, headers []byte) queues.Original {
	return queues.Original{{Name: "body", Value: body}, {Name: "headers", Value: headers}}
}

var routed = &queue{transports: map[string]transport{"async": {queueName: "default"}}}

func FuzzEnvelope(f *testing.F) {
	f.Add([]byte(`{"key":"k"}`), []byte(`{"type":"A","X-Message-Stamp-Symfony\\Component\\Messenger\\Stamp\\SentToFailureTransportStamp":"[{\"originalReceiverName\":\"async\"}]"}`))
	f.Add([]byte(`O:36:\"Symfony\\Component\\Messenger\\Envelope\":2:{s:6:\"stamps\";a:1:{s:61:\"Symfony\\Component\\Messenger\\Stamp\\SentToFailureTransportStamp\";`+
		`a:1:{i:0;O:1:\"S\":1:{s:20:\"originalReceiverName\";s:5:\"async\";}}}s:7:\"message\";O:1:\"A\":2:{s:3:\"key\";s:1:\"k\";s:1:\"b\";r:6;}}`), []byte("[]"))
	f.Fuzz(func(t *testing.T, body, headers []byte) {
		var before, after queues.Row
		original := rowOf(body, headers)
		if err := routed.newDecoder()(&before, original); err != nil || before.Undecodable+before.CannotRequeue != "" {
			return
		}
		live, err := routed.handBack(original)
		if err == nil {
			err = routed.newDecoder()(&after, live)
		}
		if err != nil || after.Undecodable != "" || after.Type != before.Type {
			t.Fatalf("%v: %+v", err, after)
		}
	})
}
