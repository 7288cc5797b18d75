package lockfile

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/hashicorp/hcl/v2/hclwrite"
	"github.com/zclconf/go-cty/cty"
)

// Bytes returns the file as its Writer would write it.
func (f *File) Bytes() []byte {
	out := fmt.Appendf(nil,
		"# This file is maintained automatically by \"%s init\".\n# Manual edits may be lost in future updates.\n",
		cmp.Or(f.Writer, Terraform))
	for _, e := range slices.SortedFunc(slices.Values(f.Entries), byAddress) {
		out = fmt.Appendf(out, "\nprovider %s {\n", quote(e.Provider.String()))
		if e.Constraints == "" {
			out = fmt.Appendf(out, "  version = %s\n", quote(e.Version.String()))
		} else {
			out = fmt.Appendf(out, "  version     = %s\n  constraints = %s\n",
				quote(e.Version.String()), quote(e.Constraints))
		}
		if len(e.Hashes) > 0 {
			out = append(out, "  hashes = [\n"...)
			for _, h := range slices.Compact(slices.Sorted(slices.Values(e.Hashes))) {
				out = fmt.Appendf(out, "    %s,\n", quote(string(h)))
			}
			out = append(out, "  ]\n"...)
		}
		out = append(out, "}\n"...)
	}
	return out
}

// byAddress orders entries part by part, as the engines do. Comparing the whole text would put a-b/c before a/c.
func byAddress(a, b Entry) int {
	x, y := a.Provider, b.Provider
	return cmp.Or(cmp.Compare(x.Host, y.Host), cmp.Compare(x.Namespace, y.Namespace), cmp.Compare(x.Type, y.Type))
}

func quote(text string) []byte { return hclwrite.TokensForValue(cty.StringVal(text)).Bytes() }
