package keyvalue

import "testing"

var examples = map[string]string{
	`slow rt=0.250`:                        "0.250",
	`rt is slow`:                           "",
	`start=1 rt= x`:                        "",
	`rt=1 rt=2 RT=3`:                       "2",
	`RT=3 done`:                            "3",
	`a=1, rt=2, b=3`:                       "2",
	`rt="a \"b\"" msg="no rt=5 here"`:      `a "b"`,
	`rt='a b' "rt x"=2`:                    "a b",
	`"rt"=2`:                               "2",
	`user='tis rt=5 (name="x")`:            "5",
	`"GET /?rt=9&q='a HTTP/1.1" rt=5 x='`:  "5",
	`"http://x/?q=" "curl" rt=0.047`:       "0.047",
	`(rt=1, n=2)`:                          "1",
	`[n=1][rt=2] done`:                     "2",
	`Order{n=1, rt=f(2)} saved`:            "f(2)",
	`for rt=3; retrying`:                   "3",
	`[rt='a b'] (n="x")`:                   "a b",
	`(rt="a b").`:                          "a b",
	`rt=1.5 s in all`:                      "1.5 s",
	`(rt=3 MB, n=2)`:                       "3 MB",
	`rt=1 min 30 s.`:                       "1 min 30 s",
	`rt=5 so far`:                          "5",
	`rt=5, s`:                              "5",
	`rt=5 s=1`:                             "5",
	`rt=2026-03-01 08:00:00: late`:         "2026-03-01 08:00:00",
	`n=1 rt=:)`:                            ":)",
	`placed id=1,rt=12,n=3`:                "12",
	`rt=1,2;n=3`:                           "1,2",
	`Order[id=1,rt=late]`:                  "late",
	`a|id=1|rt=2|n=3`:                      "2",
	`saved;rt=2`:                           "2",
	`n="a b",rt='c d',m="e"`:               "c d",
	`rt=cn=a,dc=b`:                         "cn=a,dc=b",
	`rt=f(a,b=2),n=1`:                      "f(a,b=2)",
	`url=/a?b,rt=2`:                        "",
	`msg="a=1,rt=2"`:                       "",
	`rt=late: no reply`:                    "late",
	`it was rt=late.`:                      "late",
	`rt=fe80::`:                            "fe80::",
	`Order(id=1, rt=New York, n=5)`:        "New York",
	`saved Order(id=1, rt=New York) again`: "New York",
	`(rt=New York)`:                        "New York",
	`order rt=New York; n=5`:               "New York",
	`n=5, rt=New York`:                     "New York",
	`n=5, rt=12 Main St, m=2`:              "12 Main St",
	`n=5, rt=12 in all, m=2`:               "12",
	`rt=ann logged in, at last`:            "ann",
	`n=5 rt=ann logged in`:                 "ann",
	`[rt=ann n=1] up, m=2`:                 "ann",
	`n=1 rt=  12 m=2`:                      "12",
	`rt= -0.5, m=2`:                        "-0.5",
	`rt= 5=6`:                              "",
	`done, rt = 7, n = 2`:                  "7",
	`(rt = "a b")`:                         "a b",
	`start = 7`:                            "",
	`rt = 7 rt=8`:                          "8",
	`id=1, rt=ann logged in`:               "ann",
	`rt=ann failed, n=2`:                   "ann",
	`(rt=ann via ssh)`:                     "ann",
	`(id=1, rt=in progress)`:               "in progress",
	`id=7, rt=5 Rows copied`:               "5",
	`rt=5 GET /x;rt=9`:                     "5",
	`rt=  5 ms, n=1`:                       "5 ms",
	`rt=C: n=1`:                            "C:",
	`rt="never closed`:                     "!",
}

func TestFinder(t *testing.T) {
	for text, want := range examples {
		got, err := (&Finder{Key: "rt"}).Append(nil, []byte(text))
		if err != nil {
			got = []byte("!")
		}
		if string(got) != want {
			t.Errorf("%s: got %q, want %q", text, got, want)
		}
	}
}

// FuzzFinder checks that a glance finds what the parser does.
func FuzzFinder(f *testing.F) {
	for text := range examples {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		finder := &Finder{Key: "rt"}
		got, isSettled := finder.glance([]byte(text))
		if want, err := finder.appendParsed(nil, []byte(text)); isSettled && err == nil && string(got) != string(want) {
			t.Errorf("%q: got %q, want %q", text, got, want)
		}
	})
}
