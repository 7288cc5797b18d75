package render

import (
	"path"
	"slices"
	"strings"
)

// maxFolders is how many folders a command line lists before it names their common folder instead.
const maxFolders = 5

// Command returns the command line that runs lockaudit with some arguments, for the [UserShell].
func Command(args ...string) string { return appendArgs("lockaudit", args) }

// CommandFor adds folders to a command line. Where they are many, it adds the nearest folder that holds them all.
func CommandFor(stem string, folders []string) string {
	if len(folders) > maxFolders {
		folders = []string{commonFolder(folders)}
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
	return appendArgs(stem, paths)
}

// CommandForPaths is [CommandForEach]. With asRoots, it passes each folder with --root, so that none is searched.
func CommandForPaths(stem string, folders []string, asRoots bool) string {
	if !asRoots {
		return CommandForEach(stem, folders)
	}
	var args []string
	for _, folder := range folders {
		args = append(args, "--root", folder)
	}
	return appendArgs(stem, args)
}

// appendArgs quotes each argument, and adds it to a command line.
func appendArgs(line string, args []string) string {
	words := []string{line}
	for _, arg := range args {
		words = append(words, ShellWord(arg))
	}
	return strings.Join(words, " ")
}

// commonFolder returns the nearest folder that contains all of some clean, relative paths.
func commonFolder(folders []string) string {
	above := folders[0]
	for _, folder := range folders {
		for !contains(above, folder) {
			above = path.Join(above, "..")
		}
	}
	return above
}

// contains reports whether folder is the same as above, or lies in it. Both may start with "..".
func contains(above, folder string) bool {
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
