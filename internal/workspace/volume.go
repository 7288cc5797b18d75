package workspace

import (
	"path/filepath"
	"strings"
)

// On Windows, the first element of a name is its volume, so that a data folder or the target of a link can lie on
// another drive than the repository. A drive is C:, and a share has a | for each backslash, which no file's name holds.

// VolumeOf returns the top folder of the volume that holds a name. It is "." on a system without volumes.
func VolumeOf(name string) string {
	first, _, _ := strings.Cut(name, "/")
	if volume := volumePath(first); volume != "" && filepath.VolumeName(volume) == volume {
		return first
	}
	return "."
}

// volumeElement turns a volume of the operating system into the first element of a name.
func volumeElement(volume string) string {
	if len(volume) == len("c:") {
		return strings.ToUpper(volume) // editors and shells differ in how they write a drive
	}
	return strings.ReplaceAll(filepath.ToSlash(volume), "/", "|")
}

// volumePath undoes [volumeElement].
func volumePath(element string) string { return strings.ReplaceAll(element, "|", `\`) }
