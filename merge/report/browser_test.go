package report

import (
	"cmp"
	"context"
	"encoding/json"
	"flag"
	"fmt"
	"html"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"
)

var keep = flag.String("keep", "", "a directory in which to save the sample pages, to look at")

// inspector follows a phone-sized frame for each page, and prints what the browser made of them.
const inspector = `<pre></pre><script>
onload = () => document.querySelector("pre").textContent = JSON.stringify(
  [...document.querySelectorAll("iframe")].map(frame => {
    const page = frame.contentDocument, all = selector => [...page.querySelectorAll(selector)];
    all("details").forEach(e => e.open = true);
    return {
      marks: all("main " + frame.dataset.marks).length,
      flat: all("svg[role]").filter(e => e.clientWidth < 100 || e.clientHeight < 15).length,
      active: all("script, img, link, iframe, a, [style]").length,
      keys: all(".key").map(e => e.textContent),
      styled: getComputedStyle(page.body).margin == "0px",
      overflow: page.documentElement.scrollWidth - page.documentElement.clientWidth,
      fetched: frame.contentWindow.performance.getEntriesByType("resource").length,
    };
  }));
</script>`

func TestInBrowser(t *testing.T) {
	chromium, err := exec.LookPath(cmp.Or(os.Getenv("CHROMIUM"), "chromium"))
	if err != nil {
		t.Skipf("no browser: put chromium on PATH or name it in $CHROMIUM (%v)", err)
	}

	samples := samples()
	pages := map[string]string{"/favicon.ico": ""}
	for _, s := range samples {
		pages["/"+s.name] = pageOfBoard(t, s.board(), s.run)
		pages["/"] += fmt.Sprintf(`<iframe src="/%s" data-marks="%s" width="375"></iframe>`, s.name, s.selector)
		if *keep != "" {
			if err := os.WriteFile(filepath.Join(*keep, s.name+".html"), []byte(pages["/"+s.name]), 0o666); err != nil {
				t.Fatal(err)
			}
		}
	}
	pages["/"] += inspector
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		page, known := pages[r.URL.Path]
		if !known {
			t.Errorf("the browser fetched %s", r.URL)
		}
		fmt.Fprint(w, page)
	}))
	defer server.Close()

	var seen []struct {
		Marks, Flat, Active, Overflow, Fetched int
		Keys                                   []string
		Styled                                 bool
	}
	dom := dumpDOM(t, chromium, server.URL)
	_, text, _ := strings.Cut(dom, "<pre>")
	text, _, _ = strings.Cut(text, "</pre>")
	if err := json.Unmarshal([]byte(html.UnescapeString(text)), &seen); err != nil || len(seen) != len(samples) {
		t.Fatalf("%v in\n%s", err, dom)
	}
	for i, got := range seen {
		s := samples[i]
		if got.Marks != s.marks || !got.Styled || got.Flat+got.Active+got.Overflow+got.Fetched != 0 {
			t.Errorf("%s: got %+v, want %d marks, a style, and no faults", s.name, got, s.marks)
		}
		// The key is in the chart, the table's head and its body.
		if strings.HasPrefix(s.name, "hostile") && strings.Count(strings.Join(got.Keys, "\n"), hostile) < 3 {
			t.Errorf("%s: keys are shown as %q", s.name, got.Keys)
		}
	}
}

func dumpDOM(t *testing.T, chromium, url string) string {
	args := []string{
		"--headless", "--disable-gpu", "--no-first-run", "--user-data-dir=" + t.TempDir(),
		// Keep the browser's own traffic off the network.
		"--disable-quic", "--disable-background-networking", "--disable-component-update", "--disable-sync",
		"--no-proxy-server", "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
	}
	if os.Geteuid() == 0 {
		args = append(args, "--no-sandbox") // Chromium will not start as root with it.
	}
	ctx, cancel := context.WithTimeout(t.Context(), 3*time.Minute)
	defer cancel()
	var stderr strings.Builder
	command := exec.CommandContext(ctx, chromium, append(args, "--dump-dom", url)...)
	command.Stderr = &stderr
	dom, err := command.Output()
	if err != nil {
		t.Fatalf("%s: %v\n%s", chromium, err, &stderr)
	}
	return string(dom)
}
