//go:build medusa

package medusa

import (
	"fmt"
	"io"
	"net/http"
	"net/url"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"sync"
	"testing"

	"github.com/tidwall/gjson"

	"github.com/reprise/reprise/internal/demo/simulator"
	"github.com/reprise/reprise/internal/testkit"
	"github.com/reprise/reprise/internal/testkit/clitest"
	"github.com/reprise/reprise/internal/testkit/dbtest"
)

// shop is a running Medusa, with a database and a Stripe of its own.
type shop struct {
	t        *testing.T
	project  project
	database string
	url      string
	stripe   *simulator.Simulator
	network  *network
	kill     func()

	adminToken, publishableKey, secretKey string
	// cart is the body of a request for a new cart.
	cart string
}

func openShop(t *testing.T, p project) *shop {
	t.Helper()
	stripe := startStripe(t)
	s := &shop{t: t, project: p, database: copyDatabase(t, p.database), stripe: stripe, network: newNetwork(t, stripe)}
	s.start()
	s.stock()
	return s
}

func copyDatabase(t *testing.T, original string) string {
	t.Helper()
	name := func(database string) string {
		parsed, err := url.Parse(database)
		check(t, err)
		return strings.TrimPrefix(parsed.Path, "/")
	}
	copied := dbtest.Postgres(t)
	elsewhere := dbtest.Postgres(t)
	dbtest.Script(t, elsewhere, "DROP DATABASE "+name(copied))
	dbtest.Script(t, elsewhere, "CREATE DATABASE "+name(copied)+" TEMPLATE "+name(original))
	return copied
}

// start runs the server on a free port, until kill is called or the test ends.
func (s *shop) start() {
	s.t.Helper()
	port := strconv.Itoa(testkit.FreePort(s.t))
	s.url = "http://127.0.0.1:" + port

	log, err := os.Create(filepath.Join(s.t.TempDir(), "medusa.log"))
	check(s.t, err)
	server := s.project.medusa(s.t, s.database, s.network.url, "start", "--host", "127.0.0.1", "--port", port)
	server.Stdout = log
	server.Stderr = log
	check(s.t, server.Start())
	s.kill = sync.OnceFunc(func() {
		_ = server.Process.Kill()
		_ = server.Wait()
		_ = log.Close()
		if output, _ := os.ReadFile(log.Name()); s.t.Failed() {
			s.t.Logf("Medusa's log ends with:\n%s", ending(output))
		}
	})
	s.t.Cleanup(s.kill)
	clitest.Eventually(s.t, "Medusa to start", func() bool {
		status, _ := s.request("GET", "/health", "")
		return status == http.StatusOK
	})
}

// request returns the status 0 if there is no answer.
func (s *shop) request(method, path, body string) (int, gjson.Result) {
	request, _ := http.NewRequest(method, s.url+path, strings.NewReader(body))
	request.Close = true
	request.Header.Set("Content-Type", "application/json")
	request.Header.Set("X-Publishable-Api-Key", s.publishableKey)
	if strings.HasPrefix(path, "/admin/") {
		request.Header.Set("Authorization", "Bearer "+s.adminToken)
	}
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		return 0, gjson.Result{}
	}
	defer response.Body.Close()
	answer, _ := io.ReadAll(response.Body)
	return response.StatusCode, gjson.ParseBytes(answer)
}

// must sends a request that has to succeed.
func (s *shop) must(method, path, body string) gjson.Result {
	s.t.Helper()
	status, answer := s.request(method, path, body)
	if status != http.StatusOK {
		s.t.Fatalf("%s %s: %d %s", method, path, status, answer.Raw)
	}
	return answer
}

// stock makes a region, a product of 50 EUR that needs no shipping, and the API keys.
func (s *shop) stock() {
	s.t.Helper()
	login := fmt.Sprintf(`{"email": %q, "password": %q}`, adminEmail, adminPassword)
	s.adminToken = s.must("POST", "/auth/user/emailpass", login).Get("token").Str
	channel := s.must("POST", "/admin/sales-channels", `{"name": "Web"}`).Get("sales_channel.id").Str
	region := s.must("POST", "/admin/regions", `{"name": "France", "currency_code": "eur", "countries": ["fr"],
		"payment_providers": ["pp_stripe_stripe"]}`).Get("region.id").Str
	variant := s.must("POST", "/admin/products", fmt.Sprintf(`{"title": "Ticket", "status": "published",
		"sales_channels": [{"id": %q}], "options": [{"title": "Seat", "values": ["Any"]}],
		"variants": [{"title": "Any", "options": {"Seat": "Any"}, "manage_inventory": false,
			"prices": [{"currency_code": "eur", "amount": 50}]}]}`, channel)).Get("product.variants.0.id").Str
	key := s.must("POST", "/admin/api-keys", `{"title": "Web", "type": "publishable"}`).Get("api_key")
	s.must("POST", "/admin/api-keys/"+key.Get("id").Str+"/sales-channels", fmt.Sprintf(`{"add": [%q]}`, channel))
	s.publishableKey = key.Get("token").Str
	s.secretKey = s.must("POST", "/admin/api-keys", `{"title": "reprise", "type": "secret"}`).Get("api_key.token").Str
	s.cart = fmt.Sprintf(`{"region_id": %q, "sales_channel_id": %q, "email": "customer@shop.test",
		"items": [{"variant_id": %q, "quantity": 1}]}`, region, channel, variant)
}

// checkOut places an order as a customer does. Its payment is authorised, and not captured.
func (s *shop) checkOut(story story) *order {
	s.t.Helper()
	cart := s.must("POST", "/store/carts", s.cart).Get("cart.id").Str
	collection := s.must("POST", "/store/payment-collections", fmt.Sprintf(`{"cart_id": %q}`, cart))
	s.must("POST", "/store/payment-collections/"+collection.Get("payment_collection.id").Str+"/payment-sessions",
		`{"provider_id": "pp_stripe_stripe", "data": {"confirm": true, "payment_method": "pm_card_visa"}}`)
	o := &order{story: story, id: s.must("POST", "/store/carts/"+cart+"/complete", "{}").Get("order.id").Str}
	payment := s.must("GET", "/admin/orders/"+o.id, "").Get("order.payment_collections.0.payments.0")
	o.payment = payment.Get("id").Str
	o.paymentIntent = payment.Get("data.id").Str
	if o.paymentIntent == "" {
		s.t.Fatalf("order %q has no PaymentIntent: %s", o.id, payment.Raw)
	}
	return o
}

// click does what a button of Medusa's admin does, and returns the status.
func (s *shop) click(o *order, b button) int {
	path := "/admin/payments/" + o.payment + "/" + string(b)
	body := "{}"
	switch b {
	case refund:
		body = `{"amount": 12.5, "note": "damaged"}`
	case cancel:
		path = "/admin/orders/" + o.id + "/cancel"
	}
	status, _ := s.request("POST", path, body)
	return status
}
