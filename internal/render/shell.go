package render

import (
	"runtime"
	"strings"
	"unicode"
)

// Shell is a way to quote the words of a command line.
type Shell int

// The shells.
const (
	POSIX   Shell = iota
	Windows       // cmd.exe and PowerShell alike, since nothing tells which of them a command is pasted into
)

// UserShell is the shell that commands are written for. Only tests change it, so as to expect one text on every system.
var UserShell = map[string]Shell{"windows": Windows}[runtime.GOOS]

// ShellWord quotes s as one word for the [UserShell].
func ShellWord(s string) string { return UserShell.Word(s) }

// ShellFlag returns an engine's argument -NAME=VALUE for the [UserShell].
func ShellFlag(flag, value string) string { return UserShell.Flag(flag, value) }

// Word quotes s as one word.
func (sh Shell) Word(s string) string {
	if sh == Windows {
		return windowsWord(s, strings.HasPrefix(s, "-"))
	}
	switch {
	case Line(s) != s:
		return "$'" + Line(strings.NewReplacer(`\`, `\\`, `'`, `\'`).Replace(s)) + "'"
	case !isPlain(s, "_-./,+@%"):
		return "'" + strings.ReplaceAll(s, "'", `'\''`) + "'"
	}
	return s
}

// Flag returns the argument -NAME=VALUE, given -NAME and the value.
func (sh Shell) Flag(flag, value string) string {
	if sh == Windows {
		return flag + "=" + windowsWord(value, true)
	}
	return flag + "=" + sh.Word(value)
}

// isPlain reports whether s is a word of letters, digits and some other characters.
func isPlain(s, others string) bool {
	return s != "" && !strings.ContainsFunc(s, func(r rune) bool {
		return !unicode.IsLetter(r) && !unicode.IsDigit(r) && !strings.ContainsRune(others, r)
	})
}

// windowsWord quotes a word for cmd.exe and PowerShell. The latter would split a flag at a dot that is not in quotes.
//
// The two have no common way to write what PowerShell reads inside double quotes. Such a word is written for
// PowerShell, and so that it starts nothing in cmd.exe.
func windowsWord(s string, inFlag bool) string {
	s = Line(s)
	switch {
	case isPlain(s, "_-./+@") && s[0] != '@' && (!inFlag || !strings.Contains(s, ".")):
		return s
	case strings.ContainsAny(s, "$`\"“”„"):
		return "'" + singleQuoted.Replace(s) + "'"
	}
	// A backslash before the closing quote would escape it.
	return `"` + s + s[len(strings.TrimRight(s, `\`)):] + `"`
}

// singleQuoted doubles what PowerShell takes for a single quote. It spells out what cmd.exe, to which that is no quote,
// would act on.
var singleQuoted = strings.NewReplacer(
	"'", "''", "‘", "‘‘", "’", "’’", "‚", "‚‚", "‛", "‛‛",
	"&", `\x26`, "|", `\x7c`, "<", `\x3c`, ">", `\x3e`, `"`, `\x22`,
)
