// Package protocol has only tests: of the rules by which pool, journal and ledger together keep an
// answered win from being lost or paid twice. They share a package so as to share database servers.
package protocol
