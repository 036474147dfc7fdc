package kit_test

import (
	"fmt"
	"net"
	"os"
	"os/exec"
	"strings"
	"syscall"
	"testing"

	"github.com/reprise/reprise/internal/demo/simulator"
	"github.com/reprise/reprise/internal/testkit/clitest"
)

const examples = "../../examples/"

// shop is one of the examples, with the examples' schema and configuration, and a provider that
// recognises no key: whatever reaches it twice is charged twice.
type shop struct {
	*world
	language, address string
	sim               *simulator.Simulator
	kill              func()
}

// newShop leaves starting the shop to the test.
func newShop(t *testing.T, language string) *shop {
	read := func(name string) string {
		text, err := os.ReadFile(examples + name)
		if err != nil {
			t.Fatal(err)
		}
		return string(text)
	}
	sim, err := simulator.Start(simulator.Options{})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(sim.Close)
	sim.Deduplicate(false)
	s := &shop{language: language, address: freeAddress(t), sim: sim}
	config := strings.NewReplacer("quiet_period: 5m", "quiet_period: 0s", "outbox:\n", "outbox:\n  backoff: 50ms\n  max_attempts: 1000\n")
	s.world = newWorld(t, config.Replace(read("reprise.yaml")), "SHOP_URL=http://"+s.address, "STRIPE_URL="+sim.URL,
		"STRIPE_API_KEY="+simulator.APIKey, "STRIPE_ACCOUNT="+simulator.Account, "STRIPE_WEBHOOK_SECRET=whsec_stripe", "CARRIER_SECRET=carrier")
	s.exec(read("schema.sql"))
	return s
}

func (s *shop) start(env ...string) {
	s.Helper()
	cmd := exec.Command(clitest.Program(s, "examples/go"))
	if s.language == "php" {
		cmd = exec.Command("php", "-q", "-d", "error_log=/dev/stderr", "-S", s.address, examples+"php/index.php")
		db := s.db.Config().ConnConfig
		env = append(env, fmt.Sprintf("DATABASE_DSN=pgsql:host=%s;port=%d;dbname=%s;user=%s", db.Host, db.Port, db.Database, db.User))
	}
	cmd.Env = append(append(cmd.Environ(), s.cli.Env...), append(env, "LISTEN="+s.address, "PHP_CLI_SERVER_WORKERS=8")...)
	cmd.Stderr = s.Output()
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true} // PHP's workers are children
	s.check(cmd.Start())
	s.kill = func() {
		if cmd.ProcessState == nil {
			_ = syscall.Kill(-cmd.Process.Pid, syscall.SIGKILL)
			_ = cmd.Wait()
		}
	}
	s.Cleanup(s.kill)
	clitest.Eventually(s, "the shop", func() bool {
		conn, err := net.Dial("tcp", s.address)
		return err == nil && conn.Close() == nil
	})
	s.expect(404, s.get("/payments/none")) // which it can tell only from the database
}

func (s *shop) get(path string) answer { return send("GET", "http://"+s.address+path, "") }

func (s *shop) pay(key, order string, headers ...string) answer {
	return send("POST", "http://"+s.address+"/payments", `{"order": "`+order+`"}`, append(headers, "Idempotency-Key", key)...)
}

func (s *shop) charged(order string, times int) {
	s.Helper()
	if got := s.sim.Effects(order); got != times {
		s.Errorf("%s was charged %d times, want %d", order, got, times)
	}
}
