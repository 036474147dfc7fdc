package stripe

import (
	"bytes"
	"maps"
	"testing"
)

const someEvents = `{"has_more":true,"data":[
	{"id":"evt_1","type":"refund.created","data":{"object":{"id":"re_1"}},"request":{"idempotency_key":"k1"}},
	{"id":"evt_2","type":"refund.created","data":{"object":{"id":"re_2"}},"request":"req_of_an_old_version"},
	{"id":"evt_3","type":"refund.created","data":{"object":{"id":"re_3"}},"request":null},
	{"id":"evt_4","type":"refund.updated","data":{"object":{"id":"re_4"}},"request":{"idempotency_key":"k4"}}]}`

func TestOnlyACreationEventGivesAKey(t *testing.T) {
	page, err := readKeys([]byte(someEvents), "refund.created")
	if err != nil || page.Next != "evt_4" || !maps.Equal(page.Keys, map[string]string{"re_1": "k1", "re_2": "", "re_3": ""}) {
		t.Errorf("got %+v, %v", page, err)
	}
}

func FuzzEvents(f *testing.F) {
	f.Add([]byte(someEvents))
	f.Fuzz(func(t *testing.T, body []byte) {
		page, _ := readKeys(body, "refund.created")
		for _, key := range page.Keys {
			if !bytes.ContainsRune(body, '\\') && !bytes.Contains(body, []byte(key)) {
				t.Fatalf("the key %q is not in the reply", key)
			}
		}
	})
}
