package simulator

import (
	"encoding/json"
	"net/http"
	"strings"
	"time"
)

const maxRequestBytes = 1 << 20

// reply is built under the simulator's lock and written outside it.
type reply struct {
	status   int
	body     []byte
	html     bool
	drop     bool
	replayed bool
}

func jsonReply[T any](status int, value T) reply {
	body, err := json.Marshal(value)
	if err != nil {
		panic(err) // only this package's own types come here
	}
	return reply{status: status, body: body}
}

type apiError struct {
	Type        string `json:"type"`
	Code        string `json:"code,omitempty"`
	DeclineCode string `json:"decline_code,omitempty"`
	Param       string `json:"param,omitempty"`
	Message     string `json:"message"`
	// PaymentIntent is the object that an action was refused on. Clients read it to see that the action is done already.
	PaymentIntent json.RawMessage `json:"payment_intent,omitempty"`
}

func invalid(code, param, message string) apiError {
	return apiError{Type: "invalid_request_error", Code: code, Param: param, Message: message}
}

func (e apiError) reply(status int) reply { return jsonReply(status, map[string]apiError{"error": e}) }

func badParameter(name string) reply {
	return invalid("", name, "Invalid value for "+name+".").reply(http.StatusBadRequest)
}

func missing(kind Kind, param, id string) apiError {
	return invalid("resource_missing", param, "No such "+kinds[kind].name+": '"+id+"'")
}

// call is one admitted request.
type call struct {
	*http.Request
	account string // the connected account, or ""
}

func (s *Simulator) routes() http.Handler {
	mux := http.NewServeMux()
	route := func(pattern string, handle func(call) reply) {
		mux.HandleFunc(pattern, func(w http.ResponseWriter, r *http.Request) { s.serve(w, r, handle) })
	}
	route("GET /v1/account", s.getAccount)
	route("GET /v1/balance", s.getBalance)
	for i := range kinds {
		kind := Kind(i)
		path := "/v1/" + kinds[kind].path
		route("GET "+path, func(c call) reply { return s.list(c, kind) })
		route("GET "+path+"/{id}", func(c call) reply { return s.retrieve(c, kind) })
		if kind == PaymentIntent || kind == Charge || kind == Refund {
			route("POST "+path, func(c call) reply { return s.create(c, kind) })
		}
		if kind == PaymentIntent || kind == Charge || kind == Invoice {
			route("GET "+path+"/search", func(c call) reply { return s.search(c, kind) })
		}
	}
	for name, action := range actions {
		route("POST /v1/payment_intents/{id}/"+name, func(c call) reply { return s.act(c, action) })
	}
	route("GET /v1/events", s.listEvents)
	route("GET /payments", s.listGeneric)
	s.mollieRoutes(route)
	route("/", func(call) reply { return invalid("", "", "Unrecognized request URL.").reply(http.StatusNotFound) })
	return mux
}

func (s *Simulator) serve(w http.ResponseWriter, r *http.Request, handle func(call) reply) {
	r.Body = http.MaxBytesReader(w, r.Body, maxRequestBytes)
	if err := r.ParseForm(); err != nil {
		http.Error(w, err.Error(), http.StatusBadRequest)
		return
	}
	var watch func(*http.Request)
	var latency time.Duration
	s.locked(func() {
		watch = s.watch
		latency = s.latency
	})
	if watch != nil {
		watch(r)
	}
	var answer reply
	s.locked(func() { answer = s.admit(r, handle) })
	time.Sleep(latency)
	if answer.drop {
		panic(http.ErrAbortHandler)
	}
	w.Header().Set("Date", s.options.Clock.Now().UTC().Format(http.TimeFormat))
	w.Header().Set("Content-Type", "application/json")
	if answer.html {
		w.Header().Set("Content-Type", "text/html")
	}
	if answer.replayed {
		w.Header().Set("Idempotent-Replayed", "true")
	}
	w.WriteHeader(answer.status)
	_, _ = w.Write(answer.body)
}

// admit applies what comes before any endpoint: counting, faults, the rate limit and authentication.
func (s *Simulator) admit(r *http.Request, handle func(call) reply) reply {
	if r.Method == http.MethodGet {
		s.counts.Reads++
		if answer, struck := s.readFault.strike(r.URL.Path); struck {
			return answer
		}
	} else {
		s.counts.Writes++
	}
	if s.limiter != nil && !s.limiter.Allow() {
		s.counts.Limited++
		return rateLimited()
	}
	if strings.HasPrefix(r.URL.Path, "/v1/") && !s.accepts(r) {
		return invalid("", "", "Invalid API Key provided.").reply(http.StatusUnauthorized)
	}
	account := r.Header.Get("Stripe-Account")
	if account == s.options.Account {
		account = ""
	}
	if account != "" && !s.accounts[account] {
		return invalid("account_invalid", "", "The provided key does not have access to this account.").reply(http.StatusForbidden)
	}
	s.lapse()
	return handle(call{r, account})
}

// accepts takes any key of the simulator's mode.
func (s *Simulator) accepts(r *http.Request) bool {
	key, bearer := strings.CutPrefix(r.Header.Get("Authorization"), "Bearer ")
	if !bearer {
		key, _, _ = r.BasicAuth()
	}
	return key != "" && strings.Contains(key, "_live_") == s.options.Live
}
