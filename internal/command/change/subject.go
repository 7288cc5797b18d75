package change

import (
	"fmt"

	"github.com/lockaudit/lockaudit/internal/dependency"
	"github.com/lockaudit/lockaudit/internal/facts"
	"github.com/lockaudit/lockaudit/modules"
)

// Subject is what a line is about: a provider, a module call, the engine or the lock file. Two roots that read one file
// share a line only if they read it for the same subject.
type Subject string

// The subjects of required_version and of a lock file.
const (
	EngineSubject Subject = "the engine"
	LockSubject   Subject = "the lock"
)

// SubjectOf returns the subject of a constraint on a provider or on the engine. Both engines read the same
// required_version, so they share one subject.
func SubjectOf(d dependency.Dependency) Subject {
	if d.Kind == dependency.Engine {
		return EngineSubject
	}
	return Subject(d.Name)
}

// CallSubject returns the subject of a call's source and version.
func CallSubject(call *modules.Call) Subject { return Subject(call.Name) }

// SettingSubject returns the subject of a line that chooses the version of a root's engine. line is its number in the
// config file, or 0 for a version file.
func SettingSubject(r *facts.Root, line int) Subject {
	return Subject(fmt.Sprint(r.Engine.Name, ":", line))
}
