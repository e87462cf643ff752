package text

import (
	"strings"

	"github.com/mysqlbinlog/mysqlbinlog/decode/collation"
)

// The collations that came with MySQL 8.0.
const (
	utf8ToLowerCollation = 76
	firstCollation80     = 255
)

// collation names an id as the mimicked tool does.
func (o *Options) collation(id uint32) (charset, name string, known bool) {
	c, _ := collation.ByID(id)
	if c.MySQLName == "" || !o.Dialect.Collations80 && (id >= firstCollation80 || id == utf8ToLowerCollation) {
		return "", "", false
	}
	if c.Charset == "utf8mb3" && o.Dialect.UTF8 != c.Charset {
		return o.Dialect.UTF8, strings.Replace(c.MySQLName, c.Charset, o.Dialect.UTF8, 1), true
	}
	return c.Charset, c.MySQLName, true
}
