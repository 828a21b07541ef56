package logformat

import "strings"

// A vendor describes the default log of a server that is neither nginx nor Apache.
// Lists of variables have spaces between them.
type vendor struct {
	name    string
	format  string // in nginx's syntax, with the vendor's own names
	opening string // a regexp that only such lines start with
	oldest  string // the last variable of the oldest version, after which a line may end

	variants []string // the formats of its other records

	request  string // the variable that is the request line
	numbers  string
	minusOne string // numbers for which -1 means that there is none
	sizes    string // numbers for which a dash means 0
	phrases  string // variables that may have spaces although no quotes are round them
	quotable string // phrases that are in quotes, unless they are a dash
	raw      bool   // a backslash escapes nothing

	fields []alias // beside the variables, and the parts of the request line
	others string  // a regexp for the start of the server's other messages
}

// An alias is another name for a variable, or a name for a part of one.
type alias struct {
	name, variable string
	part           Part
}

const (
	isoTime = `\d{4}-\d\d-\d\dT[\d:.]+Z`

	haproxyStart = `$client [$request_date] $frontend_name $backend_name/$server_name `
	haproxyEnd   = ` $termination_state $actconn/$feconn/$beconn/$srv_conn/$retries $srv_queue/$backend_queue`
	haproxyHTTP  = haproxyStart + `$TR/$Tw/$Tc/$Tr/$Ta $status_code $bytes_read $captured_request_cookie $captured_response_cookie` +
		haproxyEnd + ` $captured_headers"$http_request"`
	haproxyLine  = `\S+:\d+ \[\d\d/\w{3}/[\d:.]+\] `
	haproxyOther = `\[(NOTICE|WARNING|ALERT)\]|(Proxy|Server|Backup Server|[Bb]ackend|[Ff]rontend|proxy|listener|Stopping|Pausing|Paused|Enabling|Resumed|` +
		`Health check|Agent check|Connect from|Connect\(\)|Cannot|Loading|New worker|Former worker|Reexecuting|Exiting|All workers|soft-stop|` +
		`Grace period|Scheduling|Some tasks|SIGHUP|Connect to|Bind on|Port|Blocking|DNS|SPOE:|acme:|Lua|\S+/\S+ changed its)\s|` + haproxyLine + `\S+: `

	// Istio's agent starts its lines with a time and a tab, and prints its settings as YAML.
	envoyOther = `\[\d{4}-\d\d-\d\d [\d:.]+\]\[\d+\]\[|` + isoTime + `\t|\s*(- )?[\w./-]+:( |$)|\s+\S|- \S|[{}]$`

	// webOther is the error logs of nginx and Apache, and the start of their images, which share a container's output with the access log.
	webOther = `\d{4}/\d\d/\d\d [\d:]+ \[[a-z]+\] \d+#|\[\w{3} \w{3} [ \d]\d [\d:.]+ \d{4}\] \[|AH\d{5}: |nginx: \[|[\w/.-]+\.sh: `

	ingressStart = `$remote_user [$time_local] "$request" $status $body_bytes_sent "$http_referer" "$http_user_agent" ` +
		`$request_length $request_time [$proxy_upstream_name] `
	ingressEnd         = `$upstream_addr $upstream_response_length $upstream_response_time $upstream_status $req_id`
	ingressLine        = `\S+ \[[^\]]+\] ".*" \d+ [\d.]+ \[[^\]]*\] `
	ingressOld         = `$remote_addr - [$the_real_ip] - ` + ingressStart
	ingressAlternative = `[$proxy_alternative_upstream_name] `
	ingressStream      = `[$time_local] $protocol $status $body_bytes_sent $bytes_received $session_time`
	ingressOther       = webOther + `|[IWEF]\d{4} \d\d:\d\d:|\d{4}/\d\d/\d\d [\d:]+ \[|-{20}|NGINX Ingress controller| +(Release|Build|Repository|nginx version):`
)

var (
	haproxyFields = []alias{
		{"ip", "client", Host}, {"time", "request_date", Whole}, {"path", "http_request", AbsolutePath}, {"bytes", "bytes_read", Whole}, {"status", "status_code", Whole},
		{"frontend", "frontend_name", Whole}, {"backend", "backend_name", Whole}, {"server", "server_name", Whole},
		{"client_ip", "client", Host}, {"client_port", "client", Port}, {"accept_date", "request_date", Whole},
		{"Tq", "TR", Whole}, {"Tt", "Ta", Whole},
	}
	envoyFields = []alias{
		{"ip", "downstream_remote_address", Host}, {"ip", "x_forwarded_for", FirstItem}, {"time", "start_time", Whole},
		{"status", "response_code", Whole}, {"bytes", "bytes_sent", Whole}, {"agent", "user_agent", Whole},
		{"x_envoy_upstream_service_time", "upstream_service_time", Whole}, {"x_request_id", "request_id", Whole},
	}
	balancerFields = []alias{
		{"ip", "client", Host}, {"path", "request", AbsolutePath}, {"status", "elb_status_code", Whole},
		{"bytes", "sent_bytes", Whole}, {"agent", "user_agent", Whole},
		{"client_ip", "client", Host}, {"client_port", "client", Port}, {"target_ip", "target", Host}, {"target_port", "target", Port},
	}
)

