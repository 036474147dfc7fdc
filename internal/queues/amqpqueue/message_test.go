package amqpqueue

import (
	"bytes"
	"reflect"
	"testing"
	"time"

	amqp "github.com/rabbitmq/amqp091-go"
)

var everyType = amqp.Table{
	"void": nil, "bool": true, "int8": int8(-1), "uint8": uint8(1), "int16": int16(-2), "uint16": uint16(2),
	"int32": int32(-3), "uint32": uint32(3), "int64": int64(1<<53 + 1), "float32": float32(0.1), "float64": 0.1,
	"decimal": amqp.Decimal{Scale: 2, Value: -4990}, "caf\xe9": "caf\xe9", "bytes": []byte{}, "time": time.Unix(1e9, 0),
	"array": []any{amqp.Table{}, []any{}, ""},
}

func TestAStoredMessageKeepsItsTypes(t *testing.T) {
	delivery := amqp.Delivery{Headers: everyType, RoutingKey: "k", AppId: "\xff", Priority: 9, Body: []byte("b")}
	want := messageOf(delivery)
	got, err := Open(want.Letter("source"))
	if err != nil || !reflect.DeepEqual(got, want) {
		t.Errorf("got %+v, %v", got, err)
	}
}

func TestARedeliveryIsStoredAlike(t *testing.T) {
	first := messageOf(amqp.Delivery{}).Letter("source")
	again := messageOf(amqp.Delivery{Headers: amqp.Table{"x-delivery-count": int64(1), "x-acquired-count": int64(2)}})
	if !bytes.Equal(again.Letter("source").Properties, first.Properties) {
		t.Errorf("got %s, want %s", again.Letter("source").Properties, first.Properties)
	}
}

func TestAPublishReachesOneQueueAsOneUser(t *testing.T) {
	m := messageOf(amqp.Delivery{UserId: "shop", Expiration: "5", Headers: amqp.Table{"CC": "a", "BCC": "b", "kept": "c"}})
	want := amqp.Publishing{DeliveryMode: amqp.Persistent, Headers: amqp.Table{"kept": "c"}}
	if got := m.publishing("reprise"); !reflect.DeepEqual(got, want) || m.publishing("shop").UserId != "shop" {
		t.Errorf("got %+v", got)
	}
}

func TestWhereAndWhenAMessageFailed(t *testing.T) {
	died := time.Unix(1e9, 0)
	endOfSecond := died.Add(time.Second - time.Microsecond)
	collected := died.Add(time.Hour)
	replayed := died.Add(-time.Hour)
	death := func(queue, reason string, count int64) any {
		return amqp.Table{"queue": queue, "reason": reason, "count": count, "time": died}
	}
	for name, c := range map[string]struct {
		deaths   []any
		handBack bool
		queue    string
		at       time.Time
	}{
		"moved by the application": {deaths: []any{"junk"}, at: collected},
		"rejected after a delay": {
			deaths: []any{death("work", "rejected", 1), death("delay", "expired", 1)}, queue: "work", at: endOfSecond,
		},
		"rejected often": {deaths: []any{death("work", "rejected", 3)}, queue: "work", at: collected},
		"parked after a delay": {
			deaths: []any{death("delay", "expired", 1), death("work", "rejected", 1)}, handBack: true, queue: "work", at: collected,
		},
		"a hand-back that expired": {deaths: []any{death("work", "expired", 1)}, handBack: true, queue: "work", at: replayed},
		"a hand-back that failed": {
			deaths: []any{death("work", "rejected", 1)}, handBack: true, queue: "work", at: endOfSecond,
		},
	} {
		m := messageOf(amqp.Delivery{Headers: amqp.Table{deathHeader: c.deaths}})
		if c.handBack {
			m.MarkHandBack(replayed)
		}
		if failure, _ := m.Failure(); failure.Queue != c.queue || !m.FailedAt(collected).Equal(c.at) {
			t.Errorf("%s: failed in %q at %v", name, failure.Queue, m.FailedAt(collected))
		}
	}
}

func FuzzStoredTable(f *testing.F) {
	f.Add(encodeTable(everyType))
	f.Fuzz(func(t *testing.T, stored []byte) {
		table, err := decodeTable(stored)
		if err != nil {
			return
		}
		if err := table.Validate(); err != nil {
			t.Fatal(err)
		}
		if _, err := decodeTable(encodeTable(table)); err != nil {
			t.Fatal(err)
		}
	})
}
