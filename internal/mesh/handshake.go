package mesh

import (
	"crypto/hmac"
	"crypto/rand"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"net"

	"github.com/goeden/goeden/trans"
)

// A connection opens with proofs of the job's secret. Until they are checked,
// each side reads only fixed-size fields:
//
//	dialler:  magic, nonce
//	listener: nonce
//	dialler:  HMAC-SHA256(secret, "dial", both nonces)
//	listener: HMAC-SHA256(secret, "listen", both nonces)
//
// Then the dialler sends a hello and the listener a verdict, each as a 2-byte
// length and msgpack. After a welcome, the connection belongs to yamux.
const (
	magic      = "goeden/1"
	nonceBytes = 32
)

type hello struct {
	Build    string
	From, To int
	Address  string // where the dialler listens
}

type verdict struct {
	Refusal string
	Crossed bool // the listener is dialling too, and its connection is the one to keep
}

var errSecret = errors.New("the other side does not know this job's secret")

func proof(secret []byte, role string, nonces []byte) []byte {
	mac := hmac.New(sha256.New, secret)
	mac.Write([]byte(role))
	mac.Write(nonces)
	return mac.Sum(nil)
}

func expect(conn net.Conn, want []byte, wrong error) error {
	got := make([]byte, len(want))
	if _, err := io.ReadFull(conn, got); err != nil {
		return cutShort(err)
	}
	if !hmac.Equal(got, want) {
		return wrong
	}
	return nil
}

// greet is the dialler's half of the handshake.
func greet(conn net.Conn, secret []byte, h hello) (verdict, error) {
	nonces := make([]byte, 2*nonceBytes)
	rand.Read(nonces[:nonceBytes])
	if _, err := conn.Write(append([]byte(magic), nonces[:nonceBytes]...)); err != nil {
		return verdict{}, err
	}
	if _, err := io.ReadFull(conn, nonces[nonceBytes:]); err != nil {
		return verdict{}, cutShort(err)
	}
	if _, err := conn.Write(proof(secret, "dial", nonces)); err != nil {
		return verdict{}, err
	}
	if err := expect(conn, proof(secret, "listen", nonces), errSecret); err != nil {
		return verdict{}, fmt.Errorf("proving the job's secret: %w", err)
	}
	if err := writeRecord(conn, h); err != nil {
		return verdict{}, err
	}
	return readRecord[verdict](conn)
}

// challenge is the listener's half, up to the verdict.
func challenge(conn net.Conn, secret []byte) (hello, error) {
	if err := expect(conn, []byte(magic), errors.New("not a PE")); err != nil {
		return hello{}, err
	}
	nonces := make([]byte, 2*nonceBytes)
	if _, err := io.ReadFull(conn, nonces[:nonceBytes]); err != nil {
		return hello{}, err
	}
	rand.Read(nonces[nonceBytes:])
	if _, err := conn.Write(nonces[nonceBytes:]); err != nil {
		return hello{}, err
	}
	if err := expect(conn, proof(secret, "dial", nonces), errSecret); err != nil {
		return hello{}, err
	}
	if _, err := conn.Write(proof(secret, "listen", nonces)); err != nil {
		return hello{}, err
	}
	return readRecord[hello](conn)
}

func writeRecord[T any](conn net.Conn, record T) error {
	data, err := trans.Marshal(record)
	if err == nil {
		_, err = conn.Write(append(order.AppendUint16(nil, uint16(len(data))), data...))
	}
	return err
}

func readRecord[T any](conn net.Conn) (record T, err error) {
	data, err := readBytes(conn, 2)
	if err == nil {
		data, err = readBytes(conn, int64(order.Uint16(data)))
	}
	if err != nil {
		return record, cutShort(err)
	}
	return trans.Unmarshal[T](data)
}
