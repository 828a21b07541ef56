package lookup

import (
	"fmt"
	"net/netip"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/rowfold/rowfold/internal/batch"
)

func TestFindsTheLongestNetwork(t *testing.T) {
	addresses := rapid.Custom(func(t *rapid.T) netip.Addr {
		size := rapid.SampledFrom([]int{4, 16}).Draw(t, "size")
		address, _ := netip.AddrFromSlice(rapid.SliceOfN(rapid.SampledFrom([]byte{0, 0, 1, 128, 255, 255}), size, size).Draw(t, "bytes"))
		return address.Unmap()
	})
	prefixes := rapid.Custom(func(t *rapid.T) netip.Prefix {
		address := addresses.Draw(t, "address")
		return netip.PrefixFrom(address, rapid.IntRange(0, address.BitLen()).Draw(t, "bits")).Masked()
	})
	rapid.Check(t, func(t *rapid.T) {
		var list []Network
		sought := rapid.SliceOfN(addresses, 20, 20).Draw(t, "sought")
		for i, prefix := range rapid.SliceOfNDistinct(prefixes, 1, 80, rapid.ID).Draw(t, "networks") {
			list, sought = append(list, Network{prefix, uint32(i + 1)}), append(sought, prefix.Addr())
		}
		networks := NewNetworks(list)
		for _, address := range sought {
			want, longest := uint32(0), -1
			for _, n := range list {
				if n.Prefix.Contains(address) && n.Prefix.Bits() > longest {
					want, longest = n.Row, n.Prefix.Bits()
				}
			}
			if got := networks.Find(address); got != want {
				t.Fatalf("%s is in row %d, want %d, of %v", address, got, want, list)
			}
		}
	})
}

func TestJoinToNetworks(t *testing.T) {
	const text = "a,b\n10.0.0.0/8,x\n10.1.2.0/24,y\n10.1.2.3,x\n2001:db8::/32,x\nlocalhost,x\n"
	hosts := columnOf("10.1.2.9", "10.1.2.9", "::ffff:10.1.2.3", "10.9.9.9:443", "2001:db8::1", "localhost", "10.1.2.0/24", "11.0.0.1", "")
	tenants := columnOf("x", "y", "x", "y", "x", "x", "y", "x", "x")
	for keys, want := range map[int][]uint32{1: {2, 2, 3, 1, 4, 5, 2, 0, 0}, 2: {1, 2, 3, 0, 4, 5, 2, 0, 0}} {
		table, err := open(text, keys)
		if err != nil {
			t.Fatal(err)
		}
		if got := table.Finder().Rows([]*batch.Column{hosts, tenants}[:keys], nil); !slices.Equal(got, want) {
			t.Errorf("by %d keys: got the rows %v, want %v", keys, got, want)
		}
	}
	if _, err := open(text+"10.1.2.77/24,z\n", 1); !strings.Contains(fmt.Sprint(err), "t.csv:7: this network is on line 3 too") {
		t.Errorf("got %v", err)
	}
}
