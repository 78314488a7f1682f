// Connects to port 9000 of a name, through Go's own resolver.
package main

import (
	"log"
	"net"
	"os"
)

func main() {
	if _, err := net.Dial("tcp", os.Args[1]+":9000"); err != nil {
		log.Fatal(err)
	}
}
