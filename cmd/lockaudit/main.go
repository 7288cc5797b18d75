// Command lockaudit audits the lock files and version selections of Terraform and OpenTofu.
package main

import (
	"context"
	"os"

	"github.com/lockaudit/lockaudit/internal/cli"
)

func main() {
	paceCollector()
	os.Exit(int(cli.Run(context.Background(), os.Args[1:], os.Stdout, os.Stderr)))
}
