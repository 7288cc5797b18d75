package tgeval

import (
	"encoding/binary"
	"errors"
	"fmt"
	"net/netip"
	"slices"
	"strconv"
	"strings"

	"github.com/zclconf/go-cty/cty"
	"github.com/zclconf/go-cty/cty/function"
	"github.com/zclconf/go-cty/cty/gocty"
)

// These are the CIDR functions for IPv4. The library that has them imports package net, which no code that judges a
// configuration may reach. They give that library's results even for senseless arguments, since Terragrunt uses it too.
var (
	cidrHostFunc    = cidrFunction(cidrHost, 1, nil)
	cidrNetmaskFunc = cidrFunction(cidrNetmask, 0, nil)
	cidrSubnetFunc  = cidrFunction(cidrSubnet, 2, nil)
	cidrSubnetsFunc = cidrFunction(cidrSubnets, 0, &function.Parameter{Type: cty.Number})
)

const ipv4Bits = 32

var errNoRoom = errors.New("the network has no room for that")

// network is an IPv4 network. Its addresses are wider than they need be, so that no sum overflows.
type network struct {
	first  int64 // its lowest address
	prefix int64 // the length of its prefix
}

// cidrFunction makes a function that takes a network and count whole numbers, and any more that rest allows.
// Its result is unknown for an IPv6 network.
func cidrFunction(f func(network, []int64) (cty.Value, error), count int, rest *function.Parameter) function.Function {
	numberParams := slices.Repeat([]function.Parameter{{Type: cty.Number}}, count)
	return function.New(&function.Spec{
		Params:   append([]function.Parameter{{Type: cty.String}}, numberParams...),
		VarParam: rest,
		Type:     function.StaticReturnType(cty.DynamicPseudoType),
		Impl: func(args []cty.Value, _ cty.Type) (cty.Value, error) {
			if strings.Contains(args[0].AsString(), ":") {
				return cty.DynamicVal, nil
			}
			n, err := parseNetwork(args[0].AsString())
			if err != nil {
				return cty.NilVal, err
			}
			numbers := make([]int64, len(args)-1)
			for i, arg := range args[1:] {
				if err := gocty.FromCtyValue(arg, &numbers[i]); err != nil {
					return cty.NilVal, err
				}
			}
			return f(n, numbers)
		},
	})
}

// parseNetwork reads CIDR notation. Unlike [netip.ParsePrefix], it takes leading zeros in the length of the prefix.
func parseNetwork(text string) (network, error) {
	host, length, _ := strings.Cut(text, "/")
	address, addressErr := netip.ParseAddr(host)
	prefix, prefixErr := strconv.ParseUint(length, 10, 8)
	if addressErr != nil || prefixErr != nil || prefix > ipv4Bits {
		return network{}, errors.New("it is not in CIDR notation")
	}
	n := network{prefix: int64(prefix)}
	n.first = int64(binary.BigEndian.Uint32(address.AsSlice())) &^ (n.size() - 1)
	return n, nil
}

// size returns the number of addresses.
func (n network) size() int64 { return 1 << (ipv4Bits - n.prefix) }

// value returns the network in CIDR notation.
func (n network) value() cty.Value {
	return cty.StringVal(fmt.Sprintf("%s/%d", formatIPv4(n.first), n.prefix))
}

func formatIPv4(address int64) string {
	var octets [4]byte
	binary.BigEndian.PutUint32(octets[:], uint32(address))
	return netip.AddrFrom4(octets).String()
}

// cidrHost returns the address with a number in the network. A negative number counts from the end.
func cidrHost(n network, args []int64) (cty.Value, error) {
	index := args[0]
	if index < 0 {
		index += n.size()
	}
	if index < 0 || index >= n.size() {
		return cty.NilVal, errNoRoom
	}
	return cty.StringVal(formatIPv4(n.first + index)), nil
}

func cidrNetmask(n network, _ []int64) (cty.Value, error) {
	return cty.StringVal(formatIPv4(1<<ipv4Bits - n.size())), nil
}

// cidrSubnet extends the prefix by some bits, and returns the subnet that has a number in those bits.
// Negative arguments make no sense, but the library takes most of them.
func cidrSubnet(n network, args []int64) (cty.Value, error) {
	newBits, index := args[0], args[1]
	if newBits < -n.prefix && index == 0 {
		return cty.StringVal("<nil>"), nil
	}
	if newBits < -n.prefix || newBits > ipv4Bits-n.prefix {
		return cty.NilVal, errNoRoom
	}
	subnet := network{prefix: n.prefix + newBits}
	var lowest, highest int64
	if newBits >= 0 {
		highest = 1<<newBits - 1
		lowest = -highest
	} else { // the index need only fit into an address
		highest = 1<<subnet.prefix - 1
		lowest = -highest - 1
	}
	address := n.first | index*subnet.size()
	subnet.first = max(address, -address)
	if index < lowest || index > highest || subnet.first >= 1<<ipv4Bits {
		return cty.NilVal, errNoRoom
	}
	return subnet.value(), nil
}

// cidrSubnets returns consecutive subnets, each of which extends the prefix by its own number of bits.
func cidrSubnets(n network, newBits []int64) (cty.Value, error) {
	if len(newBits) == 0 {
		return cty.ListValEmpty(cty.String), nil
	}
	if n.first == 0 { // the library takes this address for the sign that it has run past the last one
		return cty.NilVal, errNoRoom
	}
	subnets := make([]cty.Value, len(newBits))
	free := n.first
	for i, bits := range newBits {
		if bits < 1 || bits > ipv4Bits-n.prefix {
			return cty.NilVal, errNoRoom
		}
		subnet := network{prefix: n.prefix + bits}
		subnet.first = (free + subnet.size() - 1) &^ (subnet.size() - 1) // a subnet starts at a multiple of its size
		free = subnet.first + subnet.size()
		if free > n.first+n.size() {
			return cty.NilVal, errNoRoom
		}
		subnets[i] = subnet.value()
	}
	return cty.ListVal(subnets), nil
}
