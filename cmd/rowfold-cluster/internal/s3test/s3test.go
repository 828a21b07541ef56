// Package s3test is a small S3 server on loopback that tests can make misbehave.
package s3test

import (
	"bytes"
	"fmt"
	"hash/crc32"
	"io"
	"maps"
	"net/http"
	"net/http/httptest"
	"net/url"
	"os"
	"regexp"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"
)

// A Server holds objects by "bucket/key". It checks no signature.
type Server struct {
	URL      string
	PageSize int // of a listing: two unless it is changed, so that most have several pages

	mutex   sync.Mutex
	objects map[string][]byte
	uploads map[string][]byte
	fault   Fault
}

// A Fault stands between a client and the server, which it may call or not.
type Fault func(w http.ResponseWriter, r *http.Request, server http.HandlerFunc)

// New starts a server that lasts as long as the test.
func New(t testing.TB) *Server {
	s := &Server{PageSize: 2, objects: map[string][]byte{}, uploads: map[string][]byte{}}
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		s.mutex.Lock()
		fault := s.fault
		s.mutex.Unlock()
		if fault == nil {
			s.serve(w, r)
		} else {
			fault(w, r, s.serve)
		}
	}))
	t.Cleanup(func() {
		server.CloseClientConnections()
		server.Close()
	})
	s.URL = server.URL
	return s
}

// UseEndpoint points this process's AWS clients at a server, with none of the
// user's own settings or credentials.
func UseEndpoint(t testing.TB, endpoint string) {
	for _, entry := range os.Environ() {
		if name, _, _ := strings.Cut(entry, "="); strings.HasPrefix(name, "AWS_") {
			t.Setenv(name, "")
		}
	}
	t.Setenv("AWS_ENDPOINT_URL", endpoint)
	t.Setenv("AWS_REGION", "us-east-1")
	t.Setenv("AWS_EC2_METADATA_DISABLED", "true")
	t.Setenv("AWS_ACCESS_KEY_ID", "test")
	t.Setenv("AWS_SECRET_ACCESS_KEY", "test")
	t.Setenv("AWS_CONFIG_FILE", os.DevNull)
	t.Setenv("AWS_SHARED_CREDENTIALS_FILE", os.DevNull)
}

// Put stores an object.
func (s *Server) Put(name string, data []byte) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	s.objects[name] = data
}

// Delete removes an object.
func (s *Server) Delete(name string) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	delete(s.objects, name)
}

// Stored is when every object was.
var Stored = time.Date(2021, time.June, 1, 0, 0, 0, 0, time.UTC)

// Names lists the objects, and any uploads that were begun and not ended.
func (s *Server) Names() []string {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	return slices.AppendSeq(slices.Sorted(maps.Keys(s.objects)), maps.Keys(s.uploads))
}

// SetFault applies to all later requests. Nil is none.
func (s *Server) SetFault(fault Fault) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	s.fault = fault
}

// Cut sends a response's headers and at most n bytes of its body. If more was to
// come, it calls then and drops the connection.
func Cut(w http.ResponseWriter, r *http.Request, server http.HandlerFunc, n int, then func()) {
	whole := httptest.NewRecorder()
	server(whole, r)
	maps.Copy(w.Header(), whole.Header())
	w.WriteHeader(whole.Code)
	_, _ = w.Write(whole.Body.Next(n)) // the client may have gone
	if whole.Body.Len() > 0 {
		_ = http.NewResponseController(w).Flush()
		then()
		Drop()
	}
}

// Drop closes the connection of the request that is being served.
func Drop() { panic(http.ErrAbortHandler) }

func etag(data []byte) string { return fmt.Sprintf(`"%x-%x"`, len(data), crc32.ChecksumIEEE(data)) }

func (s *Server) serve(w http.ResponseWriter, r *http.Request) {
	name, query := r.URL.Path[1:], r.URL.Query()
	bucket, _, _ := strings.Cut(name, "/")
	body, err := io.ReadAll(r.Body)
	if err != nil {
		Drop()
	}
	s.mutex.Lock()
	data, found := s.objects[name]
	var reply string
	switch {
	case query.Has("list-type"):
		reply = s.list(bucket, query)
	case query.Has("delete"):
		for _, key := range regexp.MustCompile(`<Key>(.*?)</Key>`).FindAllSubmatch(body, -1) {
			delete(s.objects, bucket+"/"+string(key[1]))
		}
		reply = "<DeleteResult/>"
	case query.Has("uploads"):
		s.uploads[name], reply = nil, "<InitiateMultipartUploadResult><UploadId>1</UploadId></InitiateMultipartUploadResult>"
	case query.Has("partNumber"):
		s.uploads[name] = append(s.uploads[name], body...)
		w.Header().Set("ETag", etag(body))
	case query.Has("uploadId"):
		if r.Method == http.MethodPost {
			s.objects[name], reply = s.uploads[name], "<CompleteMultipartUploadResult/>"
		}
		delete(s.uploads, name)
	case r.Method == http.MethodPut:
		s.objects[name] = body
	case found:
		s.mutex.Unlock()
		w.Header().Set("ETag", etag(data))
		http.ServeContent(w, r, "", Stored, bytes.NewReader(data))
		return
	default:
		w.WriteHeader(http.StatusNotFound)
	}
	s.mutex.Unlock()
	_, _ = io.WriteString(w, reply) // the client may have gone
}

func (s *Server) list(bucket string, query url.Values) string {
	var contents []string
	end := "<IsTruncated>false</IsTruncated>"
	for _, name := range slices.Sorted(maps.Keys(s.objects)) {
		key, inBucket := strings.CutPrefix(name, bucket+"/")
		if !inBucket || !strings.HasPrefix(key, query.Get("prefix")) || fmt.Sprintf("%x", key) < query.Get("continuation-token") {
			continue
		}
		if len(contents) == s.PageSize {
			end = fmt.Sprintf("<IsTruncated>true</IsTruncated><NextContinuationToken>%x</NextContinuationToken>", key)
			break
		}
		if query.Get("encoding-type") == "url" {
			key = url.QueryEscape(key)
		}
		contents = append(contents, fmt.Sprintf("<Contents><Key>%s</Key><Size>%d</Size><ETag>%s</ETag><LastModified>%s</LastModified></Contents>",
			key, len(s.objects[name]), etag(s.objects[name]), Stored.Format(time.RFC3339)))
	}
	return "<ListBucketResult><EncodingType>" + query.Get("encoding-type") + "</EncodingType>" + strings.Join(contents, "") + end + "</ListBucketResult>"
}
