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
	const census = "year,sex,v\n2025,M,5171\n2025,F,5330\n2025,Total,10501\n2026,M,6111\n2026,F,6431\n2026,Total,12542\n"
	const charges = "2026-03-02,Coffee,debit,4.50\n2026-03-09,Groceries,debit,82.13\n2026-03-15,Fuel,debit,45.20\n"
	const compact = "k,v\nEast,137\nApples,100\nPears,37\nWest,251\nApples,200\nPears,51\nGrand Total,388\n"
	const invoice = "k,v\nChair,120.50\nDesk,340.00\nLamp,45.90\nNet amount,506.40\nVAT 20%,101.28\n"
	const scores = "k,v\na,10\nb,20\nc,60\nd,13\n"
	for name, c := range map[string]struct {
		text, want string // want is rows in brackets, or part of an error
		stat       string // by default count,sum(v)
		where      string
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

		"a rollup with blanks":          {text: "r,k,v\nE,a,10\nE,b,25\nE,,35\nW,a,1\nW,b,3\nW,,4\n,,39\n", want: ":8: this last row has no label"},
		"a rollup from the top":         {text: "r,k,v\n,,39\nE,,35\nE,a,10\nE,b,25\nW,,4\nW,a,1\nW,b,3\n", want: ":2: this row has no label"},
		"a rollup in no order":          {text: "r,k,v\nE,,35\n,,39\nE,a,10\nE,b,25\nW,,4\nW,a,1\nW,b,3\n", want: ":3: this row has no label"},
		"a rollup just above its end":   {text: "r,k,v\nE,a,10\nE,b,25\nW,a,1\nW,b,3\n,,39\nE,,35\nW,,4\n", want: ":6: this row has no label"},
		"a rollup less its last row":    {text: "r,k,v\nE,a,10\nE,b,25\nE,,35\nW,a,1\nW,b,3\nW,,4\n,,39\n", skipLast: new(1), want: "subtotals"},
		"a sum and an average":          {text: "k,v\na,10\nb,25\nc,7\n,42\n,14\n", want: "--skip-last 2"},
		"a sum and a signature":         {text: "k,v\na,10\nb,25\nc,7\n,42\nPrinted by Ann,\n", want: "--skip-last 2"},
		"both left out":                 {text: "k,v\na,10\nb,25\nc,7\n,42\n,14\n", skipLast: new(2), want: "[3 42]"},
		"All at the top":                {text: "k,v\nAll,42\na,10\nb,25\nc,7\n", want: ":2: this row is labelled"},
		"a bare sum at the top":         {text: "k,v\n,42\na,10\nb,25\nc,7\n", want: ":2: this row has no label"},
		"a sum at the top of many":      {text: "k,v\nWorld,20000\n" + many("ann,1\n"), want: `"World"`},
		"a sum under any label":         {text: "k,v\na,10\nb,25\nc,7\n3 items,42\n", want: `"3 items"`},
		"the same above an average":     {text: "k,v\na,10\nb,25\nc,7\nSuma,42\nMedia,14\n", want: "--skip-last 2"},
		"the same at the top":           {text: "k,v\nWorld,42\na,10\nb,25\nc,7\n", want: `"World"`},
		"a ranking by chance":           {text: "k,v\nChrome,42\nSafari,25\nEdge,10\nOpera,7\n", want: "[4 84]"},
		"a count less its last row":     {text: "k,v\nAl,1\nBea,2\nCy,3\nDee,4\nEd,5\nFay,6\nGus,7\nHal,8\nIda,9\nJo,10\nKim,11\nLu,12\nMo,13\nNed,14\nOtto,15\n", skipLast: new(1), want: "[14 105]"},
		"a balance":                     {text: "k,v\nfee,-30\ntip,7\npay,100\nClosing balance,77\n", want: `"Closing balance"`},
		"sums in two columns":           {text: "k,v,w\na,11,7\nb,25,12\nYTD,36,19\n", want: `"YTD"`},
		"round numbers by chance":       {text: "k,v\nAnn,10\nBo,20\nCyril,30\nDee,60\n", want: "[4 120]"},
		"two numbers by chance":         {text: "k,v\nAnn,13\nBo,29\nCyril,42\n", want: "[3 84]"},
		"a key like the rest by chance": {text: "k,v\na,10\nb,25\nc,7\nd,42\n", want: "[4 84]"},
		"subtotals in German":           {text: "r;k;v\nE;a;10\nE;b;25\nE Ergebnis;;35\nW;a;1\nW;b;3\nW Ergebnis;;4\nGesamtergebnis;;39\n", skipLast: new(1), want: "subtotals"},
		"a compact pivot":               {text: "Row Labels,v\nEast,35\na,10\nb,25\nWest,4\nc,1\nd,3\nGrand Total,39\n", skipLast: new(1), want: "subtotals"},
		"a total past the head":         {text: "k,v\n" + many("ann,1\n") + "Total,20000\n" + many("bo,1\n"), want: ":20002: this row is labelled"},
		"that total counted":            {text: "k,v\n" + many("ann,1\n") + "Total,20000\n" + many("bo,1\n"), skipLast: new(0), want: "[40001 60000]"},
		"a firm past the head":          {text: "k,v\n" + many("ann,1\n") + "Total,20\n" + many("bo,1\n"), want: "[40001 40020]"},
		"a second table past the head":  {text: "k,v\n" + many("ann,1\n") + "\nregion,count\nx,5\n", stat: "count", want: ":20002: \"region,count\" follows"},
		"a count of rows":               {text: "v\n10\n25\n(2 rows)\n", stat: "count(v)", want: "--skip-last 1"},

		"a subtotal past the head":      {text: "k,v\n" + many("ann,1\n") + "East,1\nEast,2\nEast Total,3\n" + many("bo,1\n"), want: ":20004: this row is labelled"},
		"a subtotal of one row":         {text: "k,v\n" + many("ann,1\n") + "East,7\nEast Total,7\n" + many("bo,1\n"), want: ":20003: this row is labelled"},
		"a subtotal of unlike rows":     {text: "k,v\n" + many("ann,1\n") + "a,10.5\nb,-3\nc,7.25\nSUBTOTAL,14.75\n" + many("bo,1\n"), want: ":20005: this row is labelled"},
		"a subtotal above its rows":     {text: "k,v\n" + many("ann,1\n") + "Total East,3\nEast,1\nEast,2\n" + many("bo,1\n"), want: ":20002: this row is labelled"},
		"a bare subtotal past the head": {text: "k,v\n" + many("ann,1\n") + ",20000\n" + many("bo,1\n"), want: ":20002: this row has no label"},
		"a subtotal with half a label":  {text: "r,k,v\n" + many("N,a,1\n") + "E,a,10\nE,b,25\nE,c,7\nE,,42\n" + many("W,b,1\n"), want: ":20005: this row has no label"},
		"a series of small subtotals":   {text: "k,v\n" + strings.Repeat("a,1\nb,2\n,3\nc,4\nd,5\n,9\n", 3) + many("bo,1\n"), want: ":4: this row has no label"},
		"a subtotal in pairs":           {text: many("ann;1.0\n") + "ann Total;20000.0\n" + many("bo;1.0\n"), stat: "count", want: ":20001: this row is labelled"},
		"a total among sorted keys":     {text: "k,v\n" + many("ann,1\n") + "Total,60000\n" + many("zoe,2\n"), want: ":20002: this row is labelled"},
		"a late missing key":            {text: "k,v\n" + many("ann,1\n") + ",3\n" + many("bo,1\n"), want: "[40001 40003]"},
		"a firm that is once a sum":     {text: "k,v\na,1\nb,2\nTotal,3\n" + strings.Repeat("a,5\nTotal,2\nb,4\n", 9), want: "[30 105]"},
		"a late shop":                   {text: "k,v\n" + many("ann,1\n") + "Total Wine & More,3\n" + many("bo,1\n"), want: "[40001 40003]"},
		"a sum of rounded tenths":       {text: "k,v\na,1.3\nb,2.3\n,3.7\n", want: ":4: this last row has no label"},
		"a sum of rounded units":        {text: "k,v\na,120\nb,233\nc,48\n,400\n", want: ":5: this last row has no label"},
		"a sum with fewer places":       {text: "k,v\na,1.25\nb,2.31\n,3.6\n", want: ":4: this last row has no label"},
		"more than rounding explains":   {text: "k,v\na,1.3\nb,2.3\n,3.8\n", want: "[3 7.4]"},
		"an average with no label":      {text: "k,v\na,10\nb,25\nc,8\n,14.33\n", want: ":5: this last row has no label, and holds the average"},
		"an average of each group":      {text: "k,v\na,10\nb,20\n,15\nc,1\nd,7\n,4\n", want: "average of others: other rows seem to be subtotals"},
		"a missing key like the rest":   {text: "k,v\na,5\nb,5\n,5\n", want: "[3 15]"},
		"a sum of durations":            {text: "k,v\nA,1h\nB,2h30m\nC,15m\n,3h45m\n", stat: "sum(ms(v))", want: ":5: this last row has no label"},
		"totals that name their scope":  {text: "k,v\nA,10\nB,25\nTotal: Account,99\nTotal: Search,35\n", skipLast: new(1), want: `"Total: Account"`},
		"a row of missing values":       {text: "k,v\na,1\n\"\",\n,\n\"\",\"\"\nb,2\n", want: "[3 3]"},
		"a word below a header":         {text: "k,v\nAlice,pending\nBob,25\nCy,7\n", stat: "count", want: "give --header if the first is"},
		"words alone":                   {text: "Alice,pending\nBob,done\nCy,pending\n", stat: "count", want: "give --header or --no-header"},
		"the rule of psql":              {text: " k | v\n---+----\n a | 10\n b | 20\n", want: ":2: is a line of dashes"},

		"totals that a filter drops":            {text: census, where: "sex != 'Total'", want: "[4 23043]"},
		"totals that a filter picks":            {text: census, where: "sex = 'Total' and year > 2000", want: "[2 23043]"},
		"parts that a filter picks":             {text: census, where: "sex in ('M','F')", want: "[4 23043]"},
		"a filter that misses the label":        {text: census, where: "sex != 'total'", want: `"Total"`},
		"a filter on another column":            {text: census, where: "year = '2025'", want: `"Total"`},
		"a filter that lets some by":            {text: census, where: "sex != 'Total' or year = 2025", want: `"Total"`},
		"a filter that leaves subtotals":        {text: "k,v\nEast,1\nEast,2\nEast Total,3\nWest,4\nWest Total,4\nTotal,7\n", where: "k not in ('Total')", want: `t Total"`},
		"a filter on one of two labels":         {text: "a,b,v\nx,p,1\nx,q,2\nx,Total,3\nTotal,p,1\nTotal,q,2\nTotal,Total,3\n", where: "a != 'Total'", want: `"Total"`},
		"a pattern that drops totals":           {text: census, where: "sex !~ 'Total'", want: "[4 23043]"},
		"a function that drops a total":         {text: scores + "Total,103\n", where: "lower(k) != 'total'", want: "[4 103]"},
		"a filter that keeps both":              {text: census, where: "sex in ('M','Total')", want: `"Total"`},
		"a filter that leaves a pivot's groups": {text: compact, where: "k != 'Grand Total'", want: "subtotals"},
		"a filter that drops them too":          {text: compact, where: "k not in ('Grand Total','East','West')", want: "[4 388]"},
		"a filter that picks one part":          {text: compact, where: "k = 'Pears'", want: "[2 88]"},
		"a filter that leaves a net amount":     {text: invoice + "Total,607.68\n", where: "k != 'Total'", want: `"Net amount"`},
		"a filter that leaves an amount due":    {text: invoice + "Due,607.68\n", where: "k != 'Net amount'", want: `"Due"`},
		"a filter that leaves the items":        {text: invoice + "Due,607.68\n", where: "k !~ 'Net|VAT|Due'", want: "[3 506.4]"},
		"a filter that leaves a statistic":      {text: scores + "\nMean,25.75\nSD,23.2\n", where: "k != 'Mean'", want: `"SD"`},
		"a part among labelled subtotals":       {text: "a,k,v\nN,pens,120\nN,ink,233\nN,Total,353\nS,pens,411\nS,ink,97\nS,Total,508\nTotal,,861\n", where: "k = 'pens'", want: "[2 531]"},
		"a filter on blank labels":              {text: "k,v\na,1\nb,2\nc,4\n,7\n", where: "k is not null", want: "[3 7]"},

		"a payment of the charges":     {text: "date,k,type,v\n" + charges + "2026-03-28,Payment,credit,131.83\n", want: "[4 263.66]"},
		"a payment at the top":         {text: "date,k,type,v\n2026-03-28,Payment,credit,131.83\n" + charges, want: "[4 263.66]"},
		"a payment with no type":       {text: "date,k,type,v\n" + charges + "2026-03-15,Payment,,131.83\n", want: "[4 263.66]"},
		"a parent span":                {text: "id,parent,k,v\na1f3,,request,1207\nb2c4,a1f3,auth,71\nc9d0,a1f3,db,803\nd7e1,a1f3,render,333\n", want: "[4 2414]"},
		"a sum on the day of its rows": {text: "k,day,v\nWorld,2026-03-01,42\na,2026-03-01,10\nb,2026-03-01,25\nc,2026-03-01,7\n", want: `"World"`},
		"a total with a date":          {text: "date,k,type,v\n" + charges + "2026-03-31,Total,,131.83\n", want: `"Total"`},

		"a total above the top few":  {text: "k,v\nTotal,5000\na,2500\nb,1620\nc,80\n", want: `:2: this row is labelled "Total"`},
		"a total among the top few":  {text: "k,v\na,2500\nTotal,5000\nb,1620\nc,80\nd,7\ne,3\n", want: `:3: this row is labelled "Total"`},
		"totals above all the parts": {text: "year,k,v\n1,Total,105\n2,Total,125\n1,M,51\n2,M,61\n1,F,54\n2,F,64\n", want: "such rows hold as much"},
		"totals below all the parts": {text: "year,k,v\n1,M,51\n2,M,61\n1,F,54\n2,F,64\n1,Total,105\n2,Total,125\n", want: "such rows hold as much"},
		"many totals between parts":  {text: "k,v\n" + many("M,51\n") + many("Total,105\n") + many("F,54\n"), want: "such rows hold as much"},
		"a firm at the top":          {text: "k,v\nTotal,20\nShell,38\nBP,16\nTotal,21\nShell,35\nBP,18\n", want: "[6 148]"},

		"a footer of statistics":  {text: scores + "\nMean,25.75\nSD,23.2\n", want: "--skip-last 2"},
		"that footer left out":    {text: scores + "\nMean,25.75\nSD,23.2\n", skipLast: new(2), want: "[4 103]"},
		"a footer with no gap":    {text: scores + "Min,10\nMax,60\nStd. Dev.,23.2\n", want: "--skip-last 3"},
		"one statistic":           {text: scores + "Max,60\n", want: "--skip-last 1"},
		"a count":                 {text: scores + "Count,4\n", want: "--skip-last 1"},
		"a median":                {text: scores + "Median,16.5\n", want: "--skip-last 1"},
		"someone called Max":      {text: scores + "Max,61\n", want: "[5 164]"},
		"South Dakota":            {text: "k,v\nRI,1\nSC,5\nSD,2\n", want: "[3 8]"},
		"nothing but statistics":  {text: "k,v\nmin,1\nmax,5\n", want: "[2 6]"},
		"statistics of each year": {text: "year,k,v\n1,p9,4\n1,min,1\n1,max,5\n2,p9,6\n2,min,2\n2,max,7\n", want: "[6 25]"},

		"months for names":            {text: "store,202601,202602\nFR,150,210\nDE,190,230\n", stat: "sum($2)", want: "--header or --no-header"},
		"statuses for names":          {text: "method,200,404\nGET,9091,202\nHEAD,33,8\n", stat: "count", want: "--header or --no-header"},
		"a column from pandas":        {text: ",0\nann,5\nbob,7\n", stat: "count", want: "--header or --no-header"},
		"a first row that rises":      {text: "ann,1,2,4\nbob,9,5,1\ncy,4,4,2\n", stat: "sum($2)", want: "[14]"},
		"quarters for names":          {text: "k,1,2,3,4\nEast,,,,1\nNorth,1,1,,\nSouth,2,,1,\n", stat: "count", want: "--header or --no-header"},
		"sizes for names":             {text: "size,36,38,40\nred,12,45,31\nblue,22,17,50\n", stat: "count", want: "--header or --no-header"},
		"no and yes for names":        {text: "Sex,0,1\nfemale,81,233\nmale,468,109\n", stat: "count", want: "--header or --no-header"},
		"floats from pandas":          {text: "0,1\n0.5,1.5\n2.0,3.0\n", stat: "count", want: "--header or --no-header"},
		"pairs from pandas":           {text: "0;1\n0.5;1.5\n2.0;3.0\n", stat: "count", want: "--header or --no-header"},
		"a series from pandas":        {text: "0\n0.5\n2.0\n", stat: "count", want: "--header or --no-header"},
		"integers from pandas":        {text: "0,1\n345,123\n456,222\n", stat: "count", want: "--header or --no-header"},
		"tuples from pandas":          {text: "0,1\nann,5\nbob,3\n", stat: "count", want: "--header or --no-header"},
		"labelled floats from pandas": {text: "0,1,label\n0.5,1.5,cat\n2.0,3.0,dog\n", stat: "count", want: "--header or --no-header"},
		"pandas' columns by name":     {text: "0,1\n0.5,1.5\n2.0,3.0\n", stat: `count,sum("1")`, want: "[2 4.5]"},
		"squares":                     {text: "0,1\n1,4\n2,9\n", stat: "count", want: "[3]"},
		"a curve from the origin":     {text: "0,0\n0.5,0.25\n1.5,2.25\n", stat: "count", want: "[3]"},
		"tens":                        {text: "0\n10\n20\n30\n", stat: "count", want: "[4]"},
		"dry days":                    {text: "0\n0.5\n0\n2.5\n", stat: "count", want: "[4]"},
		"an array from pandas":        {text: ",0\n0,0.548\n1,0.544\n2,0.437\n", stat: "count", want: "--header or --no-header"},
		"a matrix from pandas":        {text: ",0,1,2\n0,5,3,8\n1,2,2,7\n", stat: "count", want: "--header or --no-header"},
		"one row from pandas":         {text: ",0,1,2\n0,5,3,8\n", stat: "count", want: "--header or --no-header"},
		"rows that all rise evenly":   {text: "a,1,2,3\nb,4,5,6\n", stat: "sum($2)", want: "[5]"},
		"a first row of no and yes":   {text: "ann,0,1\nbob,1,1\ncy,1,0\n", stat: "sum($2)", want: "[2]"},

		"a group of NULLs near the mean": {text: "k,v\nEve,16\nCy,26\nSue,5\nJo,6\nNed,18\nGus,28\n,17\n", want: "[7 116]"},
		"an invoice":                     {text: invoice + "Amount due,607.68\n", want: "--skip-last 3"},
		"an invoice with a discount":     {text: "k,v\nChair,120.50\nDesk,340.25\nDiscount,-20\nNet,440.75\nVAT,88.15\nDue,528.90\n", want: "--skip-last 3"},
		"a German invoice":               {text: "k;v\nStuhl;120,50\nTisch;340,00\nGesamt;460,50\nVersand;9,50\nMwSt;89,30\nBrutto;559,30\n", want: "--skip-last 4"},

		"a list beside three decimals":    {text: "k,v,p\na,1.250,\"12,15\"\nb,2.125,7\n", want: "[2 3.375]"},
		"a late quoted comma":             {text: "k,v,p\n" + many("a,1.250,x\n") + "b,900,\"2,50\"\n", want: "--decimal-comma"},
		"a comma far from the thousands":  {text: "k,v,p\n" + many("a,9,x\n") + "b,9,\"2,50\"\n" + many("a,9,x\n") + "b,1.250,x\n", want: "--decimal-comma"},
		"late commas that are no marks":   {text: "k,v,p\n" + many("a,1.250,x\n") + "b,900,\"1,250.5\"\nb,1,\"Bo, Ltd\"\n", want: "[20002 25901]"},
		"a count of lines":                {text: "      5 /a\n     12 /b c\n", stat: `sum(extract(_line,'\S+'))`, want: "[17]"},
		"only thousands beside a comma":   {text: "k,v,p\na,1.250,\"2,50\"\nb,2.900,\"3,10\"\n", want: "--decimal-comma"},
		"thousands beside a quoted comma": {text: "k,v,p\na,1.250,\"2,50\"\nb,900,\"3,75\"\n", want: "--decimal-comma"},
		"thousands in one column":         {text: "v\n1.250\n900\n", want: "--decimal-comma"},
		"a shift into an unnamed column":  {text: "k,v,note,\na,1,250,x\nb,900,,\nc,5,x,\n", want: ":2: has 4 cells"},
		"remarks in an unnamed column":    {text: "k,v,\na,1,check\nb,900,\nc,5,\n", want: "[3 906]"},

		"a first value that is a word": {text: "k,v\na,pending\nb,25\nc,7\nd,9\n", stat: "count", want: "[4]"},
		"the same beside names":        {text: "k,v\nAlice,TBD\nBob,25\nCy,7\n", stat: "distinct(k)", want: "[3]"},
		"the same in two columns":      {text: "k,v,w\nAlice,absent,sick\nAlice,25,1\nCy,7,2\n", stat: "count(k)", want: "[3]"},
		"a postcode with letters":      {text: "v\nSW1A 1AA\n10115\n75001\n", stat: "distinct(v)", want: "[3]"},
		"units in brackets":            {text: "v\n[kg]\n1\n2\n", stat: "distinct(v)", want: ":2: has text where"},

		"units":                  {text: "k,v,w\nname,kg,m/s\na,1.5,2\n", stat: "distinct(k)", want: ":2: has text where"},
		"a survey's choices":     {text: "id,at,likes,note\n,,Tea,Open\n101,2026-03-01,Tea,ok\n102,2026-03-02,,\n", stat: "distinct(likes)", want: ":2: has text where"},
		"a root with no parent":  {text: "parent,weight,name\n,,root\n1,3.5,a\n1,4.5,b\n2,1.25,c\n", stat: "count(name)", want: "4"},
		"dashes for units":       {text: "id,k,n\n-,,-\n101,a,7\n102,b,2\n", stat: "distinct(k)", want: ":2: has text where"},
		"units over pairs":       {text: "k;v\nname;kg\na;1.5\nb;2.5\n", stat: "distinct(k)", want: ":2: has text where"},
		"aligned units":          {text: "k      v\nname   kg\na      1.5\nb      2.5\n", stat: "distinct(k)", want: ":2: the line has text where"},
		"units over a typo":      {text: "k,v\nname,kg\na,1\nb,2\nc,3x\nd,4\n", stat: "distinct(k)", want: ":2: has text where"},
		"a Markdown rule":        {text: "| k | w |\n|---|---|\n| a | x |\n", stat: "distinct(k)", want: ":2: is a line of dashes"},
		"a column of some words": {text: "k,v\na,none\nb,1\nc,2\nd,none\ne,3\n", stat: "distinct(k)", want: "[5]"},

		"commands under tight names": {text: "USER PID RSS COMMAND\nroot   1  10 a b\nann    2  20 c\n", stat: "sum(RSS),count(COMMAND = 'a b')", want: "[30 1]"},

		"a second table":              {text: "k,v\na,1\nb,2\n\nPeople,\ncity,pop\nOslo,5\n", stat: "distinct(k)", want: ":4: \"city,pop\" follows"},
		"a second aligned table":      {text: "k    state\nweb  up\ndb   down\n\nkind  owner\nsvc   ann\n", stat: "distinct(k)", want: "another table"},
		"a late second aligned table": {text: "K    V\n" + many("web  1\n") + "KIND      PORT\nsvc       80\n", stat: "distinct(k)", want: "another table"},
		"the same table again":        {text: "k,v\na,1\nb,2\n\nk,v\nc,4\n", want: "[3 7]"},

		"a quoted semicolon":        {text: "k;v\nAcme;1\n\"Bo; Ltd\";2\nCy;4\n", want: "[3 7]"},
		"addresses":                 {text: "k;v\n" + strings.Repeat("\"8 Main St\nSpringfield, IL\nUSA\";26\n", 2), stat: "count", want: "[2]"},
		"addresses between tabs":    {text: "k\tv\n" + strings.Repeat("\"8 Main St\nSpringfield, IL\nUSA\"\t26\n", 2), stat: "count", want: "[2]"},
		"guarded dashes":            {text: "k,v\n'---,\n", stat: "count(k)", want: "[1]"},
		"guarded cells and a guard": {text: "'=k,v\n'@ann,'-1\n'em,2\n", stat: `sum(v),count("=k" = '@ann'),count("=k" = '''em')`, want: "[1 1 1]"},
	} {
		if c.stat == "" {
			c.stat = "count,sum(v)"
		}
		file := filepath.Join(t.TempDir(), "table") // whose name says nothing
		must(os.WriteFile(file, []byte(c.text), 0o600))
		q := aggregate.Query{Stats: []string{c.stat}, Where: c.where}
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
