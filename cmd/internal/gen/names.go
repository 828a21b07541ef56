package gen

import (
	"iter"
	"math/rand/v2"
)

const (
	// DefaultKeys is the number of stations in the challenge's own file.
	DefaultKeys = 413
	// MaxKeys is the largest number of built-in stations.
	MaxKeys = 20_000_000
)

const (
	consonants = "bcdfghjklmnprstvwyzq"
	vowels     = "aeiou"
	accented   = "áäåéèíñóöøúüčłş" // two bytes each
	syllables  = len(consonants) * len(vowels)

	// Sets up to this size have names as long as real cities'.
	citySetKeys = 1000
)

// builtIn invents count stations. A name starts with a stem that spells its
// index in syllables, which makes it distinct, and goes on at random.
func builtIn(count int) iter.Seq[Station] {
	stems := syllables * syllables
	for stems < count {
		stems *= syllables
	}
	length := cityLength
	if count > citySetKeys {
		length = longTailLength
	}
	return func(yield func(Station) bool) {
		random := rand.New(rand.NewPCG(1, 2))
		var name []byte
		for i := range count {
			// A multiplier with no factor of 2 or 5 permutes the stems.
			name = appendStem(name[:0], (i+1)*61_803_399%stems, stems)
			name = appendTail(name, length(random), random)
			mean := random.IntN(250) + random.IntN(250) - 80
			if !yield(Station{string(name), float64(mean) / 10}) {
				return
			}
		}
	}
}

// cityLength is mostly 5 to 12 bytes, and over 16 once in a hundred.
func cityLength(random *rand.Rand) int {
	if random.IntN(100) == 0 {
		return 17 + random.IntN(10)
	}
	return 4 + random.IntN(4) + random.IntN(3) + random.IntN(4)*random.IntN(5)/2
}

// longTailLength follows the challenge's harder set: most names are very
// short, and the rest spread out to its limit of 100 bytes.
func longTailLength(random *rand.Rand) int {
	if random.IntN(7) >= 2 {
		return 4
	}
	x := random.IntN(1000)
	return 5 + 96*x*x*x/1e9
}

func appendStem(name []byte, stem, stems int) []byte {
	for ; stems > 1; stem, stems = stem/syllables, stems/syllables {
		syllable := stem % syllables
		name = append(name, consonants[syllable/len(vowels)], vowels[syllable%len(vowels)])
	}
	name[0] = upper(name[0])
	return name
}

// appendTail lengthens name to size bytes with pronounceable words.
func appendTail(name []byte, size int, random *rand.Rand) []byte {
	pick := func(letters string) byte { return letters[random.IntN(len(letters))] }
	for vowel := false; len(name) < size; vowel = !vowel {
		room := size - len(name)
		switch {
		case !vowel && room > 3 && random.IntN(4) == 0:
			name = append(name, ' ', upper(pick(consonants)))
		case !vowel:
			name = append(name, pick(consonants))
		case room > 1 && random.IntN(10) == 0:
			at := 2 * random.IntN(len(accented)/2)
			name = append(name, accented[at:at+2]...)
		default:
			name = append(name, pick(vowels))
		}
	}
	return name
}

func upper(letter byte) byte { return letter - 'a' + 'A' }