// vendors is in the order in which they are asked to recognize a line. Those with no
// fields use nginx's own variables.
var vendors = []vendor{{
	name: "alb",
	format: `$type $time $elb $client $target $request_processing_time $target_processing_time $response_processing_time ` +
		`$elb_status_code $target_status_code $received_bytes $sent_bytes "$request" "$user_agent" $ssl_cipher $ssl_protocol ` +
		`$target_group_arn "$trace_id" "$domain_name" "$chosen_cert_arn" $matched_rule_priority $request_creation_time ` +
		`"$actions_executed" "$redirect_url" "$error_reason" "$target_port_list" "$target_status_code_list" "$classification" ` +
		`"$classification_reason" $conn_trace_id "$transformed_host" "$transformed_uri" "$request_transform_status"`,
	opening: `[a-z2]+ ` + isoTime + ` `, oldest: "target_group_arn", request: "request", fields: balancerFields,
	numbers:  "elb_status_code target_status_code received_bytes sent_bytes",
	minusOne: "request_processing_time target_processing_time response_processing_time matched_rule_priority",
}, {
	name: "elb",
	format: `$time $elb $client $backend $request_processing_time $backend_processing_time $response_processing_time ` +
		`$elb_status_code $backend_status_code $received_bytes $sent_bytes "$request" "$user_agent" $ssl_cipher $ssl_protocol`,
	opening: isoTime + ` \S+ \S+:\d+ `, oldest: "request", request: "request", fields: balancerFields,
	numbers:  "elb_status_code backend_status_code received_bytes sent_bytes",
	minusOne: "request_processing_time backend_processing_time response_processing_time",
}, {
	name: "s3",
	format: `$bucket_owner $bucket [$time] $remote_ip $requester $request_id $operation $key $request_uri $http_status ` +
		`$error_code $bytes_sent $object_size $total_time $turn_around_time $referer $user_agent $version_id $host_id ` +
		`$signature_version $cipher_suite $authentication_type $host_header $tls_version $access_point_arn $acl_required $source_region`,
	opening: `\S+ \S+ \[[^\]]+\] \S+ \S+ \S+ [A-Z0-9]+\.[A-Z]`, oldest: "version_id", request: "request_uri", raw: true,
	numbers: "http_status object_size total_time turn_around_time", sizes: "bytes_sent", phrases: "time", quotable: "request_uri referer user_agent",
	fields: []alias{{"ip", "remote_ip", Whole}, {"status", "http_status", Whole}, {"bytes", "bytes_sent", Whole}, {"agent", "user_agent", Whole}},
}, {
	name:   "haproxy",
	format: haproxyHTTP, variants: []string{haproxyStart + `$Tw/$Tc/$Ta $bytes_read` + haproxyEnd, haproxyHTTP},
	opening: haproxyLine + `\S+ \S+ (-?\d+/){4}|Proxy \S+ started\.$`, oldest: "backend_queue", request: "http_request", raw: true,
	numbers: "actconn feconn beconn srv_conn srv_queue backend_queue", minusOne: "TR Tw Tc Tr status_code", phrases: "captured_headers",
	fields: haproxyFields, others: haproxyOther,
}, {
	name:    "haproxy-tcp",
	format:  haproxyStart + `$Tw/$Tc/$Tt $bytes_read` + haproxyEnd,
	opening: haproxyLine, oldest: "backend_queue", raw: true,
	numbers: "actconn feconn beconn srv_conn srv_queue backend_queue", minusOne: "Tw Tc",
	fields: haproxyFields, others: haproxyOther,
}, {
	name: "envoy",
	format: `[$start_time] "$request" $response_code $response_flags $bytes_received $bytes_sent $duration $upstream_service_time ` +
		`"$x_forwarded_for" "$user_agent" "$request_id" "$authority" "$upstream_host"`,
	opening: `\[` + isoTime + `\] "`, oldest: "upstream_host", request: "request", raw: true,
	numbers: "response_code bytes_received bytes_sent duration upstream_service_time", fields: envoyFields, others: envoyOther,
}, {
	name: "istio",
	format: `[$start_time] "$request" $response_code $response_flags $response_code_details $connection_termination_details ` +
		`"$upstream_transport_failure_reason" $bytes_received $bytes_sent $duration $upstream_service_time "$x_forwarded_for" ` +
		`"$user_agent" "$request_id" "$authority" "$upstream_host" $upstream_cluster $upstream_local_address ` +
		`$downstream_local_address $downstream_remote_address $requested_server_name $route_name`,
	opening: `\[` + isoTime + `\] "`, oldest: "requested_server_name", request: "request", raw: true,
	numbers: "response_code bytes_received bytes_sent duration upstream_service_time", fields: envoyFields, others: envoyOther,
}, {
	name:     "ingress-nginx",
	format:   `$remote_addr - ` + ingressStart + ingressAlternative + ingressEnd,
	variants: []string{`[$remote_addr] ` + ingressStream, ingressStream},
	opening:  `\S+ - ` + ingressLine + `\[`, others: ingressOther,
}, {
	name:     "ingress-nginx-old", // 0.25 added the alternative
	format:   ingressOld + ingressAlternative + ingressEnd,
	variants: []string{ingressOld + ingressEnd, `[$remote_addr] ` + ingressStream, ingressStream},
	opening:  `\S+ - \[[^\]]+\] - ` + ingressLine, others: ingressOther,
}}

func lists(list, name string) bool { return strings.Contains(" "+list+" ", " "+name+" ") }
