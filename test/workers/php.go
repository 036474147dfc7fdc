package workers

import (
	"bytes"
	"cmp"
	"net/url"
	"os"
	"os/exec"
	"slices"
	"strings"
	"sync"
	"syscall"
	"testing"

	"github.com/reprise/reprise/internal/demo/simulator"
	"github.com/reprise/reprise/internal/sqldb"
	"github.com/reprise/reprise/internal/testkit"
)

// AppKey is the Laravel application's APP_KEY.
const AppKey = "base64:dGVzdC1vbmx5LWtleS0wMTIzNDU2Nzg5YWJjZGVmZ2g="

const (
	phpPackages     = "php-cli php-pgsql php-mysql php-mbstring php-xml php-intl"
	symfonyPackages = "php-doctrine-dbal php-doctrine-persistence php-symfony-framework-bundle php-symfony-messenger php-symfony-doctrine-messenger " +
		"php-symfony-console php-symfony-serializer php-symfony-property-access php-symfony-property-info"
	// workerLifetime, in seconds, ends a worker whose test was killed.
	workerLifetime = "900"
	// These two settings name another PHP than the machine's, and another folder of libraries.
	phpSetting       = "APP_PHP"
	librariesSetting = "APP_LIBRARIES"
)

// Symfony sets up the Symfony application on an empty database from dbtest. Its settings are
// APP_SERIALIZER=json, APP_RETRIES (default 1), and an empty PROVIDER_URL for a handler that does nothing.
func Symfony(t testing.TB, url string, settings ...string) *App {
	t.Helper()
	a := newPHPApp(t, url, "symfony/bin/console", "Symfony/Component/Messenger/Bridge/Doctrine", symfonyPackages, settings)
	a.queue = `{type: symfony, messages: [App\Message\ChargeOrder], transports: {async: default},
         fields: {key: idempotencyKey, reference: billed.ref, amount_minor: amount, currency: currency}}`
	const messages = "messenger_messages WHERE (delivered_at IS NULL OR delivered_at < '9999-01-01') AND "
	a.failed = a.rows(messages + "queue_name = 'failed'")
	a.live = a.rows(messages + "queue_name <> 'failed'")
	a.work = func() func() {
		return a.start("messenger:consume", "async", "--sleep=0.02", "--time-limit="+workerLifetime)
	}
	a.Run("messenger:setup-transports")
	return a
}

// Laravel sets up the Laravel application on an empty database from dbtest. A job is tried twice.
func Laravel(t testing.TB, url string, settings ...string) *App {
	t.Helper()
	a := newPHPApp(t, url, "laravel/artisan", "Illuminate", "php-laravel-framework", settings)
	a.queue = `{type: laravel, messages: [App\Jobs\ChargeOrder, App\Jobs\ChargeOrderEncrypted], app_key: "` + AppKey + `",
         fields: {key: idempotencyKey, reference: order, amount_minor: amount, currency: currency}}`
	a.failed = a.rows("failed_jobs")
	a.live = a.rows("jobs")
	a.work = func() func() {
		return a.start("queue:work", "--queue=payments", "--tries=2", "--sleep=0.02", "--max-time="+workerLifetime)
	}
	a.Run("app:setup")
	return a
}

func newPHPApp(t testing.TB, database, console, library, packages string, settings []string) *App {
	t.Helper()
	php := cmp.Or(setting(settings, phpSetting), "php")
	var options []string
	if libraries := setting(settings, librariesSetting); libraries != "" {
		options = []string{"-d", "include_path=" + libraries}
	}
	if exec.Command(php, append(options, "-r", "require '"+library+"/autoload.php';")...).Run() != nil {
		t.Skip("the framework is not installed; install the packages " + phpPackages + " " + packages)
	}
	a := newConsoleApp(t, database, php, console, settings)
	a.Console = slices.Insert(a.Console, 1, options...)
	a.dispatch = func() { a.Run("app:dispatch") }
	return a
}

// setting finds a value among "NAME=value" pairs.
func setting(settings []string, name string) string {
	for _, pair := range settings {
		if value, found := strings.CutPrefix(pair, name+"="); found {
			return value
		}
	}
	return ""
}

// newConsoleApp gives an application in testdata/apps its command line and its environment.
func newConsoleApp(t testing.TB, database, interpreter, console string, settings []string) *App {
	t.Helper()
	parsed, err := url.Parse(database)
	if err != nil {
		t.Fatal(err)
	}
	driver := "pgsql"
	socket := parsed.Query().Get("host")
	if sqldb.DialectOf(database) == sqldb.MySQL {
		driver = "mysql"
		socket = parsed.Query().Get("unix_socket")
	}
	a := newApp(t, database)
	a.Console = []string{interpreter, testkit.Path(t, "testdata", "apps", console)}
	a.Env = append([]string{
		"DB_DRIVER=" + driver, "DB_SOCKET=" + socket, "DB_NAME=" + strings.TrimPrefix(parsed.Path, "/"), "DB_USER=" + parsed.User.Username(),
		"PROVIDER_URL=" + a.Provider.URL, "PROVIDER_KEY=" + simulator.APIKey, "APP_VAR=" + t.TempDir(), "APP_KEY=" + AppKey, "APP_RETRIES=1",
	}, settings...)
	return a
}

// Command prepares a console command.
func (a *App) Command(args ...string) *exec.Cmd {
	command := exec.Command(a.Console[0], slices.Concat(a.Console[1:], args)...)
	command.Env = append(os.Environ(), a.Env...)
	return command
}

// Run runs a console command that has to succeed, and returns what it printed.
func (a *App) Run(args ...string) string {
	a.T.Helper()
	out, err := a.Command(args...).CombinedOutput()
	if err != nil {
		a.T.Fatalf("%s: %v\n%s", args[0], err, out)
	}
	return string(out)
}

// start runs a worker. It fails the test if the worker ends by itself.
func (a *App) start(args ...string) (stop func()) {
	var out bytes.Buffer
	worker := a.Command(args...)
	stopping := make(chan struct{})
	ended := make(chan struct{})
	worker.Stdout = &out
	worker.Stderr = &out
	if err := worker.Start(); err != nil {
		a.T.Fatal(err)
	}
	go func() {
		defer close(ended)
		err := worker.Wait()
		select {
		case <-stopping:
		default:
			a.T.Errorf("the worker ended: %v\n%s", err, out.Bytes()[max(out.Len()-3000, 0):])
		}
	}()
	return sync.OnceFunc(func() {
		close(stopping)
		// Each framework finishes the message in hand first.
		_ = worker.Process.Signal(syscall.SIGTERM)
		<-ended
	})
}
