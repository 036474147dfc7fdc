package httpjson

import (
	"context"
	"encoding/base64"
	"errors"
	"fmt"
	"net/http"
	"strings"
	"sync"

	"golang.org/x/oauth2"
	"golang.org/x/oauth2/clientcredentials"

	"github.com/reprise/reprise/internal/config"
	"github.com/reprise/reprise/internal/providers/fetch"
)

// maxRenewals bounds the tokens that one look-up replaces because the provider turned them down.
const maxRenewals = 3

// Auth is one way to sign in.
type Auth struct {
	Bearer string  `yaml:"bearer"`
	Basic  *Basic  `yaml:"basic"`
	OAuth2 *OAuth2 `yaml:"oauth2"`
}

// Basic is HTTP basic authentication. The password may be empty.
type Basic struct {
	User     string `yaml:"user"`
	Password string `yaml:"password"`
}

// OAuth2 is the client credentials grant.
type OAuth2 struct {
	TokenURL     string         `yaml:"token_url"`
	ClientID     string         `yaml:"client_id"`
	ClientSecret string         `yaml:"client_secret"`
	Scopes       config.Strings `yaml:"scopes"`
}

func (p *provider) checkAuth(block config.Block) error {
	if p.Auth == nil {
		return nil
	}
	at := block.At("auth")
	secret := func(text string) string { return strings.TrimSpace(p.withVars(text, asIs)) }
	a := p.Auth
	switch {
	case len(at.Keys()) != 1:
		return at.Errorf(`"auth" takes one of "bearer", "basic" and "oauth2"`)
	case p.header.Get("Authorization") != "":
		return at.Fault(`both "auth" and "headers" set Authorization`, "keep one")
	case a.Basic != nil:
		if a.Basic.User == "" {
			return at.Errorf(`"basic" needs "user", and may have "password"`)
		}
		pair := secret(a.Basic.User) + ":" + secret(a.Basic.Password)
		p.header.Set("Authorization", "Basic "+base64.StdEncoding.EncodeToString([]byte(pair)))
	case a.OAuth2 != nil:
		address := p.address(a.OAuth2.TokenURL)
		if _, valid := fetch.ParseURL(address); !valid || a.OAuth2.ClientID == "" || a.OAuth2.ClientSecret == "" {
			return at.Errorf(`"oauth2" needs "token_url", "client_id" and "client_secret"`)
		}
		p.tokens = &tokens{grant: clientcredentials.Config{
			TokenURL: address, ClientID: secret(a.OAuth2.ClientID), ClientSecret: secret(a.OAuth2.ClientSecret),
			Scopes: a.OAuth2.Scopes, AuthStyle: oauth2.AuthStyleInHeader,
		}}
	case secret(a.Bearer) == "" || !isOneLine(secret(a.Bearer)):
		return at.Errorf(`"bearer" is a token, on one line`)
	default:
		p.header.Set("Authorization", "Bearer "+secret(a.Bearer))
	}
	return nil
}

// tokens holds the OAuth2 token that all the provider's sessions share.
type tokens struct {
	grant clientcredentials.Config

	mu      sync.Mutex
	current *oauth2.Token
}

// send makes a request. With OAuth2, it gets a new token once if the provider turns down the one that it had.
func (c *caller) send(ctx context.Context, request fetch.Request) ([]byte, error) {
	if c.tokens == nil {
		return c.link.Do(ctx, request)
	}
	var refused *oauth2.Token
	for {
		token, err := c.token(ctx, refused)
		if err != nil {
			return nil, err
		}
		request.Header.Set("Authorization", "Bearer "+token.AccessToken)
		body, err := c.link.Do(ctx, request)
		reply, answered := errors.AsType[*fetch.StatusError](err)
		if !answered || reply.Status != http.StatusUnauthorized || refused != nil {
			return body, err
		}
		refused = token
	}
}

// token gives a token that has not expired, and is not the one that was refused.
func (c *caller) token(ctx context.Context, refused *oauth2.Token) (*oauth2.Token, error) {
	t := c.tokens
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.current.Valid() && t.current != refused {
		return t.current, nil
	}
	if err := c.gaveUp(); err != nil {
		return nil, err
	}
	if refused != nil && !c.mayRenew() {
		return nil, c.giveUp(errors.New("the provider turns down the tokens that it gives; check what the client may read"))
	}
	token, err := t.grant.Token(context.WithValue(ctx, oauth2.HTTPClient, c.client.HTTP()))
	if err != nil {
		return nil, c.giveUp(explainToken(err))
	}
	t.current = token
	return token, nil
}

func (c *caller) mayRenew() bool {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.renewals++
	return c.renewals <= maxRenewals
}

// explainToken leaves out the library's words, which can quote the reply, and with it a token.
func explainToken(err error) error {
	if refusal, ok := errors.AsType[*oauth2.RetrieveError](err); ok {
		return fmt.Errorf(`the provider gave no token, and answered %d; check the client's id and secret`,
			refusal.Response.StatusCode)
	}
	return errors.New(`the provider gave no token; check "token_url", and the network`)
}
