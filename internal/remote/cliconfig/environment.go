package cliconfig

import (
	"os"
	"path/filepath"
	"slices"

	"github.com/lockaudit/lockaudit/internal/plumbing/lazyregexp"
	"github.com/lockaudit/lockaudit/internal/plumbing/process"
	"github.com/lockaudit/lockaudit/internal/remote/git"
)

// droppedVariables matches the environment variables that would change what the engine does, or make it write outside
// a scratch folder.
var droppedVariables = lazyregexp.New(
	`^(TF_CLI_ARGS\w*|TF_DATA_DIR|TF_LOG\w*|TF_TEMP_LOG_PATH|TF_PLUGIN_CACHE_\w+|PWD)=`)

// fileVariables name files that the engine reads. It runs in another folder, so it gets them as absolute paths.
var fileVariables = []string{
	"SSL_CERT_FILE", "NETRC", "GOOGLE_APPLICATION_CREDENTIALS",
	"AWS_CONFIG_FILE", "AWS_SHARED_CREDENTIALS_FILE", "AWS_WEB_IDENTITY_TOKEN_FILE", "AWS_CA_BUNDLE",
}

// ScratchEnvironment returns this process's variables, changed for an engine that is to write only to a scratch folder.
// Of two entries for one variable, the last counts.
func ScratchEnvironment(dir string) []string {
	env := slices.Concat(slices.DeleteFunc(git.Environ(), droppedVariables.MatchString), process.NoUpdates)
	for _, name := range slices.Concat(fileVariables, configVariables[:]) {
		if file, err := filepath.Abs(os.Getenv(name)); err == nil && os.Getenv(name) != "" {
			env = append(env, name+"="+file)
		}
	}
	// Temporary files go there, so that those of an interrupted engine are removed too. Windows reads TMP.
	return append(env, "TF_IN_AUTOMATION=1", "TMPDIR="+dir, "TMP="+dir)
}
