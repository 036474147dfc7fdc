package preview

import (
	"flag"
	"reflect"
	"testing"
	"time"

	"pgregory.net/rapid"

	"github.com/reprise/reprise/internal/dossier"
)

// fill draws every field, so that one which is added to a struct and not to the coder fails the test.
func fill(t *rapid.T, v reflect.Value) {
	switch v.Interface().(type) {
	case time.Time:
		v.Set(reflect.ValueOf(time.Unix(rapid.Int64Range(-62135596800, 253402300799).Draw(t, "s"), rapid.Int64Range(0, 999999999).Draw(t, "ns")).UTC()))
		return
	case *dossier.History, dossier.Answer:
		return
	}
	switch v.Kind() {
	case reflect.Struct:
		for i := range v.NumField() {
			fill(t, v.Field(i))
		}
	case reflect.Pointer:
		v.Set(reflect.New(v.Type().Elem()))
		fill(t, v.Elem())
	case reflect.Slice:
		for range rapid.IntRange(0, 2).Draw(t, "length") {
			v.Set(reflect.Append(v, reflect.Zero(v.Type().Elem())))
			fill(t, v.Index(v.Len()-1))
		}
	case reflect.String:
		v.SetString(rapid.OneOf(rapid.SampledFrom([]string{"", "a", "\x00\xff"}), rapid.StringN(0, 200, -1)).Draw(t, "text"))
	case reflect.Bool:
		v.SetBool(rapid.Bool().Draw(t, "flag"))
	default:
		v.Set(reflect.ValueOf(rapid.Int64().Draw(t, "number")).Convert(v.Type()))
	}
}

func TestADossierUnpacksAsItWasPacked(t *testing.T) {
	if flag.Lookup("rapid.seed").Value.String() == "0" {
		_ = flag.Set("rapid.seed", "1")
	}
	phrases := newPhrases()
	rapid.Check(t, func(t *rapid.T) {
		var want, got dossier.Dossier
		fill(t, reflect.ValueOf(&want).Elem())
		want.Flow = ""
		if rapid.Bool().Draw(t, "alike") {
			want.Intention.Key, want.Intention.Scope, want.Intention.Params = want.Key, want.Scope, want.Params
		}
		code := func(c *coder, d *dossier.Dossier) {
			c.name(&d.ID)
			c.effect(d, new(string))
			c.rest(d)
		}
		packer := phrases.packer()
		code(&packer, &want)
		unpacker := phrases.unpacker(packer.packed())
		code(&unpacker, &got)
		if !reflect.DeepEqual(got, want) || unpacker.in != "" {
			t.Fatalf("got %+v, want %+v, with %d bytes left", got, want, len(unpacker.in))
		}
	})
}
