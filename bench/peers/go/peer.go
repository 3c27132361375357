// xid and ULID, with no allocation. A batch reads the clock, and takes the lock, once.
package main

import (
	"bufio"
	"fmt"
	"math/rand"
	"os"
	"sync"
	"time"

	"github.com/oklog/ulid/v2"
	"github.com/rs/xid"
)

const batch, batches = 1024, 10

var output = bufio.NewWriter(os.Stdout)

func check(err error) {
	if err != nil {
		panic(err)
	}
}

func report(task string, peer string, run func()) {
	run()
	start := time.Now()
	for i := 0; i < batches; i++ {
		run()
	}
	fmt.Fprintf(output, "%s\t%s\t%f\n", task, peer, float64(time.Since(start))/float64(batches*batch))
}

func measureXid() {
	var texts [batch][20]byte
	report("one", "xid", func() {
		for i := range texts {
			xid.New().Encode(texts[i][:])
		}
	})
	report("batch", "xid", func() {
		now := time.Now()
		for i := range texts {
			xid.NewWithTime(now).Encode(texts[i][:])
		}
	})
	report("parse", "xid", func() {
		var id xid.ID
		for i := range texts {
			check(id.UnmarshalText(texts[i][:]))
		}
	})
}

func measureUlid() {
	var texts [batch][ulid.EncodedSize]byte
	var lock sync.Mutex
	entropy := ulid.Monotonic(rand.New(rand.NewSource(time.Now().UnixNano())), 0)
	var id ulid.ULID
	next := func(now uint64, text []byte) {
		check(id.SetTime(now))
		check(entropy.MonotonicRead(now, id[6:]))
		check(id.MarshalTextTo(text))
	}
	report("one", "ulid", func() {
		for i := range texts {
			lock.Lock()
			next(ulid.Now(), texts[i][:])
			lock.Unlock()
		}
	})
	report("batch", "ulid", func() {
		lock.Lock()
		defer lock.Unlock()
		now := ulid.Now()
		for i := range texts {
			next(now, texts[i][:])
		}
	})
	// This parser does not check the characters; the strict one is slower.
	report("parse", "ulid", func() {
		for i := range texts {
			check(id.UnmarshalText(texts[i][:]))
		}
	})
}

func main() {
	for input := bufio.NewScanner(os.Stdin); input.Scan(); {
		measureUlid()
		measureXid()
		fmt.Fprintln(output)
		check(output.Flush())
	}
}
