package logformat

import (
	"slices"
	"strings"
)

// describe says what is known of the variable with one of nginx's names.
func describe(name string) Variable {
	v := Variable{Name: name}
	switch name {
	case "status", "original_status", "body_bytes_sent", "bytes_sent", "bytes_transferred", "request_length",
		"request_time", "duration_ms", "duration_us", "connection", "connection_requests", "pid":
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
		v.opener = '/'
	case "is_args", "query":
		v.opener = '?'
	case "upstream_response_time", "upstream_connect_time", "upstream_header_time", "upstream_queue_time":
		v.Kind = Times
	case "upstream_addr", "upstream_status", "upstream_response_length", "upstream_bytes_sent", "upstream_bytes_received",
		"http_x_forwarded_for", "proxy_add_x_forwarded_for":
		v.Kind = List
	case "remote_user", "request_body", "ssl_client_s_dn", "ssl_client_i_dn":
		v.Kind = Phrase
	default:
		if name != "http_host" && strings.Contains("_"+name, "_http_") {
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
	{"time", []source{{"time_local", Whole}, {"time_iso8601", Whole}, {"msec", Whole}, {"time", Whole}}},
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
	for _, standard := range standardFields {
		for _, from := range standard.sources {
			if i := slices.IndexFunc(b.Variables, func(v Variable) bool { return v.Name == from.variable }); i >= 0 {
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
