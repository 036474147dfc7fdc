package call

import (
	"encoding/json"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"time"

	"github.com/reprise/reprise/internal/config"
	"github.com/reprise/reprise/internal/dossier"
)

const hostile = `a "b" \ $(touch x); &admin=1/../<é>`

func shell(script string, args ...string) *config.Call {
	command := append([]string{"sh", "-c", script, "sh"}, args...)
	return &config.Call{Via: config.ViaCommand, Command: command, Timeout: config.Duration(time.Minute)}
}

func post(url string, body config.Body) *config.Call {
	return &config.Call{
		Via: config.ViaHTTP, URL: url, Method: "POST", KeyHeader: "Idempotency-Key", ContentType: "application/json",
		Body: body, Timeout: config.Duration(time.Minute),
	}
}

func answerOf(t *testing.T, settings *config.Call, input Input) Answer {
	t.Helper()
	prepared, err := Prepare(settings, input)
	if err != nil {
		t.Fatal(err)
	}
	answer, err := prepared.Make(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	return answer
}

func TestAValueReachesACommandAsOneArgument(t *testing.T) {
	answer := answerOf(t, shell(`printf '%s|%s' "$#" "$1"`, "{email}"), Input{Values: Values{"email": hostile}})
	if !answer.OK || answer.Text != "1|"+hostile {
		t.Errorf("%+v", answer)
	}
}

func TestAValueReachesAnEndpointAsText(t *testing.T) {
	var path, query, body string
	server := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
		read, _ := io.ReadAll(r.Body)
		path = r.URL.Path
		query = r.URL.Query().Get("e")
		body = string(read)
	}))
	defer server.Close()
	settings := post(server.URL+"/orders/{email}/paid?e={email}", `{"note": "for \"{email}\"", "bare": {email}, "amount": {amount}}`)
	answerOf(t, settings, Input{Values: Values{"key": "k", "email": hostile, "amount": "49.90"}})
	var got struct {
		Note, Bare string
		Amount     json.Number
	}
	if err := json.Unmarshal([]byte(body), &got); err != nil {
		t.Fatalf("%s: %v", body, err)
	}
	if path != "/orders/"+hostile+"/paid" || query != hostile || got.Note != `for "`+hostile+`"` || got.Bare != hostile || got.Amount != "49.90" {
		t.Errorf("path %q, query %q, body %s", path, query, body)
	}
}

func TestWhatCannotBeSentIsRefusedBeforehand(t *testing.T) {
	withHeader := post("http://127.0.0.1/", "")
	withHeader.Headers = map[string]string{"X-Email": "{email}"}
	for _, c := range []struct {
		settings *config.Call
		values   Values
		says     string
		ownFault bool
	}{
		{shell("", "{emial}"), Values{"email": "a"}, `did you mean "email"`, false},
		{post("http://127.0.0.1/{phone}", ""), Values{"key": "k"}, `unknown placeholder "phone"`, false},
		{shell("", "{email}"), Values{"email": ""}, "no value for {email}", true},
		{shell("", "{key}"), Values{"key": "--all"}, "option", true},
		{shell("", "{key}"), Values{"key": "all"}, "option", true},
		{post("http://127.0.0.1/orders/{id}/paid", ""), Values{"id": ".."}, "path", true},
		{post("http://127.0.0.1/", ""), Values{"key": "pay-1 "}, "header", true},
		{withHeader, Values{"key": "k", "email": "a\r\nX-Admin: 1"}, "header", true},
	} {
		_, err := Prepare(c.settings, Input{Values: c.values})
		if err == nil || !strings.Contains(err.Error(), c.says) || IsValueError(err) != c.ownFault {
			t.Errorf("%v: %v", c.values, err)
		}
	}
}

func TestOnlyTheDossiersOwnValuesMakeItUnsendable(t *testing.T) {
	settings := post("http://127.0.0.1/{reference}/{email}", "")
	for key, want := range map[string]bool{"pay-1": false, "pay-1 ": true, "pay\n1": true} {
		d := &dossier.Dossier{ID: dossier.ID{Key: key}, Params: dossier.Params{Reference: "CMD-1"}}
		if why := Unsendable(settings)(d); (why != "") != want {
			t.Errorf("%q: %q", key, why)
		}
	}
}

func TestEnvListsWhatACommandInherits(t *testing.T) {
	t.Setenv("STRIPE_KEY", "secret")
	t.Setenv("APP_ENV", "prod")
	settings := shell(`printf '%s|%s|%s' "$STRIPE_KEY" "$APP_ENV" "${PATH:+path}"`)
	for _, c := range []struct {
		env  config.Strings
		want string
	}{{nil, "secret|prod|path"}, {config.Strings{}, "||path"}, {config.Strings{"APP_*"}, "|prod|path"}} {
		settings.Env = c.env
		if got := answerOf(t, settings, Input{}).Text; got != c.want {
			t.Errorf("env %v: got %q, want %q", c.env, got, c.want)
		}
	}
}

func TestACommandThatFailsHangsOrFloodsIsNotOK(t *testing.T) {
	hangs := shell("sleep 600 & wait")
	hangs.Timeout = config.Duration(50 * time.Millisecond)
	for says, settings := range map[string]*config.Call{
		"exit status 3: no such order": shell("echo no such order >&2; exit 3"),
		"time limit":                   hangs,
		"more than 16 MiB":             shell("yes"),
	} {
		answer := answerOf(t, settings, Input{StopFlood: true})
		if answer.OK || !strings.Contains(answer.String(), says) || len(answer.Text) > maxAnswerBytes || len(answer.String()) > 300 {
			t.Errorf("%s: OK %v, %d bytes, %q", says, answer.OK, len(answer.Text), answer.String())
		}
	}
}

func TestAChattyReplayIsNotCutShort(t *testing.T) {
	answer := answerOf(t, shell("echo first; head -c 40000000 /dev/zero"), Input{})
	if !answer.OK || !strings.HasPrefix(answer.Text, "first") {
		t.Errorf("%s", answer)
	}
}

func TestAnEndlessReplyIsNotOK(t *testing.T) {
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		for chunk := make([]byte, 1<<20); ; {
			if _, err := w.Write(chunk); err != nil {
				return
			}
		}
	}))
	defer server.Close()
	answer := answerOf(t, post(server.URL, ""), Input{Values: Values{"key": "k"}, StopFlood: true})
	if answer.OK || !strings.Contains(answer.Summary, "16 MiB") {
		t.Errorf("%s", answer.Summary)
	}
}

func FuzzAValueCannotChangeTheShapeOfAJSONBody(f *testing.F) {
	f.Add(hostile)
	f.Add(`1, "admin": true`)
	f.Fuzz(func(t *testing.T, value string) {
		body, err := fillBody(post("", `{"in": "<{v}>", "bare": {v}}`), Values{"v": value})
		var fields map[string]json.RawMessage
		if value != "" && (err != nil || json.Unmarshal(body, &fields) != nil || len(fields) != 2) {
			t.Errorf("%q gives %s (%v)", value, body, err)
		}
	})
}
