// Package mariadb compares us with mariadb-binlog: on recorded logs, which needs
// only Go, and on logs that a real MariaDB server writes.
package mariadb
