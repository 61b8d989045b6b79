// Uses colinmarc/hdfs at the address that it is given, and prints what it saw.
package main

import (
	"bytes"
	"fmt"
	"math/rand"
	"os"

	"github.com/colinmarc/hdfs/v2"
)

func must[T any](value T, err error) T {
	check(err)
	return value
}

func check(err error) {
	if err != nil {
		panic(err)
	}
}

func main() {
	client := must(hdfs.New(os.Args[1]))
	data := make([]byte, 3<<20+77)
	rand.New(rand.NewSource(1)).Read(data)

	check(client.MkdirAll("/go", 0o755))
	writer := must(client.CreateFile("/go/file", 3, 1<<20, 0o644))
	must(writer.Write(data[:700]))
	check(writer.Flush())
	must(writer.Write(data[700 : len(data)-1000]))
	check(writer.Close())
	writer = must(client.Append("/go/file"))
	must(writer.Write(data[len(data)-1000:]))
	check(writer.Close())

	fmt.Println("same bytes:", bytes.Equal(data, must(client.ReadFile("/go/file"))))
	_, err := client.Open("/go/missing")
	fmt.Println("missing:", os.IsNotExist(err))
	_, err = client.Create("/go/file")
	fmt.Println("exists:", os.IsExist(err))
	fmt.Printf("checksum: %x\n", must(must(client.Open("/go/file")).Checksum()))
}
