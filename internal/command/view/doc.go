// Package view builds and draws the results of the commands that only inform: affected, explain, list, rules, tree and
// why. The exported fields of each result are its JSON.
package view
