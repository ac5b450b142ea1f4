package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net"
	"net/netip"
	"os"
	"path/filepath"
	"runtime"

	"meshplayground/internal/event"
	"meshplayground/internal/report"
	"meshplayground/internal/run"
	"meshplayground/web"
)

type serveCommand struct {
	Addr         string    `default:"127.0.0.1:8080" placeholder:"127.0.0.1:8080" help:"Address to listen on."`
	Data         string    `placeholder:"DIR" help:"Folder for shares. The default is mesh-playground in your user's data folder."`
	Host         []string  `placeholder:"NAME" help:"A public name of the server. May be repeated."`
	TrustedProxy []network `placeholder:"ADDR" help:"Address or network of a proxy whose X-Forwarded-For is believed. May be repeated."`
	PathPrefix   string    `placeholder:"/PATH" help:"Path that stands before every route."`
	AllowRemote  bool      `help:"Serve other machines even if runs cannot be confined. A flaw in clang then opens your files to them."`
	NATS         string    `name:"nats" env:"PLAYGROUND_NATS" placeholder:"URL" help:"An outside NATS, on which several servers share workers and shares. Commas separate its nodes."`
	WorkersOnly  bool      `help:"Leave the simulator's runs to workers too, and only compile here."`
	courseFlags
	logFlags
	Capacity web.Capacity `embed:"" group:"Limits of the server and each client"`
	Limits   run.Limits   `embed:"" group:"Limits of each run"`
}

func newServeCommand() serveCommand {
	return serveCommand{Capacity: web.DefaultCapacity(), Limits: run.ServerLimits}
}

// network is written as 10.0.0.0/8, or as one address.
type network struct{ prefix netip.Prefix }

func (n *network) UnmarshalText(text []byte) (err error) {
	if addr, err := netip.ParseAddr(string(text)); err == nil {
		n.prefix = netip.PrefixFrom(addr.Unmap(), addr.Unmap().BitLen())
		return nil
	}
	if n.prefix, err = netip.ParsePrefix(string(text)); err != nil {
		return fmt.Errorf("wants an IP address or a network such as 10.0.0.0/8, not %q", text)
	}
	return nil
}

func (c *serveCommand) Validate() error {
	if _, err := net.ResolveTCPAddr("tcp", c.Addr); err != nil {
		return fmt.Errorf("--addr wants HOST:PORT, such as 127.0.0.1:8080: %w", err)
	}
	return nil
}

func (c *serveCommand) execute(ctx context.Context) event.Status {
	opts := web.Options{
		Addr: c.Addr, AllowRemote: c.AllowRemote, Hosts: c.Host, PathPrefix: c.PathPrefix, Tutorials: c.Tutorials,
		Data: c.Data, NATS: c.NATS, WorkerToken: secret(tokenVariable), GPUKey: secret(keyVariable), WorkersOnly: c.WorkersOnly,
		Limits: c.Limits, Capacity: c.Capacity, Log: c.logger(),
		Listening: func(url string) { fmt.Fprintf(os.Stderr, "Mesh Playground is at %s (Ctrl-C stops it)\n", url) },
	}
	if c.NATS == "" {
		opts.Data = cmp.Or(c.Data, defaultData())
	}
	for _, proxy := range c.TrustedProxy {
		opts.TrustedProxies = append(opts.TrustedProxies, proxy.prefix)
	}
	err := web.Serve(ctx, opts)
	if err == nil {
		return event.Passed
	}
	finding, ok := errors.AsType[*event.Finding](err)
	if !ok {
		finding = event.Machinef("%v", err)
	}
	return refuse(report.StandardScreen(), finding)
}

// defaultData is empty for a user who has no home.
func defaultData() string {
	const name = "mesh-playground"
	if dir := os.Getenv("XDG_DATA_HOME"); filepath.IsAbs(dir) {
		return filepath.Join(dir, name)
	}
	home, err := os.UserHomeDir()
	switch {
	case err != nil:
		return ""
	case runtime.GOOS == "darwin":
		return filepath.Join(home, "Library", "Application Support", name)
	}
	return filepath.Join(home, ".local", "share", name)
}
