//go:build stacks

package symfony

import (
	"bufio"
	"encoding/base64"
	"flag"
	"fmt"
	"io"
	"os"
	"os/exec"
	"regexp"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/reprise/reprise/internal/dossier"
	"github.com/reprise/reprise/internal/testkit/queuetest"
)

var encode = base64.StdEncoding.EncodeToString

// oracle is real PHP, running testdata/oracle.php.
type oracle struct {
	in  io.Writer
	out *bufio.Reader
}

func startOracle(t *testing.T) oracle {
	if exec.Command("php", "-r", "require 'Symfony/Component/Messenger/autoload.php';").Run() != nil {
		t.Skip("Symfony is not installed; install the packages php-cli and php-symfony-messenger")
	}
	php := exec.CommandContext(t.Context(), "php", "-d", "error_reporting=E_ALL&~E_DEPRECATED", "testdata/oracle.php")
	php.Stderr = os.Stderr
	in, _ := php.StdinPipe()
	out, _ := php.StdoutPipe()
	if err := php.Start(); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = php.Wait() })
	return oracle{in, bufio.NewReader(out)}
}

func (o oracle) ask(words ...string) string {
	_, _ = fmt.Fprintln(o.in, strings.Join(words, " "))
	answer, _ := o.out.ReadString('\n')
	return strings.TrimSpace(answer)
}

func TestPHPReadsEachHandBackAsTheSameGraphLessTheStamp(t *testing.T) {
	php := startOracle(t)
	for name, value := range map[string]string{"rapid.seed": "1", "rapid.checks": "3000"} {
		if f := flag.Lookup(name); f.Value.String() == f.DefValue {
			_ = f.Value.Set(value)
		}
	}
	references := regexp.MustCompile(`;[rR]:\d+;`)
	var renumbered, refused int
	seeds := rapid.Map(rapid.SliceOfN(rapid.Byte(), 4, 4), func(b []byte) int { return int(b[0])<<24 | int(b[1])<<16 | int(b[2])<<8 | int(b[3]) })
	rapid.Check(t, func(t *rapid.T) {
		body, _ := base64.StdEncoding.DecodeString(php.ask("make", fmt.Sprint(seeds.Draw(t, "seed"))))
		live, err := routed.handBack(rowOf(body, []byte("[]")))
		if err != nil {
			refused++
			if !strings.Contains(err.Error(), "cannot be removed") {
				t.Fatalf("%v: %s", err, body)
			}
			return
		}
		if answer := php.ask("compare", encode(body), encode(live.Get("body"))); answer != "same" {
			t.Fatalf("%s:\n%s\n%s", answer, body, live.Get("body"))
		}
		if fmt.Sprint(references.FindAll(body, -1)) != fmt.Sprint(references.FindAll(live.Get("body"), -1)) {
			renumbered++
		}
	})
	t.Logf("%d envelopes were renumbered, and %d refused", renumbered, refused)
	if refused == 0 || renumbered < 3*refused {
		t.Error("the envelopes do not try both outcomes")
	}
}

func TestPHPReadsTheHandBacksOfRealRows(t *testing.T) {
	php := startOracle(t)
	for _, dump := range []string{"symfony54-php-pgsql", "symfony54-php-mysql", "symfony72-php-pgsql"} {
		q := queuetest.Open(t, Type, queuetest.Rows(t, dump), "transports: {async: default}")
		for id, m := range q.Messages() {
			if m.Place != dossier.InFailureQueue {
				continue
			}
			if err := q.Change(q.Requeue, m.Original); err != nil {
				t.Fatal(err)
			}
			failed := encode(m.Original.Get("body"))
			live := encode(q.Messages()[id].Original.Get("body"))
			if php.ask("compare", failed, live) != "same" || php.ask("compare", failed, failed) != "different" {
				t.Errorf("%s, row %s", dump, id)
			}
		}
	}
}
