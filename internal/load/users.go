package load

import (
	"encoding/binary"
	"encoding/hex"
	"strconv"
	"unicode/utf8"
)

// An idShape appends the id of a numbered user. Distinct numbers give distinct ids,
// so a win need only remember the number, and no id needs escaping in JSON.
type idShape func(dst []byte, user uint32) []byte

var idShapes = map[string]idShape{
	"10-digit":   appendTenDigits,
	"19-digit":   appendNineteenDigits,
	"uuid":       appendUUID,
	"chinese":    appendChineseName,
	"sequential": appendSequential,
}

// scramble is one to one. A crowd arrives in no order, and ids in order would flatter every index.
func scramble(n uint32) uint32 {
	n = (n ^ n>>16) * 0x85ebca6b
	n = (n ^ n>>13) * 0xc2b2ae35
	return n ^ n>>16
}

func appendSequential(dst []byte, user uint32) []byte {
	return strconv.AppendUint(dst, 1e9+uint64(user), 10)
}

func appendTenDigits(dst []byte, user uint32) []byte {
	return strconv.AppendUint(dst, 1e9+2*uint64(scramble(user))+uint64(user&1), 10)
}

func appendNineteenDigits(dst []byte, user uint32) []byte {
	return strconv.AppendUint(dst, 1e18+uint64(scramble(user))<<30+uint64(scramble(^user)>>2), 10)
}

func appendUUID(dst []byte, user uint32) []byte {
	var id [16]byte
	for at := 0; at < len(id); at += 4 {
		user = scramble(user + 1)
		binary.BigEndian.PutUint32(id[at:], user)
	}
	id[6], id[8] = id[6]&0x0f|0x40, id[8]&0x3f|0x80 // Version 4.
	dst = hex.AppendEncode(dst, id[:4])
	for _, group := range [...][]byte{id[4:6], id[6:8], id[8:10], id[10:]} {
		dst = hex.AppendEncode(append(dst, '-'), group)
	}
	return dst
}

// appendChineseName spends 11 bits on each of three characters, spread over the main CJK block.
func appendChineseName(dst []byte, user uint32) []byte {
	bits := scramble(user)
	for range 3 {
		dst = utf8.AppendRune(dst, '一'+10*rune(bits&0x7ff))
		bits >>= 11
	}
	return dst
}

// Users gives the id of each numbered user, in one of the shapes that Options.IDs names.
func Users(shape string) func(user int) string {
	return func(user int) string { return string(idShapes[shape](nil, uint32(user))) }
}
