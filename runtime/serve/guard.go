package serve

import (
	"cmp"
	"crypto/sha256"
	"crypto/subtle"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/netip"
	"net/url"
	"strings"

	"github.com/orrery/orrery/runtime/serve/internal/store"
	"github.com/orrery/orrery/runtime/serve/internal/wire"
)

// listenAddress refuses to serve other machines without a token. It looks up no name.
func listenAddress(listen, token string) (string, error) {
	host, port, err := net.SplitHostPort(listen)
	switch {
	case err != nil:
		return "", fmt.Errorf("cannot listen on %q: give a host and a port, as in %s", listen, defaultListen)
	case strings.EqualFold(host, "localhost"):
		return net.JoinHostPort("127.0.0.1", port), nil
	case token == "" && !loopback(host):
		return "", fmt.Errorf("%s can be reached from other machines, so it needs a bearer token: set ORRERY_TOKEN", listen)
	}
	return listen, nil
}

func loopback(host string) bool {
	ip, err := netip.ParseAddr(host)
	return strings.EqualFold(host, "localhost") || err == nil && ip.IsLoopback()
}

// guard admits a request to every route, or refuses it.
func guard(s *store.Store, token string, maxBody int64, next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		// A probe of the server's health has no token to give.
		open := r.URL.Path == "/health" && r.Method != http.MethodPost
		var err error
		switch {
		case token == "" && !loopback((&url.URL{Host: r.Host}).Hostname()):
			// A web page can point its own name at 127.0.0.1, and is then of the same origin.
			err = store.Failf(store.Forbidden, "without a token, the server answers only to localhost or a loopback address, not to %.80q", r.Host)
		case !sameOrigin(r):
			err = store.Failf(store.Forbidden, "the server does not answer web pages of another origin")
		case token != "" && !open && !bears(r, token):
			w.Header().Set("WWW-Authenticate", "Bearer")
			err = store.Failf(store.Unauthorized, "the request needs the header Authorization: Bearer TOKEN, with the server's ORRERY_TOKEN")
		case r.ContentLength > maxBody:
			err = wire.TooLarge(maxBody)
		}
		if err != nil {
			wire.Fail(w, err)
			return
		}
		body := heldBody{http.MaxBytesReader(w, r.Body, maxBody), s.Hold()}
		defer body.hold.Release()
		r.Body = body
		next.ServeHTTP(w, r)
	})
}

// A heldBody counts against the server's memory as it is read.
type heldBody struct {
	io.ReadCloser
	hold *store.Hold
}

func (b heldBody) Read(into []byte) (int, error) {
	n, err := b.ReadCloser.Read(into)
	b.hold.Add(n)
	return n, cmp.Or(b.hold.Room(), err)
}

// sameOrigin covers every method. [http.CrossOriginProtection] lets a GET pass, and a WebSocket is one.
func sameOrigin(r *http.Request) bool {
	origin := r.Header.Get("Origin")
	if origin == "" {
		return true
	}
	u, err := url.Parse(origin)
	return err == nil && strings.EqualFold(u.Host, r.Host)
}

func bears(r *http.Request, token string) bool {
	scheme, given, _ := strings.Cut(r.Header.Get("Authorization"), " ")
	// Hashes have one length, so the time taken tells nothing of the token.
	got, want := sha256.Sum256([]byte(strings.TrimSpace(given))), sha256.Sum256([]byte(token))
	return strings.EqualFold(scheme, "Bearer") && subtle.ConstantTimeCompare(got[:], want[:]) == 1
}
