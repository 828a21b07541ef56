package logformat

import (
	"slices"
	"strings"
)

// describe says what is known of the variable with one of nginx's names.
func describe(name string) Variable {
	v := Variable{Name: name, Missing: []string{"-"}}
	switch name {
	case "body_bytes_sent", "bytes_sent":
		v.Kind, v.IsSize = Number, true
	case "connection_status": // its dash means "closed"
		v.spaceless, v.Missing = true, nil
	case "host", "http_host", "hostname", "server_name", "remote_port", "scheme", "request_method", "server_protocol",
		"request_id", "req_id", "ssl_protocol", "ssl_cipher", "upstream_cache_status", "gzip_ratio", "pipe", "thread_id", "keepalive_requests", "first_byte_us":
		v.spaceless = true
	case "args", "query_string", "https":
		v.spaceless, v.optional = true, true
	case "remote_user":
		v.Kind, v.Missing = Phrase, []string{"-", `""`}
	case "status", "original_status", "bytes_transferred", "request_length",
		"request_time", "duration_ms", "duration_us", "connection", "connection_requests", "pid", "server_port":
		v.Kind = Number
	case "msec":
		v.Kind, v.sample = Number, "0.000"
	case "remote_addr", "realip_remote_addr", "proxy_protocol_addr", "server_addr", "peer_addr":
		v.Kind = Address
	case "request":
		v.Kind = Request
	case "time_local":
		v.sample = "01/Mar/2026:08:00:00 +0000"
	case "time_iso8601":
		v.sample = "2026-03-01T08:00:00+00:00"
	case "request_uri", "uri", "document_uri":
		v.opener, v.spaceless = '/', name == "request_uri"
	case "is_args", "query":
		v.opener, v.spaceless, v.optional = '?', true, true
	case "upstream_response_time", "upstream_connect_time", "upstream_header_time", "upstream_queue_time":
		v.Kind = Times
	case "upstream_addr", "upstream_status", "upstream_response_length", "upstream_bytes_sent", "upstream_bytes_received",
		"http_x_forwarded_for", "proxy_add_x_forwarded_for":
		v.Kind = List
	case "request_body", "ssl_client_s_dn", "ssl_client_i_dn":
		v.Kind = Phrase
	default:
		if strings.Contains("_"+name, "_http_") {
			v.Kind = Phrase
		}
	}
	return v
}

type source struct {
	variable string
	part     Part
}

// standardFields are the names of the combined format, and where any format may
// get them from, best first.
var standardFields = [...]struct {
	name    string
	sources []source
}{
	{"ip", []source{{"remote_addr", Whole}, {"peer_addr", Whole}}},
	{"user", []source{{"remote_user", Whole}}},
	{"time", []source{{"time_local", Whole}, {"time_iso8601", Whole}, {"msec", Whole}, {"time", Whole}, {"end_time", Whole}}},
	{"method", []source{{"request", Method}, {"request_method", Whole}}},
	{"url", []source{{"request", URL}, {"request_uri", Whole}}},
	{"path", []source{{"request", Path}, {"request_uri", URLPath}, {"uri", Whole}}},
	{"protocol", []source{{"request", Protocol}, {"server_protocol", Whole}}},
	{"status", []source{{"status", Whole}, {"original_status", Whole}}},
	{"bytes", []source{{"body_bytes_sent", Whole}, {"bytes_sent", Whole}}},
	{"referer", []source{{"http_referer", Whole}}},
	{"agent", []source{{"http_user_agent", Whole}}},
}

func (b *builder) nameFields() {
	if b.vendor != nil && b.vendor.fields != nil {
		b.nameVendorsFields()
	}
	for _, standard := range standardFields {
		for _, from := range standard.sources {
			if i := b.variableNamed(from.variable); i >= 0 {
				b.addField(Field{Name: standard.name, Variable: i, Part: from.part})
			}
		}
	}
	for i, v := range b.Variables {
		f := Field{Name: v.Name, Variable: i}
		if v.Kind == Times {
			f.Part = Sum
		}
		b.addField(f)
	}
}

// addField leaves a name with the first field to have it.
func (b *builder) addField(f Field) {
	if !slices.ContainsFunc(b.Fields, func(known Field) bool { return known.Name == f.Name }) {
		b.Fields = append(b.Fields, f)
	}
}
