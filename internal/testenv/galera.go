package testenv

import (
	"fmt"
	"os"
)

// galeraLibrary comes with Debian's mariadb-server.
const galeraLibrary = "/usr/lib/galera/libgalera_smm.so"

// StartGalera starts a Galera cluster of one MariaDB.
func StartGalera() (*SQL, error) {
	if _, err := os.Stat(galeraLibrary); err != nil {
		return nil, fmt.Errorf("galera-4 %w: %w", ErrNotInstalled, err)
	}
	port, err := FreePort()
	if err != nil {
		return nil, err
	}
	return StartMariaDBWith("--wsrep-on=ON", "--wsrep-provider="+galeraLibrary, "--binlog-format=ROW",
		"--wsrep-cluster-address=gcomm://", "--wsrep-node-address=127.0.0.1:"+port,
		"--wsrep-provider-options=gcache.size=8M;gmcast.listen_addr=tcp://127.0.0.1:"+port)
}
