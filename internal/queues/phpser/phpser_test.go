package phpser

import (
	"errors"
	"fmt"
	"maps"
	"strings"
	"testing"

	"github.com/reprise/reprise/internal/queues"
)

var addSlashes = strings.NewReplacer(`\`, `\\`, `"`, `\"`, `'`, `\'`, "\x00", `\0`).Replace

const sample = `O:5:"App\A":9:{s:8:"` + "\x00App\\A\x00" + `k";s:5:"a";\0";s:4:"` + "\x00*\x00" + `n";i:-4;s:1:"f";d:49.899999999999999;s:1:"b";b:0;` +
	`s:1:"e";E:8:"Cur:Euro";s:1:"r";r:6;s:1:"z";N;s:3:"a.b";a:2:{i:0;s:0:"";i:1;R:10;}s:1:"c";C:1:"B":3:{x}y}}`

func scalars(v Value) map[string]string {
	return maps.Collect(func(yield func(string, string) bool) { queues.Scalars(v, "", yield) })
}

func parse(t testing.TB, data string, form Form) Value {
	t.Helper()
	d := new(Document)
	if err := d.Parse([]byte(data), form); err != nil {
		t.Fatalf("%v: %q", err, data)
	}
	return d.Root()
}

func TestEveryKindInBothForms(t *testing.T) {
	want := map[string]string{"k": `a";\0`, "n": "-4", "f": "49.9", "b": "false", "e": "Euro", "r": "Euro", "a.b.0": "", "a.b.1": ""}
	for form, data := range map[Form]string{Plain: sample, Slashed: addSlashes(sample)} {
		root := parse(t, data, form)
		if got := scalars(root); !maps.Equal(got, want) || root.Class() != `App\A` || root.Get("c").Class() != "B" {
			t.Errorf("got %q", got)
		}
		for _, path := range []string{"z", "a.b", "a.b.2", "k.x", "", "."} {
			if text, ok := queues.At(root, path).Text(); ok {
				t.Errorf("%q is %q", path, text)
			}
		}
		for size := range len(data) {
			if new(Document).Parse([]byte(data[:size]), form) == nil {
				t.Errorf("accepted the first %d bytes", size)
			}
		}
	}
}

func TestRefusals(t *testing.T) {
	for _, data := range []string{
		`i:1;x`, `i:;`, `s:2:"a";`, `s:99999999999999999999:"a";`, `a:9999999:{}`, `a:1:{N;N;}`, `d:x;`, `S:1:"a";`,
		`r:1;`, `R:1;`, `a:1:{i:0;r:0;}`, `a:1:{i:0;r:2;}`, `a:1:{i:0;R:2;}`,
	} {
		if new(Document).Parse([]byte(data), Plain) == nil {
			t.Errorf("accepted %s", data)
		}
	}
}

func TestLimits(t *testing.T) {
	nested := func(depth int) string { return strings.Repeat("a:1:{i:0;", depth) + "N;" + strings.Repeat("}", depth) }
	sized := func(size int) string { return fmt.Sprintf(`s:%d:"%s";`, size-14, strings.Repeat("x", size-14)) }
	for data, want := range map[string]error{
		nested(200): nil, nested(201): queues.ErrTooDeep, sized(16 << 20): nil, sized(16<<20 + 1): queues.ErrTooLarge,
	} {
		if err := new(Document).Parse([]byte(data), Plain); !errors.Is(err, want) {
			t.Errorf("%d bytes: %v, want %v", len(data), err, want)
		}
	}
	if found := scalars(parse(t, `O:1:"A":3:{s:1:"a";r:1;s:1:"b";r:1;s:1:"k";i:1;}`, Plain)); found["k"] != "1" || len(found) > queues.MaxFields {
		t.Errorf("a cycle gave %d fields", len(found))
	}
}

func TestAReferencePastAnOpaqueBodyIsNotGuessed(t *testing.T) {
	// In PHP, slot 4 is Alice: the body took one. Counted from outside, it would be Bob.
	root := parse(t, `a:4:{i:0;C:1:"C":4:{i:1;}i:1;s:5:"Alice";i:2;s:3:"Bob";i:3;R:4;}`, Plain)
	if text, ok := root.Get("3").Text(); ok {
		t.Errorf("got %s", text)
	}
}

func TestWithout(t *testing.T) {
	for _, c := range []struct {
		data, want string
		err        error
	}{
		{data: `a:4:{i:0;O:1:"A":0:{}s:1:"x";a:2:{i:0;r:2;i:1;R:2;}i:1;O:1:"B":0:{}i:2;a:3:{i:0;r:2;i:1;r:5;i:2;R:5;}}`,
			want: `a:3:{i:0;O:1:"A":0:{}i:1;O:1:"B":0:{}i:2;a:3:{i:0;r:2;i:1;r:3;i:2;R:3;}}`},
		{data: `a:2:{s:1:"x";N;i:0;C:1:"C":4:{i:1;}}`, want: `a:1:{i:0;C:1:"C":4:{i:1;}}`},
		{data: `a:2:{s:1:"x";O:1:"A":0:{}i:0;r:2;}`, err: errShared},
		{data: `a:3:{s:1:"x";N;i:0;O:1:"A":0:{}i:1;C:1:"C":4:{r:3;}}`, err: errOpaque},
		{data: `a:4:{i:0;C:1:"C":4:{i:1;}s:1:"x";N;i:1;O:1:"A":0:{}i:2;r:5;}`, err: errOpaque},
		{data: `a:0:{}`, err: errNoMember},
	} {
		for form, escape := range map[Form]func(string) string{Plain: strings.Clone, Slashed: addSlashes} {
			if got, err := parse(t, escape(c.data), form).Without("x"); string(got) != escape(c.want) || !errors.Is(err, c.err) {
				t.Errorf("%s\ngot %s, %v", c.data, got, err)
			}
		}
	}
}

// FuzzParse checks that nothing panics, and that both forms of one document read alike.
func FuzzParse(f *testing.F) {
	f.Add(sample)
	f.Add(addSlashes(sample))
	f.Fuzz(func(t *testing.T, data string) {
		var plain, slashed Document
		if slashed.Parse([]byte(data), Slashed) == nil {
			scalars(slashed.Root())
		}
		err := plain.Parse([]byte(data), Plain)
		if other := slashed.Parse([]byte(addSlashes(data)), Slashed); (err == nil) != (other == nil) {
			t.Fatalf("plain: %v; slashed: %v", err, other)
		}
		if err == nil && !maps.Equal(scalars(plain.Root()), scalars(slashed.Root())) {
			t.Fatal("the forms differ")
		}
	})
}

// FuzzWithout checks that a rewritten document parses, and that each later reference names the same text.
func FuzzWithout(f *testing.F) {
	f.Add(`a:4:{i:0;s:1:"a";s:1:"x";a:2:{i:0;r:2;i:1;R:2;}i:1;s:1:"b";i:2;a:3:{i:0;R:2;i:1;r:5;i:2;R:5;}}`)
	f.Fuzz(func(t *testing.T, data string) {
		var before Document
		if before.Parse([]byte(addSlashes(data)), Slashed) != nil {
			return
		}
		out, err := before.Root().Without("x")
		if err != nil {
			return
		}
		after := parse(t, string(out), Slashed).doc
		gone := before.Root().member("x")
		size := before.nodes[gone].next - gone
		if len(after.nodes) != len(before.nodes)-int(size) {
			t.Fatalf("%d values became %d", len(before.nodes), len(after.nodes))
		}
		for index := range int32(len(after.nodes)) {
			old := index
			if index >= gone {
				old += size
			}
			was, known := before.valueAt(old).Text()
			if is, _ := after.valueAt(index).Text(); known && is != was {
				t.Fatalf("%q became %q in %s", was, is, out)
			}
		}
	})
}

// FuzzReuse checks that a document reads the same whatever was parsed before it.
func FuzzReuse(f *testing.F) {
	f.Add(`i:1;`, `s:5:"other";`, `i:7;`, `i:7;`)
	f.Add(`i:1;`, `i:1;`, `i:7;`, `i:8;`)
	f.Add(`O:1:"A":0:{}`, `a:1:{i:0;N;}`, `r:2;`, `r:2;`)
	f.Add(`N;`, `N;`, `C:1:"C":0:{}`, `C:1:"C":0:{}`)
	f.Fuzz(func(t *testing.T, head1, head2, inner1, inner2 string) {
		build := func(head, inner string) []byte {
			return fmt.Appendf(nil, `a:3:{i:0;%ss:1:"x";a:2:{i:0;s:2000:"%2000s";i:1;%s}i:1;R:4;}`, head, "", inner)
		}
		var reused, fresh Document
		_ = reused.Parse(build(head1, inner1), Plain)
		err := reused.Parse(build(head2, inner2), Plain)
		want := fresh.Parse(build(head2, inner2), Plain)
		if fmt.Sprint(err) != fmt.Sprint(want) || (err == nil && index(&reused) != index(&fresh)) {
			t.Fatalf("reused: %v %s\nfresh: %v %s", err, index(&reused), want, index(&fresh))
		}
	})
}

func index(d *Document) string {
	text := fmt.Sprint(d.slots, d.references, d.lastCertainSlot)
	for _, n := range d.nodes {
		text += fmt.Sprintf(" %c %q %q %d %d", n.kind, d.raw(n.key), d.raw(n.text), n.end, n.next)
	}
	return text
}
