package main

import (
	"os"
	"regexp"
	"strings"
	"testing"
)

// sbatch stands in for Slurm's, as it answers where there are several clusters. It
// runs each job at once, and refuses a dependency that is not a job's id.
const sbatch = `sbatch() {
	last=1
	for arg; do
		case $arg in
		--array=1-*) last=${arg#*-array=1-} ;;
		--dependency=*) [ "$arg" = --dependency=afterok:7 ] || exit 9 ;;
		esac
	done
	for i in $(seq $last); do SLURM_ARRAY_TASK_ID=$i sh -c "$arg" >&2 || exit; done
	[ "$1" != --parsable ] || echo '7;west'
}
`

func TestSchedulerExamples(t *testing.T) {
	need(t, "go", buildPrograms)
	page, err := os.ReadFile("../../docs/cluster.md")
	if err != nil {
		t.Fatal(err)
	}
	example := func(pattern string) string {
		return strings.ReplaceAll(string(regexp.MustCompile(pattern).FindSubmatch(page)[1]), "100", "3")
	}
	pod := strings.ReplaceAll(strings.Join(strings.Fields(example("(?s)args:\n *- (.*?)```")), " "), "/data/", "")
	for name, script := range map[string]string{
		"Kubernetes": "for index in 0 1 2; do JOB_COMPLETION_INDEX=$index sh -c '" + pod + "'; done; rowfold merge parts/*.rf > result.csv",
		"Slurm":      sbatch + example("```sh\n([^`]*sbatch[^`]*)```"),
	} {
		r := &rig{TB: t, dir: t.TempDir()}
		r.put("logs/a.log", []byte("status,ms\n"+strings.Repeat("200,1\n404,2\n", 500)))
		shell, err := launch(r.dir, []string{"PATH=" + home + ":" + os.Getenv("PATH")}, "sh", "-ec", script+"\ncat result.csv")
		r.must(err)
		if got := r.finish(shell); got.stdout != "status,count\n200,500\n404,500\n" {
			t.Errorf("%s: %v", name, got)
		}
	}
}
