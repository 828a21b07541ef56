package scan

import (
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/rowfold/rowfold/internal/guardtest"
	"github.com/rowfold/rowfold/internal/kernel"
)

func TestWordOperationsAgreeWithBits(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	bit := func(words []uint64, i int) bool { return words[i/64]>>(i%64)&1 != 0 }
	for _, k := range kernel.Available() {
		for n := range 70 {
			a, b, places := make([]uint64, n), make([]uint64, n+1), n%64
			for i := range a {
				a[i], b[i+1] = random.Uint64(), random.Uint64()
			}
			either, flipped, ahead := slices.Clone(a), slices.Clone(a), make([]uint64, n)
			Or(k, either, b)
			Not(k, flipped)
			AndAhead(k, ahead, a, b, places)
			for i := range 64 * n {
				if bit(either, i) != (bit(a, i) || bit(b, i)) || bit(flipped, i) == bit(a, i) || bit(ahead, i) != (bit(a, i) && bit(b, i+places)) {
					t.Fatalf("%s: bit %d of %d words is wrong", k, i, n)
				}
			}
			for set := range b { // the last is past the end
				clear(b)
				b[set] = 1 << random.IntN(64)
				if Any(k, b[:n]) != (set < n) {
					t.Fatalf("%s: Any is wrong about word %d of %d", k, set, n)
				}
			}
		}
	}
}

func TestPositionsAtEveryDensity(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	for _, every := range []int{1, 2, 5, 8, 14, 30, 70, 200, 5000} {
		marks, want := make([]uint64, 500+random.IntN(100)), []uint32{7}
		for i := range 64 * len(marks) {
			if random.IntN(every) == 0 {
				marks[i/64] |= 1 << (i % 64)
				want = append(want, uint32(128+i))
			}
		}
		for _, k := range kernel.Available() {
			if got := AppendPositions(k, []uint32{7}, marks, 128); !slices.Equal(got, want) {
				t.Errorf("%s lists one bit in %d wrongly", k, every)
			}
		}
	}
}

func TestAdvanceFindsTheNextStops(t *testing.T) {
	text := []byte("= a," + "= " + strings.Repeat("b", 200) + "," + "= ," + "=x,")
	text = guardtest.Guarded(t, append(text, make([]byte, 63)...), true)[:len(text)]
	for _, k := range kernel.Available() {
		starts, ends := make([]uint32, 4), []uint32{0, 4, 207, 210}
		done := Advance(k, text, '='|' '<<8, 0xffff, 2, append(Mark(k, nil, text, ',', ','), 0), starts, ends)
		wantStarts, wantEnds := []uint32{2, 6, 209}, []uint32{3, 206, 209}
		if done > 3 || k == kernel.AVX2 && done < 3 || !slices.Equal(starts[:done], wantStarts[:done]) || !slices.Equal(ends[:done], wantEnds[:done]) || ends[3] != 210 {
			t.Errorf("%s did %d rows: %v to %v", k, done, starts, ends)
		}
	}
}

func TestLengths(t *testing.T) {
	for _, k := range kernel.Available() {
		var starts, ends, want []uint32
		for n := range uint32(50) {
			lens := make([]uint32, n)
			if Lengths(k, lens, starts, ends); !slices.Equal(lens, want) {
				t.Fatalf("%s: got %v, want %v", k, lens, want)
			}
			starts, ends, want = append(starts, 7*n), append(ends, 8*n+1), append(want, n+1)
		}
	}
}
