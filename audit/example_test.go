package audit_test

import (
	"context"
	"fmt"
	"log"

	"github.com/lockaudit/lockaudit/audit"
	"github.com/lockaudit/lockaudit/report"
)

func ExampleRun() {
	result, err := audit.Run(context.Background(), audit.Options{Dir: "../testdata/example", EngineVersion: "1.9.8"})
	if err != nil {
		log.Fatal(err)
	}
	for _, root := range result.Roots {
		fmt.Println(root.Path, root.Verdict)
	}
	for _, f := range result.Findings {
		if f.Severity == report.Error {
			fmt.Printf("%s\n  %s\n", f.Location, f.Message)
		}
	}
	// Output:
	// envs/dev fail
	// envs/prod fail
	// envs/staging pass
	// envs/tools unusable
	// modules/legacy/versions.tf:5
	//   no version of hashicorp/aws satisfies both
	// modules/dns/versions.tf:9
	//   hashicorp/random is locked at 3.5.1, which >= 3.6 excludes
	// envs/tools/.terraform.lock.hcl:7
	//   hashicorp/aws 5.31.0 has 1 h1: hash, and needs one for each of darwin_arm64, linux_amd64
}
