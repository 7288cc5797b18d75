// Package render writes text, command lines, JSON and HTML so that nothing from a repository can act as more than text:
// in a terminal, a CI log, Markdown, a browser or a shell. Text that is escaped in this way is called inert.
package render
