package worker

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/rowfold/rowfold/aggregate"
	"github.com/rowfold/rowfold/merge"
	"github.com/rowfold/rowfold/reader"
)

// TestTablesAsPeopleSaveThem wants either the right answer, or a refusal that names the cause.
func TestTablesAsPeopleSaveThem(t *testing.T) {
	many := func(row string) string { return strings.Repeat(row, 20000) }
	for name, c := range map[string]struct {
		text, want string // want is rows in brackets, or part of an error
		stat       string // by default count,sum(v)
		skipLast   *int
	}{
		"a stray comma":               {text: "id,v,note\n1,5,\n2,1,234,\n3,7,x\n", want: ":3: has 4 cells"},
		"a comma after every row":     {text: "k,v\na,1,\nb,2,\n", want: "[2 3]"},
		"a comma after most rows":     {text: "k,v,w\na,1,5,\nb,2,6,\n3,7,\n", want: ":4: has 3 cells"},
		"a comma after the header":    {text: "k,v,\na,1\nb,2,\n", want: "[2 3]"},
		"pairs with a stray cell":     {text: "a;1\nb;2\nc;3;\n", stat: "count", want: ":3: more than one"},
		"pairs under a longer header": {text: "k;v;\na;1\nb;2;\n", want: "[2 3]"},

		"thousands under semicolons":  {text: "k;v\na;1.250\nb;2.300\n", want: "--decimal-comma"},
		"thousands beside 900":        {text: "k\tv\na\t1.250\nb\t900\n", want: "--decimal-comma"},
		"thousands beside a late 900": {text: "k\tv\n" + many("a\t1.250\n") + "b\t900\n", want: "--decimal-comma"},
		"late thousands in pairs":     {text: many("a;900\n") + "b;1.250\n", stat: "sum(value)", want: "--decimal-comma"},
		"aligned thousands":           {text: "k   v\na   1.250\nb   900\n", want: "--decimal-comma"},
		"three decimals throughout":   {text: "k\tv\na\t1.250\nb\t2.300\n", want: "[2 3.55]"},
		"three decimals among commas": {text: "k,v\na,1.250\nb,900\n", want: "[2 901.25]"},
		"a late proof of the point":   {text: "k;v;w\n" + many("a;1.000;x\n") + "b;0.125;x\n", want: "[20001 20000.125]"},
		"a late proof in pairs":       {text: "k;v\n" + many("a;1.000\n") + many("b;0.125\n"), want: "[40000 22500]"},
		"a late comma and first":      {text: "v;n\n" + many("1.500;1\n") + "2,5;0\n", stat: "first(v)+0,mode(v)+0", want: "[1500 1500]"},

		"a sum with no label":      {text: "k,v\na,1\nb,2\nc,4\n,7\n", want: ":5: this last row has no label"},
		"a rounded sum":            {text: "k,v\na,33.33\nb,33.33\nc,33.33\n,100.00\n", want: "no label"},
		"a sum with commas":        {text: "k;v\na;1.000,5\nb;2\n;1.002,5\n", want: "no label"},
		"a sum under a column":     {text: "v\n1\n2\n3\n9\n15\n", want: "no label"},
		"a sum under long cells":   {text: "k,v\n\"a,1\nb\",1\nc,2\n,3\n", want: "no label"},
		"a rollup":                 {text: "a,b,v\nE,x,1\nE,y,2\nE,NULL,3\nW,x,4\nW,NULL,4\nNULL,NULL,7\n", want: "subtotals"},
		"subtotals with no label":  {text: "k,v\na,1\nb,2\n,3\nc,4\nd,5\n,9\n,12\n", skipLast: new(1), want: "subtotals"},
		"subtotals with a label":   {text: "k,v\nEast,1\nEast Total,1\nWest,4\nWest Total,4\nGrand Total,5\n", skipLast: new(1), want: `"West Total"`},
		"a total above other rows": {text: "k,v\na,1\nb,2\nTotal,3\nTax,1\n", want: ":4: this row is labelled"},
		"a total at the top":       {text: "k,v\nTotal,3\na,1\nb,2\n", want: ":2: this row is labelled"},
		"a total that is counted":  {text: "k,v\nTotal,3\na,1\nb,2\n", skipLast: new(0), want: "[3 6]"},
		"a total in a later cell":  {text: "a,b,v\nE,x,1\nE,Total,9\n", want: `"Total"`},
		"a total of something":     {text: "k,v\na,1\nb,2\nTotal sales,3\n", want: `"Total sales"`},
		"an aligned total":         {text: "disk    v\n/dev/a  1\n/dev/b  2\ntotal   3\n", want: ":4: this last row"},
		"a late total above tax":   {text: "k,v\n" + many("ann,1\n") + "Total,20000\nTax,5\n", want: "--skip-last 2"},
		"a total with no number":   {text: "k,v\na,1\nb,2\nTotal,\n", want: `"Total"`},
		"a key near the end":       {text: "k,v\na,1\nb,2\nTotal,4\nc,5\n", want: "[4 12]"},
		"a third row":              {text: "id,k,v\n1,a,10\n2,b,20\n3,,7\n", want: "[3 37]"},
		"notes that are all blank": {text: "v,note\n5,\n7,\n12,\n", want: "[3 24]"},
		"a message":                {text: "k,v\nok,1\nfailed to get total,2\n", want: "[2 3]"},
		"a shop":                   {text: "k,v\nAcme,1\nTotal Wine & More,5\n", want: "[2 6]"},
		"a missing key":            {text: "k,v\na,1\nb,2\n,4\n", want: "[3 7]"},
		"a missing key above NA":   {text: "k,v\na,1\nb,2\n,3\nc,NA\n", want: "[4 6]"},
		"Namibia":                  {text: "k,v\nZA,1\nBW,2\nNA,3\n", want: "[3 6]"},
		"counting to three":        {text: "v\n1\n2\n3\n", want: "[3 6]"},
		"a padded note":            {text: "k,v\na,1\nb,2\n,\nMade on Monday,\n", want: ":5: \"Made on Monday\" seems to be a note"},
		"a last row with no value": {text: "k,v\na,1\nb,2\nNew York,\n", want: "[3 3]"},

		"units":                  {text: "k,v,w\nname,kg,m/s\na,1.5,2\n", stat: "distinct(k)", want: ":2: has text where"},
		"units over pairs":       {text: "k;v\nname;kg\na;1.5\nb;2.5\n", stat: "distinct(k)", want: ":2: has text where"},
		"aligned units":          {text: "k      v\nname   kg\na      1.5\nb      2.5\n", stat: "distinct(k)", want: ":2: the line has text where"},
		"units over a typo":      {text: "k,v\nname,kg\na,1\nb,2\nc,3x\nd,4\n", stat: "distinct(k)", want: ":2: has text where"},
		"a Markdown rule":        {text: "| k | w |\n|---|---|\n| a | x |\n", stat: "distinct(k)", want: ":2: has text where"},
		"a column of some words": {text: "k,v\na,none\nb,1\nc,2\nd,none\ne,3\n", stat: "distinct(k)", want: "[5]"},

		"a second table":              {text: "k,v\na,1\nb,2\n\nPeople,\ncity,pop\nOslo,5\n", stat: "distinct(k)", want: ":6: \"city,pop\" follows"},
		"a second aligned table":      {text: "k    state\nweb  up\ndb   down\n\nkind  owner\nsvc   ann\n", stat: "distinct(k)", want: "another table"},
		"a late second aligned table": {text: "K    V\n" + many("web  1\n") + "KIND      PORT\nsvc       80\n", stat: "distinct(k)", want: "another table"},
		"the same table again":        {text: "k,v\na,1\nb,2\n\nk,v\nc,4\n", want: "[3 7]"},

		"a quoted semicolon":        {text: "k;v\nAcme;1\n\"Bo; Ltd\";2\nCy;4\n", want: "[3 7]"},
		"addresses":                 {text: "k;v\n" + strings.Repeat("\"8 Main St\nSpringfield, IL\nUSA\";26\n", 2), stat: "count", want: "[2]"},
		"addresses between tabs":    {text: "k\tv\n" + strings.Repeat("\"8 Main St\nSpringfield, IL\nUSA\"\t26\n", 2), stat: "count", want: "[2]"},
		"guarded cells and a guard": {text: "'=k,v\n'@ann,'-1\n'em,2\n", stat: `sum(v),count("=k" = '@ann'),count("=k" = '''em')`, want: "[1 1 1]"},
	} {
		if c.stat == "" {
			c.stat = "count,sum(v)"
		}
		file := filepath.Join(t.TempDir(), "table") // whose name says nothing
		must(os.WriteFile(file, []byte(c.text), 0o600))
		q := aggregate.Query{Stats: []string{c.stat}}
		p, err := entryPoints["Collect"](q, file, nil, reader.Options{SkipLast: c.skipLast})
		var got string
		if err != nil {
			got = err.Error()
		} else {
			result, err := merge.Finish(p, merge.Options{})
			must(err)
			got = show(result)
		}
		if !strings.Contains(got, c.want) {
			t.Errorf("%s: got %q, want %q", name, got, c.want)
		}
	}
}
