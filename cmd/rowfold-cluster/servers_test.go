package main

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"log/slog"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/credentials"
	"github.com/aws/aws-sdk-go-v2/service/s3"
	"go.temporal.io/sdk/client"
	"go.temporal.io/sdk/log"
)

// The tests run the real commands against real servers, on loopback. Each server
// is started once, by the first test that needs it.

const testKey, testSecret = "rowfold-test", "rowfold-test-secret"

var (
	home    string // holds the programs and the servers' data
	servers []*process
)

func TestMain(m *testing.M) {
	var err error
	if home, err = os.MkdirTemp("", "rowfold-cluster"); err != nil {
		panic(err)
	}
	m.Run()
	for _, server := range servers {
		server.kill()
	}
	os.RemoveAll(home)
}

// A process leads its own group, so that killing it is like losing its machine.
type process struct {
	*exec.Cmd
	stdout, stderr transcript
	ended          chan struct{}
}

type transcript struct {
	mutex sync.Mutex
	text  bytes.Buffer
}

func (t *transcript) Write(p []byte) (int, error) {
	t.mutex.Lock()
	defer t.mutex.Unlock()
	return t.text.Write(p)
}

func (t *transcript) String() string {
	t.mutex.Lock()
	defer t.mutex.Unlock()
	return t.text.String()
}

// launch gives a program none of the user's settings or credentials.
func launch(dir string, env []string, program string, args ...string) (*process, error) {
	p := &process{Cmd: exec.Command(program, args...), ended: make(chan struct{})}
	p.Dir, p.Stdout, p.Stderr, p.SysProcAttr = dir, &p.stdout, &p.stderr, &syscall.SysProcAttr{Setpgid: true}
	p.Env = append([]string{
		"HOME=" + home, "AWS_EC2_METADATA_DISABLED=true", "AWS_ENDPOINT_URL=http://127.0.0.1:0", "AWS_REGION=us-east-1",
		"AWS_ACCESS_KEY_ID=" + testKey, "AWS_SECRET_ACCESS_KEY=" + testSecret,
	}, env...)
	if err := p.Start(); err != nil {
		return nil, err
	}
	go func() {
		_ = p.Wait() // the status is in ProcessState
		close(p.ended)
	}()
	return p, nil
}

func (p *process) kill() {
	select {
	case <-p.ended:
	default:
		_ = syscall.Kill(-p.Process.Pid, syscall.SIGKILL) // it may just have ended
		<-p.ended
	}
}

// poll returns nil as soon as try does, or else try's last error.
func poll(try func() error) error {
	for deadline := time.Now().Add(2 * time.Minute); ; time.Sleep(20 * time.Millisecond) {
		if err := try(); err == nil || time.Now().After(deadline) {
			return err
		}
	}
}

func freePorts(n int) (ports []string) {
	for range n {
		listener, err := net.Listen("tcp", "127.0.0.1:0")
		if err != nil {
			panic(err)
		}
		defer listener.Close()
		ports = append(ports, fmt.Sprint(listener.Addr().(*net.TCPAddr).Port))
	}
	return ports
}

func serve(ready func() error, program string, args ...string) error {
	server, err := launch(home, []string{"TEMPORAL_VERSION_CHECK_DISABLED=true"}, program, args...)
	if err != nil {
		return err
	}
	servers = append(servers, server)
	if err := poll(ready); err != nil {
		return fmt.Errorf("%w\n%s", err, &server.stderr)
	}
	return nil
}

func need[T any](t testing.TB, program string, start func() (T, error)) T {
	t.Helper()
	if _, err := exec.LookPath(program); err != nil {
		t.Skipf("%s is not on the PATH: docs/cluster.md says where to get it", program)
	}
	value, err := start()
	if err != nil {
		t.Fatal(err)
	}
	return value
}

var buildPrograms = sync.OnceValues(func() (string, error) {
	if text, err := exec.Command("go", "build", "-o", home, ".", "../rowfold").CombinedOutput(); err != nil {
		return "", fmt.Errorf("%w\n%s", err, text)
	}
	return home, nil
})

type temporalServer struct {
	client.Client
	address string
}

var startTemporal = sync.OnceValues(func() (s temporalServer, err error) {
	port := freePorts(1)[0]
	s.address = "127.0.0.1:" + port
	err = serve(func() (err error) {
		if s.Client, err = client.Dial(client.Options{HostPort: s.address, Logger: log.NewStructuredLogger(slog.New(slog.DiscardHandler))}); err == nil {
			_, err = s.DescribeTaskQueue(context.Background(), "ready", 0)
		}
		return err
	}, "temporal", "server", "start-dev", "--headless", "--ip", "127.0.0.1", "--port", port,
		"--dynamic-config-value", "frontend.enableServerVersionCheck=false")
	return s, err
})

var startS3 = sync.OnceValues(func() (*s3.Client, error) {
	settings := filepath.Join(home, "s3.json")
	identity := `{"identities": [{"name": "test", "actions": ["Admin"], "credentials": [{"accessKey": %q, "secretKey": %q}]}]}`
	if err := os.WriteFile(settings, fmt.Appendf(nil, identity, testKey, testSecret), 0o600); err != nil {
		return nil, err
	}
	args := strings.Fields("server -ip=127.0.0.1 -ip.bind=127.0.0.1 -master.telemetry=false -master.volumeSizeLimitMB=256 -volume.max=100 -volume.minFreeSpace=0 -s3 -s3.port.iceberg=0")
	args = append(args, "-dir="+home, "-s3.config="+settings, "-filer.localSocket="+home+"/filer.sock", "-s3.localSocket="+home+"/s3.sock")
	ports := freePorts(8)
	for i, part := range []string{"s3", "master", "volume", "filer"} {
		args = append(args, "-"+part+".port="+ports[2*i], "-"+part+".port.grpc="+ports[2*i+1])
	}
	c := s3.New(s3.Options{
		BaseEndpoint: new("http://127.0.0.1:" + ports[0]), UsePathStyle: true, Region: "us-east-1",
		Credentials: credentials.NewStaticCredentialsProvider(testKey, testSecret, ""), Retryer: aws.NopRetryer{},
	})
	return c, serve(func() error {
		ctx := context.Background()
		_, errBucket := c.CreateBucket(ctx, &s3.CreateBucketInput{Bucket: new("data")})
		if _, err := c.PutObject(ctx, &s3.PutObjectInput{Bucket: new("data"), Key: new("ready"), Body: strings.NewReader("ready")}); err != nil {
			return cmp.Or(errBucket, err)
		}
		return nil
	}, "weed", args...)
})
