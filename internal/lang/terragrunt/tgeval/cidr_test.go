package tgeval

import (
	"fmt"
	"math/rand/v2"
	"strconv"
	"testing"

	"github.com/hashicorp/go-cty-funcs/cidr"
	"github.com/zclconf/go-cty/cty"
	"github.com/zclconf/go-cty/cty/function"
)

// TestCIDRFunctionsAgreeWithTheLibrary compares results and failures on random arguments,
// many of them at or beyond a boundary.
func TestCIDRFunctionsAgreeWithTheLibrary(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	pick := func(choices ...string) string { return choices[random.IntN(len(choices))] }
	octet := func() string { return pick("0", "0", "255", "128", strconv.Itoa(random.IntN(256))) }
	network := func() cty.Value {
		if random.IntN(20) == 0 {
			return cty.StringVal(pick("", "10.0.0.0", "10.0.0.0/", "10.0.0/8", "10.00.0.0/8", "10.0.0.256/8", "a/8",
				"10.0.0.0/08", "10.0.0.0/0000", "10.0.0.0/+8", "10.0.0.0/-1", "10.0.0.0/8/8", "10.0.0.0/8 ",
				"10.0.0.0%a/8", "10.0.0.0/264", "0.0.0.0/0", "0.0.0.0/8", "255.255.255.0/24"))
		}
		return cty.StringVal(fmt.Sprintf("%s.%s.%s.%s/%d", octet(), octet(), octet(), octet(), random.IntN(34)))
	}
	bits := func() cty.Value { return cty.NumberIntVal(random.Int64N(72) - 36) }
	index := func() cty.Value {
		if random.IntN(20) == 0 {
			return cty.MustParseNumberVal(pick("1.5", "1e30", "9223372036854775807", "-9223372036854775808"))
		}
		size := int64(1) << random.IntN(1+random.IntN(35))
		return cty.NumberIntVal(size*(random.Int64N(3)-1) + random.Int64N(3) - 1)
	}
	severalBits := func() (all []cty.Value) {
		for range random.IntN(6) {
			all = append(all, cty.NumberIntVal(random.Int64N(1+random.Int64N(20))))
		}
		return all
	}
	for _, c := range []struct {
		name    string
		library function.Function
		numbers func() []cty.Value
	}{
		{"cidrhost", cidr.HostFunc, func() []cty.Value { return []cty.Value{index()} }},
		{"cidrnetmask", cidr.NetmaskFunc, func() []cty.Value { return nil }},
		{"cidrsubnet", cidr.SubnetFunc, func() []cty.Value { return []cty.Value{bits(), index()} }},
		{"cidrsubnets", cidr.SubnetsFunc, severalBits},
	} {
		const calls = 5_000
		succeeded := 0
		for range calls {
			args := append([]cty.Value{network()}, c.numbers()...)
			want, wantErr := c.library.Call(args)
			got, err := pureFunctions[c.name].Call(args)
			if (err == nil) != (wantErr == nil) || err == nil && !got.RawEquals(want) {
				t.Fatalf("%s%#v\n got %#v, %v\nwant %#v, %v", c.name, args, got, err, want, wantErr)
			}
			if err == nil {
				succeeded++
			}
		}
		if succeeded < calls/10 {
			t.Errorf("%s: only %d calls succeeded, so the results were hardly compared", c.name, succeeded)
		}
	}
}
