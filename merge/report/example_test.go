package report_test

import (
	"bytes"
	"encoding/json"
	"fmt"
	"log"
	"time"

	"github.com/rowfold/rowfold/merge/report"
)

func ExampleWriteTrace() {
	const ms = time.Millisecond
	var trace bytes.Buffer
	err := report.WriteTrace(&trace, report.Run{Title: "rowfold m.txt", Spans: []report.Span{
		{Lane: 0, Name: "m.txt", Start: 1 * ms, End: 3 * ms, PID: 41, Attempt: 1, Death: "killed"},
		{Lane: 0, Name: "m.txt", Start: 4 * ms, End: 9 * ms, PID: 42, Attempt: 2},
		{Lane: report.Parent, Name: "sort", Start: 9 * ms, End: 9 * ms},
	}})
	if err != nil {
		log.Fatal(err)
	}

	var parsed struct{ TraceEvents []json.RawMessage }
	if err := json.Unmarshal(trace.Bytes(), &parsed); err != nil {
		log.Fatal(err)
	}
	for _, event := range parsed.TraceEvents {
		fmt.Printf("%s\n", event)
	}
	// Output:
	// {"name":"process_name","ph":"M","ts":0,"pid":1,"tid":0,"args":{"name":"rowfold m.txt"}}
	// {"name":"thread_name","ph":"M","ts":0,"pid":1,"tid":1,"args":{"name":"parent"}}
	// {"name":"sort","cat":"parent","ph":"X","ts":9000,"dur":0,"pid":1,"tid":1}
	// {"name":"thread_name","ph":"M","ts":0,"pid":1,"tid":2,"args":{"name":"worker 0"}}
	// {"name":"m.txt","cat":"death","ph":"X","ts":1000,"dur":2000,"pid":1,"tid":2,"args":{"pid":41,"attempt":1,"death":"killed"}}
	// {"name":"died","cat":"death","ph":"i","ts":3000,"pid":1,"tid":2,"args":{"pid":41,"attempt":1,"death":"killed"}}
	// {"name":"m.txt","cat":"retry","ph":"X","ts":4000,"dur":5000,"pid":1,"tid":2,"args":{"pid":42,"attempt":2}}
}
