// Package filename is the one place that knows which names of files and folders count, and for what.
//
// Its functions take a bare name or a path with slashes, and look at no file.
package filename

import (
	"path"
	"strings"
)

// Kind is what an engine reads a file as.
type Kind int

// The kinds of file. An engine does not pick a file of the kind Other by its ending.
const (
	Other  Kind = iota
	Config      // the code of a module
	Test
	Values // of variables
	Mock   // the data of a test's mock_provider
)

// Name is what the name of a file says about it.
type Name struct {
	Stem string // the last element of the path, without the ending
	Kind Kind
	JSON bool
	Tofu bool // only OpenTofu reads it
}

// endings has no entry that ends in another.
var endings = []struct {
	text string
	name Name
}{
	{".tf", Name{Kind: Config}},
	{".tf.json", Name{Kind: Config, JSON: true}},
	{".tofu", Name{Kind: Config, Tofu: true}},
	{".tofu.json", Name{Kind: Config, Tofu: true, JSON: true}},
	{".tftest.hcl", Name{Kind: Test}},
	{".tftest.json", Name{Kind: Test, JSON: true}},
	{".tofutest.hcl", Name{Kind: Test, Tofu: true}},
	{".tofutest.json", Name{Kind: Test, Tofu: true, JSON: true}},
	{".tfvars", Name{Kind: Values}},
	{".tfvars.json", Name{Kind: Values, JSON: true}},
	{".tfmock.hcl", Name{Kind: Mock}},
	{".tfmock.json", Name{Kind: Mock, JSON: true}},
}

// Of classifies a file by its ending.
func Of(file string) Name {
	for _, ending := range endings {
		if stem, found := strings.CutSuffix(file, ending.text); found {
			_, ending.name.Stem = path.Split(stem)
			return ending.name
		}
	}
	return Name{}
}

// Hidden reports whether the name starts with a dot.
func (n Name) Hidden() bool { return n.Stem == "" || n.Stem[0] == '.' }

// Override reports whether the file is merged over the other files of its module.
func (n Name) Override() bool {
	return n.Kind == Config && (n.Stem == "override" || strings.HasSuffix(n.Stem, "_override"))
}

// DefaultValues reports whether the file is terraform.tfvars, or its JSON form.
func (n Name) DefaultValues() bool { return n.Kind == Values && n.Stem == "terraform" }

// AutoValues reports whether the file is one of the further variable files that the engines load unasked.
func (n Name) AutoValues() bool { return n.Kind == Values && strings.HasSuffix(n.Stem, ".auto") }
