// Command rowfold-cluster runs a rowfold query across machines, on Temporal. It also
// makes rowfold's own requests to S3: see package remote.
package main

import (
	"cmp"
	"context"
	"fmt"
	"log/slog"
	"os"
	"time"

	"github.com/alecthomas/kong"
	"go.temporal.io/sdk/client"
	"go.temporal.io/sdk/contrib/envconfig"
	"go.temporal.io/sdk/log"

	"github.com/rowfold/rowfold/cmd/internal/cli"
	"github.com/rowfold/rowfold/cmd/internal/remote"
	"github.com/rowfold/rowfold/cmd/rowfold-cluster/internal/store"
	"github.com/rowfold/rowfold/worker"
)

func main() {
	worker.Main()
	remote.Main(cli.Version, store.Objects)
	os.Exit(program().Main(os.Args[1:]))
}

func program() cli.Program {
	return cli.Program{
		Name:     "rowfold-cluster",
		Commands: []cli.Command{topCommand, workerCommand, runCommand, attachCommand},
		Grace:    2 * shutdownTimeout,
	}
}

// shutdownTimeout is how long an interrupted client waits for the machines to stop.
const shutdownTimeout = 20 * time.Second

var topCommand = cli.Command{
	Summary: "Run a rowfold query across machines, on Temporal.",
	Examples: `
  rowfold-cluster worker --read /data --scratch /data/scratch
  rowfold-cluster run --scratch /data/scratch --by host --stat 'p99(ms)' /data/*.csv`,
	New: func() cli.Runner { return new(topFlags) },
}

type topFlags struct {
	cli.Console `kong:"-"`
	Version     kong.VersionFlag `help:"Print the version."`
}

func (*topFlags) Run(context.Context, *cli.Files) error {
	return cli.Usagef("name a command: worker, run or attach")
}

// TemporalFlags say where the server is. TLS and credentials come from
// Temporal's own environment variables and temporal.toml.
type TemporalFlags struct {
	Address   string `placeholder:"HOST:PORT" help:"Temporal's address. The default is from TEMPORAL_ADDRESS or temporal.toml, or else 127.0.0.1:7233."`
	Namespace string `placeholder:"NAME" help:"Temporal's namespace. The default is from TEMPORAL_NAMESPACE or temporal.toml, or else default."`
}

// QueueFlag says which machines work together.
type QueueFlag struct {
	Queue string `default:"rowfold" placeholder:"NAME" help:"Task queue that a set of workers shares (default ${default})."`
}

func (f *TemporalFlags) dial(ctx context.Context, logger *slog.Logger) (client.Client, error) {
	options, err := envconfig.LoadDefaultClientOptions()
	if err != nil {
		return nil, err
	}
	options.HostPort = cmp.Or(f.Address, options.HostPort, "127.0.0.1:7233")
	options.Namespace = cmp.Or(f.Namespace, options.Namespace)
	options.Logger = log.NewStructuredLogger(logger)
	c, err := client.DialContext(ctx, options)
	if err != nil {
		return nil, fmt.Errorf("cannot reach Temporal at %s: %w", options.HostPort, err)
	}
	return c, nil
}
