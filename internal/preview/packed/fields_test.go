package packed

import (
	"flag"
	"os"
	"reflect"
	"testing"
	"time"

	"pgregory.net/rapid"

	"github.com/reprise/reprise/internal/dossier"
	"github.com/reprise/reprise/internal/preview/join"
)

// fill draws every field, so that one which is added to a struct and not to the coder fails the test.
func fill(t *rapid.T, v reflect.Value) {
	switch v.Interface().(type) {
	case time.Time:
		v.Set(reflect.ValueOf(time.Unix(rapid.Int64Range(-62135596800, 253402300799).Draw(t, "s"), rapid.Int64Range(0, 999999999).Draw(t, "ns")).UTC()))
		return
	case *dossier.History, *dossier.Siblings, dossier.Answer, dossier.Clocks:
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

func TestMain(m *testing.M) {
	_ = flag.Set("rapid.seed", "1") // the command line, which is read later, may choose another
	os.Exit(m.Run())
}

const advice = "a new field needs a line in fields.go"

func TestADossierUnpacksAsItWasPacked(t *testing.T) {
	list := NewList[int](NewCodec())
	rapid.Check(t, func(t *rapid.T) {
		var want, got dossier.Dossier
		fill(t, reflect.ValueOf(&want).Elem())
		if rapid.Bool().Draw(t, "alike") {
			want.Intention.Key = want.Key
			want.Intention.Scope = want.Scope
			want.Intention.Params = want.Params
		}
		list.Append(&want, 0)
		list.Unpack(list.Len()-1, &got)
		if !reflect.DeepEqual(got, want) {
			t.Fatalf("%s:\n got %+v\nwant %+v", advice, got, want)
		}
	})
}

func TestRowsUnpackAsTheyWerePacked(t *testing.T) {
	codec := NewCodec()
	rapid.Check(t, func(t *rapid.T) {
		var message join.Message
		fill(t, reflect.ValueOf(&message).Elem())
		if got := codec.UnpackMessage(codec.PackMessage(&message)); !reflect.DeepEqual(*got, message) {
			t.Fatalf("%s:\n got %+v\nwant %+v", advice, *got, message)
		}
		var intention dossier.Intention
		fill(t, reflect.ValueOf(&intention).Elem())
		if got := codec.UnpackIntention(codec.PackIntention(&intention)); *got != intention {
			t.Fatalf("%s:\n got %+v\nwant %+v", advice, *got, intention)
		}
	})
}

func TestEffectsUnpackAsTheyWerePacked(t *testing.T) {
	codec := NewCodec()
	rapid.Check(t, func(t *rapid.T) {
		var effects []dossier.Effect
		fill(t, reflect.ValueOf(&effects).Elem())
		if got := codec.UnpackEffects(codec.PackEffects(effects)); !reflect.DeepEqual(got, effects) {
			t.Fatalf("%s:\n got %+v\nwant %+v", advice, got, effects)
		}
	})
}
