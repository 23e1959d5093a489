package faults_test

import (
	"fmt"
	"io"
	"log"
	"maps"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/minio/minio-go/v7"

	"github.com/firesteel-sql/firesteel/internal/store/s3/s3test"
)

// answering handles a request in the place of the server.
type answering func(w http.ResponseWriter, r *http.Request, server http.Handler)

func throttle(w http.ResponseWriter, _ *http.Request, _ http.Handler) {
	w.WriteHeader(http.StatusServiceUnavailable)
	_, _ = io.WriteString(w, "<Error><Code>SlowDown</Code></Error>")
}

const attempts = 3

var s3Faults = []struct {
	name   string
	answer answering
	times  int // for one method and URL
}{
	{"throttled", throttle, 1},
	{"throttled at every attempt", throttle, attempts},
	{"dropped", func(http.ResponseWriter, *http.Request, http.Handler) { panic(http.ErrAbortHandler) }, 1},
	{"done, and then dropped", func(_ http.ResponseWriter, r *http.Request, server http.Handler) {
		server.ServeHTTP(httptest.NewRecorder(), r)
		panic(http.ErrAbortHandler)
	}, 1},
	{"dropped within its answer", func(w http.ResponseWriter, r *http.Request, server http.Handler) {
		whole := httptest.NewRecorder()
		server.ServeHTTP(whole, r)
		maps.Copy(w.Header(), whole.Header())
		w.WriteHeader(whole.Code)
		_, _ = w.Write(whole.Body.Bytes()[:whole.Body.Len()/2])
		w.(http.Flusher).Flush()
		panic(http.ErrAbortHandler)
	}, 1},
}

// proxy stands before a real S3 server, and fails one request.
type proxy struct {
	server http.Handler

	mutex     sync.Mutex
	seen      int
	at, times int
	answer    answering
	hit       string
}

func (p *proxy) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	p.mutex.Lock()
	request, answer := r.Method+" "+r.URL.String(), p.answer
	if p.seen++; p.seen == p.at+1 {
		p.hit = request
	}
	fails := p.hit == request && p.times > 0
	if fails {
		p.times--
	}
	p.mutex.Unlock()
	if fails {
		answer(w, r, p.server)
	} else {
		p.server.ServeHTTP(w, r)
	}
}

// arm sets the next fault, and returns how many requests came under the last, and which it hit.
func (p *proxy) arm(at, times int, answer answering) (seen int, hit string) {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	seen, hit = p.seen, p.hit
	p.seen, p.hit, p.at, p.times, p.answer = 0, "", at, times, answer
	return seen, hit
}

func TestS3(t *testing.T) {
	client, address := s3test.Start(t)
	forward := httputil.NewSingleHostReverseProxy(&url.URL{Scheme: "http", Host: address})
	forward.ErrorLog = log.New(io.Discard, "", 0)
	p := &proxy{server: forward}
	front := httptest.NewServer(p)
	t.Cleanup(front.Close)
	minio.DefaultRetryUnit = time.Millisecond
	folders := 0
	for _, c := range []struct{ name, format, sql string }{
		{"read parquet", "parquet", "SELECT * FROM v"},
		{"read json", "json", "SELECT * FROM v"},
		{"append", "parquet", "INSERT INTO v SELECT /*+ REPARTITION(2) */ id + 10 FROM range(4)"},
		{"overwrite", "parquet", "INSERT OVERWRITE v SELECT /*+ REPARTITION(2) */ id + 10 FROM range(4)"},
	} {
		t.Run(c.name, func(t *testing.T) {
			w := newWorld(t)
			w.options.Conf = map[string]string{
				"fs.s3a.endpoint": front.URL, "fs.s3a.access.key": s3test.Key, "fs.s3a.secret.key": s3test.Secret,
				"fs.s3a.attempts.maximum": fmt.Sprint(attempts), "spark.sql.files.ignoreCorruptFiles": "true",
			}
			var folder, view string
			reset := func() {
				folders++
				folder = fmt.Sprint("t", folders)
				view = viewOf("s3a://data/"+folder, "", c.format, "")
				w.must("INSERT OVERWRITE DIRECTORY 's3a://data/" + folder + "' USING " + c.format + " SELECT id FROM range(4)")
			}
			reset()
			before := w.must(view, "SELECT * FROM v")
			p.arm(-1, 0, nil)
			want := w.must(view, c.sql)
			requests, _ := p.arm(-1, 0, nil)
			after := w.must(view, "SELECT * FROM v")
			for _, f := range s3Faults {
				for _, at := range chosen(c.name+f.name, requests) {
					if before != after {
						reset()
					}
					p.arm(at, f.times, f.answer)
					answer, err := w.run(view, c.sql)
					_, hit := p.arm(-1, 0, nil)
					fault := hit + " was " + f.name
					w.tally(fault, err)
					switch state := w.must(view, "SELECT * FROM v"); {
					case err == nil && (answer != want || state != after):
						t.Errorf("%s: got %s and %s, want %s and %s", fault, answer, state, want, after)
					case err != nil && state != before && !strings.Contains(err.Error(), "the new files are complete") && !strings.Contains(err.Error(), "the data is written"):
						t.Errorf("%s: %v, and yet the rows are %s", fault, err, state)
					}
					if _, err := client.StatObject(t.Context(), "data", folder+"/.firesteel-commit", minio.StatObjectOptions{}); err == nil && f.times == 1 {
						t.Errorf("%s: the lock stays", fault)
					}
				}
			}
		})
	}
}
