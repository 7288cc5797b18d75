// Package cmdline spells the command lines of lockaudit that remedies and the next step name.
package render

import (
	"path"
	"slices"
	"strings"
)

// mostPaths is how many folders a command line lists before it names the folder that holds them.
const mostPaths = 5

// Command returns the command line that runs lockaudit with some arguments, for a POSIX shell.
func Command(args ...string) string { return extend("lockaudit", args) }

// IsOurs reports whether a command line runs lockaudit.
func IsOurs(line string) bool { return strings.HasPrefix(line, "lockaudit ") }

// CommandFor adds folders to a command line. Where they are many, it adds the nearest folder that holds them all.
func CommandFor(stem string, folders []string) string {
	if len(folders) > mostPaths {
		folders = []string{holder(folders)}
	}
	return CommandForEach(stem, folders)
}

// CommandForEach adds every one of the folders to a command line.
func CommandForEach(stem string, folders []string) string {
	if slices.Equal(folders, []string{"."}) {
		return stem
	}
	paths := slices.Clone(folders)
	for i, folder := range paths {
		if strings.HasPrefix(folder, "-") {
			paths[i] = "./" + folder
		}
	}
	return extend(stem, paths)
}

// CommandForPaths is [ForEach], or else with asRoots adds each of the folders with --root.
func CommandForPaths(stem string, folders []string, asRoots bool) string {
	if !asRoots {
		return CommandForEach(stem, folders)
	}
	var args []string
	for _, folder := range folders {
		args = append(args, "--root", folder)
	}
	return extend(stem, args)
}

func extend(line string, args []string) string {
	words := []string{line}
	for _, arg := range args {
		words = append(words, ShellWord(arg))
	}
	return strings.Join(words, " ")
}

// holder returns the nearest folder that holds all of some clean, relative paths.
func holder(folders []string) string {
	above := folders[0]
	for _, folder := range folders {
		for !holds(above, folder) {
			above = path.Join(above, "..")
		}
	}
	return above
}

func holds(above, folder string) bool {
	const up = "../"
	above, folder = above+"/", folder+"/"
	if above == "./" {
		above = ""
	}
	// It is the working directory or lies above it, so it holds whatever climbs no higher.
	if strings.ReplaceAll(above, up, "") == "" {
		return !strings.HasPrefix(folder, above+up)
	}
	return strings.HasPrefix(folder, above)
}
