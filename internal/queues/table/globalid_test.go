package table

import (
	"testing"

	"github.com/reprise/reprise/internal/queues/jsondoc"
)

func TestAGlobalIDNamesOneRecordOfItsModel(t *testing.T) {
	record := func(gid string) string { return `{"_aj_globalid": "gid://shop/` + gid + `"}` }
	for arguments, want := range map[string]string{
		record("Order/7") + "," + record("Spree::Payment/12"):           "12",
		`{"payment": ` + record("Spree::Payment/12?tenant=a") + `}`:     "12",
		record("Spree::Payment/12") + "," + record("Spree::Payment/12"): "12",
		record("Spree::Payment/12") + "," + record("Spree::Payment/13"): "",
		record("Order/7") + `, "gid://shop/Spree::Payment/12"`:          "",
		record("Payment/12"): "",
	} {
		body := []byte(`{"arguments": [` + arguments + `]}`)
		root, err := jsondoc.Parse(body)
		if err != nil {
			t.Fatal(err)
		}
		p := payload{Payload: jsondoc.Payload{Root: root, Body: body}}
		if got, _ := p.Field("globalid:Spree::Payment"); got != want {
			t.Errorf("%s gives %q, want %q", arguments, got, want)
		}
	}
}
