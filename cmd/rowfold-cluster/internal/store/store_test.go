package store

import (
	"errors"
	"os"
	"slices"
	"testing"

	"github.com/rowfold/rowfold/cmd/internal/remote"
	"github.com/rowfold/rowfold/cmd/rowfold-cluster/internal/s3test"
	"github.com/rowfold/rowfold/worker"
)

func TestMain(m *testing.M) {
	worker.Main()
	m.Run()
}

func TestRoots(t *testing.T) {
	s3test.UseEndpoint(t, "http://127.0.0.1:0") // nothing here should send a request
	dir := t.TempDir()
	err := errors.Join(os.Mkdir(dir+"/in", 0o777), os.Mkdir(dir+"/inner", 0o777),
		os.WriteFile(dir+"/in/a", []byte("a"), 0o666), os.WriteFile(dir+"/inner/b", []byte("b"), 0o666),
		os.Symlink(dir+"/in", dir+"/alias"), os.Symlink(dir+"/in/a", dir+"/in/near"), os.Symlink("../inner", dir+"/in/far"))
	roots, errRoots := Within(dir+"/alias", "s3://data/in")
	if err != nil || errRoots != nil {
		t.Fatal(err, errRoots)
	}
	for _, name := range []string{"/in/a", "/alias/a", "/in/near", "/inner/../in/a"} {
		if data, err := readAll(t, roots, dir+name); string(data) != "a" {
			t.Errorf("%s: %q, %v", name, data, err)
		}
	}
	for _, location := range []string{
		dir + "/inner/b", dir + "/in/../inner/b", dir + "/in/far/b", dir + "/in/far/new", dir + "/in/far/../b", dir + "/in/..", "in/a", "",
		"s3://other/in/a", "s3://data/inner/a", "s3://data/a", "s3://data/in/../a", "s3://data2/in/a", "s3://",
	} {
		s := roots.For(location)
		_, errOpen := s.Open(t.Context(), remote.Snapshot{Location: location}, 0)
		_, errRead := s.Read(t.Context(), location)
		for i, err := range []error{errOpen, errRead, s.Write(t.Context(), location, nil), s.RemoveDir(t.Context(), location)} {
			if !errors.Is(err, ErrOutside) {
				t.Errorf("%s, use %d: %v", location, i, err)
			}
		}
	}
}

func TestFilesOnBothSidesOfAnObjectAreFoundOnce(t *testing.T) {
	t.Chdir(t.TempDir())
	check(t, errors.Join(os.Mkdir("d", 0o777), os.WriteFile("d/a", nil, 0o666)))
	if got, err := ExpandDirectories([]string{"d", "s3://data/", "d/*"}); !slices.Equal(got, []string{"d/a", "s3://data/"}) {
		t.Errorf("got %q, %v", got, err)
	}
}
