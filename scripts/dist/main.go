// Command dist builds the release archives and their checksums. One commit and
// one Go version always give the same bytes. Run it from the repository's root.
package main

import (
	"crypto/sha256"
	"flag"
	"fmt"
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"time"
)

var programs = []string{"rowfold", "rowfold-cluster"}

func main() {
	log.SetFlags(0)
	log.SetPrefix("dist: ")
	dir := flag.String("dir", "dist", "the `directory` to write to")
	version := flag.String("version", "", "what --version prints (default from git describe)")
	platforms := flag.String("platforms", "linux/amd64 linux/arm64 darwin/amd64 darwin/arm64", "a `list` of os/arch")
	flag.Parse()
	if err := run(*dir, *version, strings.Fields(*platforms)); err != nil {
		log.Fatal(err)
	}
}

func run(dir, version string, platforms []string) error {
	r, err := newRelease(version)
	if err != nil {
		return err
	}
	documents, err := r.documents()
	if err != nil {
		return err
	}
	if err := os.MkdirAll(dir, 0o755); err != nil {
		return err
	}
	var sums []byte
	for _, platform := range platforms {
		system, arch, _ := strings.Cut(platform, "/")
		binaries, err := r.binaries(system, arch)
		if err != nil {
			return err
		}
		folder := fmt.Sprintf("rowfold-%s-%s-%s", r.version, system, arch)
		packed, err := archive(folder, append(binaries, documents...), r.date)
		if err != nil {
			return err
		}
		name := folder + ".tar.gz"
		if err := os.WriteFile(filepath.Join(dir, name), packed, 0o644); err != nil {
			return err
		}
		sums = fmt.Appendf(sums, "%x  %s\n", sha256.Sum256(packed), name)
		fmt.Println(filepath.Join(dir, name))
	}
	return os.WriteFile(filepath.Join(dir, "SHA256SUMS"), sums, 0o644)
}

type release struct {
	version string
	date    time.Time // of the last commit
}

func newRelease(version string) (release, error) {
	if version == "" {
		described, err := output(nil, "git", "describe", "--tags", "--always", "--dirty")
		if err != nil {
			return release{}, err
		}
		version = strings.TrimSpace(string(described))
	}
	date, err := output(nil, "git", "log", "-1", "--format=format:%ct")
	if err != nil {
		return release{}, err
	}
	seconds, err := strconv.ParseInt(string(date), 10, 64)
	return release{version, time.Unix(seconds, 0)}, err
}

// goTool builds or runs a program, and lets nothing of this machine into it.
func (r release) goTool(system, arch, verb string, args ...string) ([]byte, error) {
	env := []string{"GOOS=" + system, "GOARCH=" + arch, "CGO_ENABLED=0", "GOAMD64=v1", "GOARM64=v8.0"}
	linker := "-ldflags=-s -w -X github.com/rowfold/rowfold/cmd/internal/cli.version=" + r.version
	return output(env, "go", append([]string{verb, "-trimpath", "-buildvcs=false", linker}, args...)...)
}

func (r release) binaries(system, arch string) (files []file, _ error) {
	scratch, err := os.MkdirTemp("", "rowfold-dist")
	if err != nil {
		return nil, err
	}
	defer os.RemoveAll(scratch)
	for _, program := range programs {
		path := filepath.Join(scratch, program)
		if _, err := r.goTool(system, arch, "build", "-o", path, "./cmd/"+program); err != nil {
			return nil, err
		}
		binary, err := os.ReadFile(path)
		if err != nil {
			return nil, err
		}
		files = append(files, file{"bin/" + program, 0o755, binary})
	}
	return files, nil
}

// documents returns what every archive holds. Its share folder is laid out as /usr/local's is.
func (r release) documents() (files []file, _ error) {
	tracked, err := output(nil, "git", "ls-files", "LICENSE", "README.md", "CHANGELOG.md", "docs")
	if err != nil {
		return nil, err
	}
	for name := range strings.FieldsSeq(string(tracked)) {
		text, err := os.ReadFile(name)
		if err != nil {
			return nil, err
		}
		files = append(files, file{name, 0o644, text})
	}
	for _, program := range programs {
		for _, printed := range []struct{ command, name string }{
			{"man", "share/man/man1/%s.1"},
			{"completion bash", "share/bash-completion/completions/%s"},
			{"completion zsh", "share/zsh/site-functions/_%s"},
			{"completion fish", "share/fish/vendor_completions.d/%s.fish"},
		} {
			text, err := r.goTool("", "", "run", strings.Fields("./cmd/"+program+" "+printed.command)...)
			if err != nil {
				return nil, err
			}
			files = append(files, file{fmt.Sprintf(printed.name, program), 0o644, text})
		}
	}
	return files, nil
}

func output(env []string, name string, args ...string) ([]byte, error) {
	command := exec.Command(name, args...)
	command.Env, command.Stderr = append(os.Environ(), env...), os.Stderr
	out, err := command.Output()
	if err != nil {
		return nil, fmt.Errorf("%s: %w", command, err)
	}
	return out, nil
}
